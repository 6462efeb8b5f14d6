#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The command, as far as it needs no module.

. "$(dirname "$0")/lib.sh"

no_escapes()
{
	local bad=$'1\e]0;x\a\xc2\x9b%n' words

	refused 1 '1\x1b]0;x\x07\xc2\x9b%n' decode <<<"$bad"
	for words in '' decode 'decode --layout' 'decode --format' 'decode --tick-ms' bounds 'gen -n' status; do
		# shellcheck disable=SC2086
		fails snowflake $words "$bad" 2>>err
	done
	fails snowflake gen "--$bad" 2>>err
	# A stray argument, as after "status", is not quoted at all.
	same "$(grep -cF '\x1b' err)" 9
	fails env LC_ALL=C grep -q '[^ -~]' err
}

failed_writes()
{
	local words

	for words in 'decode 1' 'bounds now' layouts --help --version 'gen --help'; do
		refused 1 'No space left on device' bash -c "snowflake $words >/dev/full"
	done
	refused 1 'No space left on device' bash -c "yes 1 | timeout 60 snowflake decode >/dev/full"
	refused 141 '' bash -c "trap '' PIPE; yes 1 2>&- | snowflake decode --layout twitter | true
				exit \${PIPESTATUS[1]}"
	same "$(<err)" ''
}

layouts()
{
	snowflake layouts | tr -s ' ' >out
	contains "$(<out)" "twitter 41/10/12 1 4096000 1024 2010-11-04 $(date -ud @$(((1288834974657 + (1 << 41)) / 1000)) +%F)"
	contains "$(<out)" 'sonyflake 39/16/8 10 25600 65536 2014-09-01 2188-11-16 time 39, sequence 8, machine 16'
	same "$(snowflake layouts --layout JS53 --machine-bits 04 --sequence-bits 08 | sed 1d | tr -s ' ')" \
		'custom 41/4/8 1 256000 16 2026-01-01 2095-09-07 time 41, machine 4, sequence 8'
	contains "$(snowflake layouts --tick-ms 60000 --time-bits 63 --machine-bits 0 --sequence-bits 1)" 2255-03-14
	refused 2 'do not fit' snowflake layouts --time-bits 43
	refused 2 'from 1 to 63' snowflake layouts --time-bits 297
	refused 2 'from 1 to 60000' snowflake layouts --tick-ms 0
	refused 2 'twitter, discord' snowflake layouts --layout twiter
}

# row OPTION... ID: decode's table, on one line.
row()
{
	snowflake decode "$@" | xargs
}

orders_and_splits()
{
	local sony=(--epoch 2020-01-01 --tick-ms 10 --time-bits 39 --machine-bits 16 --sequence-bits 8) low

	for low in --machine-low --machine-low=1 '--machine-low 1'; do
		# shellcheck disable=SC2086
		same "$(snowflake decode --json "${sony[@]}" $low 369720490341894679 | jq .machine)" 2583
	done
	same "$(snowflake decode --json --layout sonyflake --machine-low 0 369720490341894679 | jq .machine)" 778
	contains "$(snowflake decode "${sony[@]}" 1 2>&1)" '(time 39, machine 16, sequence 8; ends 2194-03-18)'

	contains "$(row --epoch 2020 --worker-bits 7 924301225895018499)" 'Z 740 5 100 3'
	contains "$(row --layout Discord --epoch-ms 1577836800000 1)" 'MACHINE WORKER PROCESS SEQUENCE'
	contains "$(row --layout discord --worker-bits 0 1)" 'MACHINE SEQUENCE'
	refused 2 'from 0 to 10' snowflake layouts --worker-bits 11
	refused 2 'from 0 to 1' snowflake layouts --machine-low=2
}

layout_as_text()
{
	local id=369720490341894679 line

	line=$(snowflake match <<<"$id, $((1577836800000 + (id >> 24) * 10)), 2583" --epoch 2020)
	contains "$(row --layout "$line" $id)" 'Z 2583 '
	contains "$(row --layout "$line" --epoch 2000 0)" ' 2000-01-01T'
	contains "$(row --layout 'layout=Discord epoch_ms=5' 0)" 'PROCESS SEQUENCE 0 1970-01-01T00:00:00.005Z'
	for line in gen decode 'bounds now' 'backfill --machine-id 1' layouts status; do
		# shellcheck disable=SC2086
		refused 2 "'epoch=5' is not part of a layout" snowflake $line --layout epoch=5 </dev/null
	done
}

