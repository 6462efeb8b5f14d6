#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-scramble, against openssl and bc.

. "$(dirname "$0")/../snowflake/lib.sh"

umask 077
key=000102030405060708090a0b0c0d0e0f id=175928847299117063
echo $key >key

scramble()
{
	snowflake-scramble --key-file key "$@"
}

unhex()
{
	tr -d '\n' | tr a-f A-F | basenc -d --base16
}

# Lines of 32 hexadecimal digits, as tokens.
base62()
{
	{ echo 'obase = 62; ibase = 16'; tr a-f A-F; } | BC_LINE_LENGTH=0 bc |
		awk -v digits="$(printf %s {0..9} {A..Z} {a..z})" '{
			for (i = NF - 21; i <= NF; i++) printf "%s", substr(digits, i < 1 ? 1 : $i + 1, 1)
			print "" }'
}

encipher()
{
	unhex | openssl enc -aes-128-ecb -nopad -K $key | od -An -v -tx1 | tr -d ' ' | base62
}

agrees_with_openssl()
{
	{ seq 0 300; seq $id 9007199254740993 9223372036854775807; echo 18446744073709551615; } >ids
	xargs printf '%016x0000000000000000\n' <ids | encipher >tokens
	grep -q ^00 tokens
	scramble <ids | diff - tokens
	scramble --reverse <tokens | diff - ids
}

worked_example()
{
	local plain word

	plain=$(printf %016x%016x $id 0)
	for word in $key $id "$plain" "$(encipher <<<"$plain")"; do
		grep -q "$word" "$TOP/userspace/man/snowflake-scramble.1"
	done
}

made_up_tokens()
{
	local token bit

	# Whichever of the zero bits is not.
	for ((bit = 0; bit < 64; bit++)); do
		printf '%016x%016x\n' $id $((1 << bit))
	done | encipher >tokens
	refused 1 'not a token of this key' scramble --reverse <tokens
	same "$(wc -l <out) $(wc -l <err)" '0 64'

	token=$(scramble $id)
	openssl rand -hex 16 >other
	refused 1 'another key' snowflake-scramble --key-file other --reverse "$token"
	refused 1 '22 characters' scramble --reverse "${token%?}"
	refused 1 '22 characters' scramble --reverse "0$token"
	refused 1 'no letter or digit' scramble --reverse "${token%?}_"
	refused 1 'give --reverse' scramble "$token"
	refused 1 'over 128 bits' scramble --reverse "$(base62 <<<"1${key//?/0}")"
	refused 1 'of this key' scramble --reverse "$(base62 <<<"${key//?/f}")"
}

lists_as_saved()
{
	scramble 1 $id >tokens
	printf '\xef\xbb\xbf"1",\r\n\r\n %s' $id | scramble | diff - tokens
	sed 's/$/\r/' tokens | iconv -t UTF-16 | scramble --reverse >ids
	same "$(xargs <ids)" "1 $id"

	refused 1 "line 2: '1.75929E+17' is an id that a spreadsheet" scramble <<<$'1\n1.75929E+17\n-5\n\e[0m\n'$id
	diff out tokens
	contains "$(<err)" "line 4: '\\x1b[0m'"
	refused 1 'No space left' bash -c 'snowflake-scramble --key-file key 1 >/dev/full'
}

keys_as_saved()
{
	local file

	unhex <<<$key >raw.key
	printf %s "${key^^}" >upper.key
	printf '\xef\xbb\xbf "%s"\r\n\r\n' $key >notepad.key
	iconv -t UTF-16 key >powershell.key
	for file in *.key; do
		same "$(snowflake-scramble --key-file "$file" $id)" "$(scramble $id)"
	done
	same "$(snowflake-scramble --key-file <(echo $key) $id)" "$(scramble $id)"
}

bad_keys()
{
	local text mode

	for text in '' "${key%?}" "${key%??}" "${key}00" "$key$key" "${key/f/g}" "$key\n$key" \
		"${key::16}" 'a long password\n' '\0\1\2\3\4\5\6\7abcdefg' '\0\1\2\3\4\5\6\7abcdefgh\n'; do
		printf %b "$text" >bad
		refused 1 '32 hexadecimal digits' snowflake-scramble --key-file bad $id
		same "$(wc -l <out) $(wc -l <err)" '0 1'
		fails grep -q -e 0405 -e password err
	done
	refused 1 '32 hexadecimal digits' timeout 60 snowflake-scramble --key-file <(yes $key) $id

	cp key bad
	for mode in 640 604 620 602; do
		chmod $mode bad
		refused 1 "by others (mode $mode)" snowflake-scramble --key-file bad $id
	done
	refused 1 'No such file' snowflake-scramble --key-file missing $id
	refused 1 'Is a directory' snowflake-scramble --key-file . $id
	refused 2 'needs --key-file' snowflake-scramble $id
}

fuzzes()
{
	mkdir corpus
	cp key corpus
	iconv -t UTF-16 key >corpus/utf-16
	base62 <<<"${key//?/f}" | tr -d '\n' >corpus/token
	fuzz-scramble -seed="${FUZZ_SEED:-1}" -runs="${FUZZ_RUNS:-30000}" -max_len=600 corpus
}

check 'tokens are those of openssl enc, both ways' agrees_with_openssl
check 'the published example is right' worked_example
check 'made-up tokens are refused' made_up_tokens
check 'lists are read as decode reads them' lists_as_saved
check 'a key is the same however it was saved' keys_as_saved
check 'a key of the wrong size, or open to others, is refused' bad_keys
check 'the parsers survive fuzzing' fuzzes
check 'help, completion and the manuals agree' documents snowflake-scramble scramble
finish
