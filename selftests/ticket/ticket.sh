#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-ticket, one process at a time, on files.

. "$(dirname "$0")/../snowflake/lib.sh"

max=9223372036854775807

ticket()
{
	snowflake-ticket --state . "$@"
}

# gives NUMBERS ARGUMENT...
gives()
{
	ticket "${@:2}" >out 2>err
	same "$(xargs <out)" "$1"
}

# denied STATUS WORDS NAME [OPTION...]: it prints no number, and leaves the counter alone.
denied()
{
	local before

	before=$(cksum ./*.ticket)
	refused "$1" "$2" ticket "${@:3}"
	same "$(<out)$(cksum ./*.ticket)" "$before"
}

counts()
{
	gives 1 orders
	contains "$(<err)" 'reserved 1 to 1 (count 1, step 1) in ./orders.ticket, a new counter'
	gives '2 3 4' orders -n 3
	same "$(tail -n 1 err)" 'snowflake-ticket: reserved 2 to 4 (count 3, step 1) in ./orders.ticket'
	gives '5 1000000000004' orders -n 1000000000000 --range
	gives '1000000000005 1000000000005' orders --range
	gives 1 Other_name-2
	gives '1000 1001' late --offset 01000 -n 2
	gives '0 10' zero --step 10 --offset 0 -n 2
}

odd_and_even()
{
	local offset

	mkdir store{1,2}
	for offset in 1 2 2 1; do
		snowflake-ticket photos -n 5 --step 2 --offset $offset --state store$offset
	done | sort -n | diff - <(seq 20)
}

step_and_offset_stay()
{
	gives '2 4' even --step 2 --offset 2 -n 2
	denied 1 'give --step 2 --offset 2' even
	denied 1 'cannot change' even --step 2 --offset 4
	denied 1 'cannot change' even --step 4 --offset 2
	gives 6 even --step 2 --offset 2
}

ends()
{
	gives $((max - 2)) last --offset $((max - 2))
	denied 1 'only 2 left' last --offset $((max - 2)) -n 3
	gives "$((max - 1)) $max" last --offset $((max - 2)) -n 2
	denied 1 'at its end' last --offset $((max - 2))

	denied 1 'only 1 left' wide --step $max --offset $max -n 3
	gives $max wide --step $max --offset $max
	denied 1 'at its end' wide --step $max --offset $max
	gives "1 $max" all -n $max --range
	denied 1 'at its end' all
}

repairs()
{
	gives '' moved --step 10 --offset 3 --repair 1003
	contains "$(<err)" 'repaired ./moved.ticket: its next number is 1013'
	gives '' moved --step 10 --offset 3 --repair 5
	gives 1013 moved --step 10 --offset 3
	denied 1 'cannot change' moved --repair 2000
	gives '' fresh --repair 0
	gives 1 fresh
	gives '' fresh --repair $max
	denied 1 'at its end' fresh
}

bad_usage()
{
	local name

	gives 1 "$(printf %064d 0)"
	for name in '' . .. ../up a/b a.lock 'a b' $'a\nnext 1' $'\e[0m' -5 _a é "$(printf %065d 0)"; do
		denied 2 'is not a plain word' "$name"
	done
	denied 2 'is not a plain word' password=secret
	fails grep secret err
	denied 2 'an option must hold no password' a -n --etcd=http://me:secret@127.0.0.1:1
	denied 2 'needs the name'
	denied 2 'unexpected argument' a 5
	denied 2 'from 1 to' a -n 0
	denied 2 'from 1 to' a --step 0
	denied 2 'from 0 to' a --offset 9223372036854775808
	denied 2 'from 1 to 1000000000' a --serve socket --batch 0
	denied 2 'needs --serve' a --batch 5
	denied 2 '--serve and -n exclude each other' a --serve socket -n 5
	denied 2 '--range and --repair exclude each other' a --range --repair 5
	denied 2 'exclude each other' a --etcd http://127.0.0.1:1
	denied 2 'needs etcd' a --prefix /ids
	refused 2 'has no value' snowflake-ticket a --state ''
	refused 1 'create the directory' snowflake-ticket a --state missing
	refused 1 'Not a directory' snowflake-ticket a --state /dev/null
}

lost_output_is_a_gap()
{
	refused 1 'No space left' bash -c 'snowflake-ticket full -n 5 --state . >/dev/full'
	contains "$(<err)" 'reserved 1 to 5'
	gives 6 full
}

fuzzes()
{
	mkdir corpus
	printf 'name a\nstep 1\noffset 1\nnext %s\n' $max >corpus/end
	printf 'name a\nstep 7\noffset 0\nnext 700\n' >corpus/step
	fuzz-ticket -seed="${FUZZ_SEED:-1}" -runs="${FUZZ_RUNS:-30000}" -max_len=1000 corpus
}

check 'counters count, and log each reservation' counts
check 'two stores make an odd and even pair' odd_and_even
check 'a changed step or offset is refused' step_and_offset_stay
check 'a counter ends at 2^63 - 1' ends
check 'a repair moves a counter up, and never down' repairs
check 'bad names and options are refused' bad_usage
check 'numbers that could not be printed are not given again' lost_output_is_a_gap
check "the counter's parser survives fuzzing" fuzzes
check 'help, completion and the manuals agree' documents snowflake-ticket ticket
finish