epochs()
{
	local option

	for option in --epoch={2020,20200101,2020-01-01,2020-01-01T08:00+08:00,1577836800000} \
		--epoch-ms=2020-01-01; do
		same "$(decode --json "$option" 0 2>&1 | jq .unix_ms)" 1577836800000
	done
	same "$(decode --json --epoch-ms 2020 0 | jq .unix_ms)" 2020
	refused 0 'looks like seconds; in milliseconds, 2020-01-01 would be 1577836800000' \
		decode --epoch-ms 1577836800 0
	refused 0 'under a year left' decode --time-bits 34 --epoch now 0
	same "$(decode --time-bits 35 --epoch now 0 2>&1 >out)$(decode --epoch-ms 0 --time-bits 42 0 2>&1 >out)" ''
	refused 0 'has ended' decode --time-bits 30 0
	refused 2 'between 1970 and 2255' decode --epoch 1969-12-31 0
	refused 2 'does not have' decode --epoch 2020-02-30 0
	refused 2 'whole number' decode --epoch-ms -5 0
}

usage()
{
	refused 2 'not a command' snowflake generate
	refused 2 'needs a value' snowflake gen -n
	refused 2 'whole number' snowflake gen -n -1
	refused 2 'unexpected argument' snowflake gen 5
	refused 2 'only for output' decode --format binary
	refused 2 'only one of' snowflake status --json --check
	refused 2 'needs --machine-id' snowflake grant
	same "$(snowflake --version)" "snowflake $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"
}

helper()
{
	local word

	mkdir 'a prefix' links
	cp "$(type -P snowflake)" 'a prefix'
	ln -s '../a prefix/snowflake' links
	for word in decode convert backfill match; do
		refused 1 'install the package snowflake-inspect' links/snowflake $word 1
	done
	cp "$(type -P snowflake-inspect)" 'a prefix'
	refused 1 "snowflake: argument 2: 'x'" links/snowflake convert 7 x
	same "$(<out)" 7
	chmod -x 'a prefix/snowflake-inspect'
	refused 1 'Permission denied' links/snowflake convert 7
}

completions()
{
	COMP_WORDS=(snowflake "$@") COMP_CWORD=$#
	_snowflake snowflake "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo " ${COMPREPLY[*]} "
}

# What --help offers is completed, and is in the manual.
documented()
{
	local command word page manual

	# shellcheck source=userspace/snowflake/completion.bash
	. "$TOP/userspace/snowflake/completion.bash"
	manual=$(sed 's/\\-/-/g' "$TOP/userspace/man/snowflake.1")
	for command in $(completions '' | sed 's/--.*//'); do
		snowflake "$command" --help >help
		grep -q "^  .*snowflake $command" help
		for word in $(completions "$command" -); do
			contains "$manual" "$word"
		done
	done
	same "$command" resync
	contains "$(completions gen --s)" ' --shard --strict'
	contains "$(completions decode --layout tw)" ' twitter '
	same "$(completions gen --format = j)" ' json '

	grep -o 'snowflake_[a-z_]*' "$TOP/userspace/lib/snowflake.map" | while read -r word; do
		grep -q "$word" "$TOP/userspace/man/snowflake.3"
	done
	for page in "$TOP"/userspace/man/*.[1-8]; do
		same "$(groff -man -Tutf8 -ww -z "$page" 2>&1)" ''
	done
}

# Each "$ COMMAND" in the manual prints the lines below it.
examples()
{
	local example

	awk '/^```/ { file = "" } /^\$ / { file = "example" ++n } file { print >file }' \
		"$TOP"/docs/using/{choosing,layouts,migrating}.md
	for example in example*; do
		same "$(eval "$(sed -n '1s/^\$ //p' "$example")")" "$(sed 1d "$example")"
	done
}

check 'messages carry no terminal escapes' no_escapes
check 'a failed write is an error, and a closed pipe is quiet' failed_writes
check 'layouts weighs a bit budget' layouts
check 'any order and split can be said' orders_and_splits
check '--layout takes the line that match prints' layout_as_text
check 'an epoch can be a date, and a doubtful one gets a warning' epochs
check 'usage errors name their cause' usage
check 'the helper is the one beside the command, which else says what to install' helper
check 'help, completion and the manuals agree' documented
check "the manual's examples are true" examples
finish
