#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The device and its parameters, as an operator and a script meet them.

PATH=${0%/*}:$PATH . tap.sh
disposable || skip_all 'it reloads the module, and SNOWFLAKE_TEST_DISPOSABLE is not 1'

SYS=/sys/class/misc/snowflake

# reads SHELL COMMANDS [DRAWN]: they print one whole id of machine 7, and draw only that, or DRAWN.
reads()
{
	local before id

	before=$(<$SYS/ids)
	id=$("$1" -c "$2" && echo .)
	[[ $id =~ ^[0-9]{19}$'\n'\.$ ]]
	same $((${id%??} >> 12 & 1023)) 7
	same $(($(<$SYS/ids) - before)) "${3:-1}"
}

# shows FILE VALUE PARAMETER...
shows()
{
	load "${@:3}"
	same "$(<"$SYS/$1")" "$2"
}

# refused TEXT PARAMETER...: the load fails, with one line in the log.
refused()
{
	local lines log

	unload
	lines=$(dmesg | wc -l)
	fails modprobe snowflake "${@:2}"
	log=$(dmesg | tail -n "+$((lines + 1))" | grep 'snowflake: .*\(refused\|missing\)')
	contains "$log" "$1"
	same "$(wc -l <<<"$log")" 1
	[[ ! -e /dev/snowflake ]]
}

sysfs()
{
	load machine_id=7
	same "$(cd $SYS && cat state layout machine_id not_after_ms ids waits refusals \
		clock_steps clones detects_clones | xargs)" 'healthy twitter 7 -1 0 0 0 0 0 0'
	same "$(cd $SYS && cat epoch_ms tick_ms time_bits machine_bits machine_shift \
		sequence_bits | xargs)" '1288834974657 1 41 10 12 12'
	[[ $(<$SYS/offset_ns) =~ ^-?[0-9]+$ && $(<$SYS/not_before_ms) =~ ^[0-9]{13}$ ]]
	same "$(</sys/module/snowflake/parameters/machine_id)" 7
}

# Loads the module at the start of a tick that has two ids and lasts a minute.
load_two()
{
	load machine_id=7 tick_ms=60000 sequence_bits=1 epoch_ms=0 "not_before_ms=$((($(date +%s) / 60 + 2) * 60000))"
}

# Prints both ids, and is turned away from a third.
take_three()
{
	cat
	cat
	fails dd iflag=nonblock status=none
}

fdinfo()
{
	load_two
	exec 3</dev/snowflake 4<&3 5</dev/snowflake
	take_three <&3
	same "$(grep -h ^snowflake- /proc/self/fdinfo/{3,4,5} | cut -f 2 | xargs)" '1 2 1 1 2 1 2 0 0'
}

tracepoints()
{
	local tracing=/sys/kernel/tracing ids trace

	load_two
	[[ -e $tracing/trace ]] || mount -t tracefs none $tracing
	echo 1 >$tracing/events/snowflake/enable
	ids=$(take_three </dev/snowflake)
	trace=$(cat $tracing/trace)
	echo 0 >$tracing/events/snowflake/enable
	same "$(sed -n 's/.*cat-.*snowflake_draw: first=\([0-9]*\) count=1$/\1/p' <<<"$trace")" "$ids"
	grep 'dd-.*snowflake_wait: want=1 sleeps=0' <<<"$trace"
}

# rereads PROGRAM ARGUMENT...: it seeks to the start and prints an id, 100 times.
rereads()
{
	same "$("$@" | grep -xE '[0-9]{19}' | sort -u | wc -l)" 100
}

# The command of the unit that waits for ids at boot.
ready_draws_nothing()
{
	local command

	command=$(sed -n 's/\$\$/$/; s/^ExecStart=//p' /usr/lib/systemd/system/snowflake-ready.service)
	load managed=1
	fails timeout 1.5 sh -c "exec $command"
	load machine_id=7
	timeout 60 sh -c "exec $command"
	same "$(<$SYS/ids)" 0
}

example()
{
	same "$(snowflake-example | sort -u | wc -l)" 4
	rmmod snowflake
	contains "$(fails snowflake-example 2>&1)" 'modprobe snowflake'
}

load machine_id=7
# shellcheck disable=SC2016 # the inner shell expands these
{
	check 'cat' reads dash 'cat /dev/snowflake'
	check '$(<...)' reads bash 'echo "$(</dev/snowflake)"'
	check 'read in dash' reads dash 'read -r id </dev/snowflake; echo "$id"'
	check 'read in bash' reads bash 'read -r id </dev/snowflake; echo "$id"'
	check 'dd bs=1' reads dash 'dd bs=1 status=none </dev/snowflake'
	check 'a line that dd begins and cat ends' reads dash \
		'{ dd bs=5 count=1 status=none; cat; } </dev/snowflake'
	check 'a line that a subshell begins and cat ends' reads bash \
		'{ (read -rn 5 id; printf %s "$id"); cat; true; } </dev/snowflake'
	check 'a new line for cat, while bash is in the middle of its own' reads bash \
		'{ read -rn 5 id; cat; true; } </dev/snowflake' 2
	check 'a line that bash begins and ends, around cat' reads bash \
		'{ read -rn 5 a; cat >/dev/null; read -r b; echo "$a$b"; } </dev/snowflake' 2
	check 'a new line for a second cat' reads dash '{ cat >/dev/null; cat; } </dev/snowflake' 2
	check "busybox's cat, which tries sendfile" reads dash 'busybox cat /dev/snowflake'
}
if type lua5.4 python3 >/dev/null 2>&1; then
	check 'a seek in Lua' rereads lua5.4 -e \
		'f = io.open("/dev/snowflake") for i = 1, 100 do f:seek("set") print(f:read()) end'
	check 'a seek in Python' rereads /usr/bin/python3 -c 'f = open("/dev/snowflake", "rb")
for i in range(100): f.seek(0); print(int(f.read(19)))'
	check 'seeks in forked Python' rereads /usr/bin/python3 -c 'import os
f = open("/dev/snowflake", "rb")
children = [os.fork(), os.fork()]
for i in range(25): f.seek(0); os.write(1, f.readline())
for child in children[1:] if not children[0] else children: children[1] and os.waitpid(child, 0)'
fi
check 'the C example' example
check 'sysfs' sysfs
check "fdinfo has each file's ids and waits" fdinfo
if grep -qw tracefs /proc/filesystems; then
	check 'tracepoints name who draws and who waits' tracepoints
else
	skip 'tracepoints' 'this kernel has none'
fi
if command -v snowflake >/dev/null; then
	check 'snowflake-ready waits for ids, and draws none' ready_draws_nothing
else
	skip 'snowflake-ready' 'the programs are not installed'
fi

check 'leading zeros are decimal' shows machine_id 10 machine_id=010
check 'a pair' shows machine_id 113 machine_id=3:17
check 'a range' shows machine_count 16 machine_id=1:16 machine_count=16
check 'any letter case' shows layout sonyflake2 machine_id=1 layout=SonyFlake2
check 'no machine field' shows layout custom machine_id=0 machine_bits=0
check 'an override that changes nothing' shows layout twitter machine_id=0 tick_ms=1
check 'a bare managed' shows state waiting managed
check 'a pinned minor' shows dev 10:243 machine_id=1 minor=243

check 'no machine id' refused 'machine_id is missing: it must be a decimal number from 0 to 1023'
check 'a misspelt machine id' refused 'machine_id is missing' machineid=7
for value in -1 1024 18446744073709551616 0x7 7a '' 32:0 0:32 1: 1:2:3; do
	check "machine_id=$value" refused "machine_id=$value is refused" "machine_id=$value"
done
for value in 0 3 2048 x; do
	check "machine_count=$value" refused "machine_count=$value is refused: it must be a power of two from 1 to 1024" \
		machine_id=0 "machine_count=$value"
done
check 'a range that is not aligned' refused 'machine_id=40 is refused: it must be a multiple of machine_count=16' \
	machine_id=40 machine_count=16
check 'a pair where there is none' refused 'from 0 to 8191' machine_id=1:1 layout=instagram
check 'a misspelt layout' refused 'layout=twiter is refused: it must be twitter, discord' \
	machine_id=1 layout=twiter
check 'control characters' refused 'layout=a\e[2J is refused' machine_id=1 layout=$'a\e[2J'
check 'over 64 bits' refused 'add up to 64' machine_id=1 sequence_bits=14
check 'a width that would wrap' refused 'time_bits=297' machine_id=1 time_bits=297
check 'no tick' refused 'tick_ms=0 is refused' machine_id=1 tick_ms=0
check 'an epoch in the future' refused 'the wall clock shows' machine_id=1 epoch_ms=8000000000000
check 'a spent layout' refused 'was spent' machine_id=1 time_bits=30
check 'not_before_ms past the end' refused 'not_before_ms=' machine_id=1 not_before_ms=8000000000000
check 'a negative limit' refused 'max_step_s=-1' machine_id=1 max_step_s=-1
check 'managed=2' refused 'it must be 0 or 1' managed=2
check 'a minor in use' refused 'minor=' machine_id=1 "minor=$(awk '$1 < 255 { print $1; exit }' /proc/misc)"
finish
