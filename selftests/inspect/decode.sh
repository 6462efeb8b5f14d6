#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# decode, and lists of ids as people save them.

. "$(dirname "$0")/../snowflake/lib.sh"

# Made here from their parts, and not by the code under test.
epoch=1288834974657 ms=1700000000123
a=$(((ms - epoch) << 22 | 3 << 17 | 17 << 12 | 5)) b=$((a + 1))

json_and_table()
{
	same "$(TZ=Asia/Tokyo decode --json "$a")" \
		'{"id":"'$a'","layout":"twitter","unix_ms":'$ms',"time":"2023-11-14T22:13:20.123Z","machine":113,"sequence":5}'
	same "$(decode "$a" | tr -s ' ')" "ID TIME MACHINE DATACENTER WORKER SEQUENCE
$a 2023-11-14T22:13:20.123Z 113 3 17 5"
	same "$(decode --format hex "$(printf %#X "$a")")" "$(decode "$a")"
	same "$(decode --json 0 --epoch-ms 5 | jq -c '[.layout, .unix_ms]')" '["custom",5]'
}

bits_on_a_terminal()
{
	script -qec "snowflake decode --layout twitter $a" /dev/null >out
	grep -Eq '^worker +\.{47}10001\.{12}\s*$' out
	grep -Eq '^sequence +\.{52}000000000101\s*$' out
	script -qec "snowflake decode --layout twitter $a $b" /dev/null >out
	grep -q "^$b " out
	fails grep -q '^worker' out
}

all_64_bits()
{
	decode --json 18446744073709551615 18446744073709551614 >out 2>err
	same "$(jq -r .unix_ms out | uniq)" $((epoch + (1 << 42) - 1))
	same "$(grep -c 'layout may be wrong' err)" 1
	same "$(decode $((($(date +%s%3N) - epoch) << 22)) 2>&1 >out)" ''
	contains "$(snowflake decode --layout js53 18446744073709551615)" ' +144739-'
	refused 1 'layout must be wrong' decode --tick-ms 60000 --machine-bits 0 18446744073709551615
}

lists_as_saved()
{
	local form encoding clean

	clean=$(decode "$a" "$b")
	for form in 'A\nB\n' 'A\nB' 'A\r\nB\r\n' 'A\rB\r' '\xef\xbb\xbfA\n\xef\xbb\xbfB\n' \
		'\n\nA\n \t\n\nB\n\n' '  A\t\n\xc2\xa0B\xe2\x80\x8b \n' '"A"\n'"' B '" \
		'\xe2\x80\x9cA\xe2\x80\x9d\n="B"\n' '"A",\nB;;\n,,\n\x1a'; do
		form=${form/A/$a}
		printf %b "${form/B/$b}" | decode >out
		same "$(<out)" "$clean"
	done
	for encoding in UTF-16LE UTF-16BE; do
		printf '\xef\xbb\xbf%s\xc2\xa0\r\n%s' "$a" "$b" | iconv -f UTF-8 -t $encoding | decode - >out
		same "$(<out)" "$clean"
		# Neither an emoji nor half a character is dropped, which would leave a wrong id.
		{ printf '\xef\xbb\xbf1\xf0\x9f\x98\x802\n%s\n3' "$a" | iconv -f UTF-8 -t $encoding; printf 4; } >in
		refused 1 'line 3' decode <in
		same "$(<out)" "$(decode "$a")"
	done
	same "$(decode "$a"$'\r' " \"$b\"")" "$clean"
}

bad_lines()
{
	printf '%b\r\n' "$a" '' 1.75929E+17 1,75929e17 -5 18446744073709551616 12x '1 2' '1\x002' \
		"\"$a" "$b" >in
	refused 1 "line 3: '1.75929E+17' is an id that a spreadsheet has rounded" decode <in
	same "$(<out)" "$(decode "$a" "$b")"
	same "$(grep -Ec -e 'line 4: .*spreadsheet' -e 'line 5: .*negative' -e 'line 6: .*64 bits' \
		-e 'line (7|10): .*not a decimal digit' -e 'line 8: .*separator' -e 'line 9 .*NUL' err)" 7

	refused 1 "argument 1: '-5' is negative" decode -5 "$a"
	same "$(<out)" "$(decode "$a")"
	refused 1 'floating point' decode "$a.0"
	refused 1 'is empty' decode ''
	refused 1 'cannot read line 1: Is a directory' decode <.
}

long_lines()
{
	printf '%65536s\n%65537s\n%1000000s\n%s\n' "$a" 1 2 "$b" >in
	refused 1 'line 2 is longer than 65536 bytes' decode <in
	same "$(wc -l <err) $(<out)" "2 $(decode "$a" "$b")"
}

check 'decode prints JSON and a table' json_and_table
check 'decode draws the bits of one id on a terminal' bits_on_a_terminal
check 'decode takes all 64 bits, and hints at a future id' all_64_bits
check 'lists decode alike however they were saved' lists_as_saved
check 'bad lines are named and the rest decoded' bad_lines
check 'long lines are refused' long_lines
finish
