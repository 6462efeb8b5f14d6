#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake top against the module, in the native guest. Ids are drawn while top is
# stopped between two looks, so that all of them fall in one sample.

. "$(dirname "$0")/../rig/scenario.sh"

disposable || skip_all 'it reloads the module'

NOBODY=(setpriv --reuid=nobody --clear-groups)
mount -t cgroup2 none /sys/fs/cgroup

# watch NAME COMMAND...: starts a top, and stops it while it has the device closed.
watch()
{
	local pid

	launch "$@"
	pid=$(<"$1/pid")
	logged "$1" ceiling
	freeze "$pid"
	while [[ $(ls -l "/proc/$pid/fd") == */dev/snowflake* ]]; do
		kill -CONT "$pid"
		sleep 0.1
		freeze "$pid"
	done
}

# resume NAME TEXT: lets it go on until it has printed that.
resume()
{
	kill -CONT "$(<"$1/pid")"
	logged "$1" "$2"
}

# busy NAME FILTER: a part of the sample that has ids.
busy()
{
	grep '^{' "$1/log" | jq -c "select(.ids > 0) | $2"
}

# draw COUNT: from standard input.
draw()
{
	for _ in $(seq "$1"); do cat; done >/dev/null
}

# hold NAME [COMMAND...]: a process that keeps our descriptors open.
hold()
{
	launch "$@" sleep 999
	soon grep -qx sleep "/proc/$(<"$1/pid")/comm"
}

counts()
{
	load machine_id=8 machine_count=4 tick_ms=10 sequence_bits=5
	exec 3</dev/snowflake 4<&3
	draw 9 <&3
	hold earlier
	exec 3<&- 4<&- 5</dev/snowflake
	hold idle
	exec 5<&-
	watch json snowflake top --json
	watch text snowflake top

	# Two files that are younger than the last look, one of them under two descriptors.
	exec 3</dev/snowflake 4<&3 5</dev/snowflake
	draw 5 <&3
	draw 2 <&5
	hold two "${NOBODY[@]}"
	exec 3</dev/snowflake 4<&- 5<&-
	draw 11 <&3
	hold first
	hold second
	exec 3<&-
	cat /dev/snowflake{,,} >/dev/null

	resume json '"pid"'
	same "$(busy json '[.ids, .unlisted.ids, .ceiling == 12800]')" '[21,3,true]'
	same "$(busy json '.processes[] | [.pid, .ids, .user, .command, .shared]')" \
		"[$(<first/pid),11,\"root\",\"sleep\",true]"$'\n'"[$(<two/pid),7,\"nobody\",\"sleep\",false]"
	same "$(busy json '.share - .ids * 1000 / .interval_ms / 12800 | fabs < 0.0001')" true
	resume text 'snowflake:snowflake_draw'
	grep -E " $(<first/pid)\+ root +sleep +/" text/log
}

# With two ids in a tick, at least one of five reads has to wait.
waits()
{
	local before waits

	load machine_id=7 tick_ms=1000 sequence_bits=1
	exec 3</dev/snowflake
	draw 3 <&3
	before=$(</sys/class/misc/snowflake/waits)
	watch root snowflake top --json 3<&-
	watch nobody "${NOBODY[@]}" snowflake top --json 3<&-
	draw 5 <&3
	waits=$(($(</sys/class/misc/snowflake/waits) - before))
	((waits))

	resume root '"pid"'
	same "$(busy root '[.waits, (.processes[], .unlisted | .ids, .waits)]')" "[$waits,5,$waits,0,0]"
	resume nobody '"ids":5'
	same "$(busy nobody '[.processes, .unlisted.ids, .unlisted.waits]')" "[[],5,$waits]"
}

names()
{
	local name=$'\e[2J"\\\x9b\n' group=$'\e]0;a:"b'

	load machine_id=7
	mkdir "/sys/fs/cgroup/$group"
	watch json snowflake top --json
	watch text snowflake top
	exec 3</dev/snowflake
	draw 1 <&3
	printf %s "$name" >/proc/$BASHPID/comm
	echo $BASHPID >"/sys/fs/cgroup/$group/cgroup.procs"

	resume json '"pid"'
	resume text 2J
	same "$(busy json '.processes[]' | jq -r '.command, .cgroup')" '\x1b[2J"\\x9b\x0a'$'\n''/\x1b]0;a:"b'
	same "$(cat {json,text}/log | tr -d '\n -~')" ''
}

reloads()
{
	load machine_id=7
	snowflake gen -n 1000 >/dev/null
	watch top snowflake top --json
	rmmod snowflake
	modprobe snowflake machine_id=7 sequence_bits=1
	resume top '"ceiling":2000.'
	unload
	logged top 'waiting for /dev/snowflake'
	modprobe snowflake machine_id=7 sequence_bits=2
	logged top '"ceiling":4000.'
	same "$(busy top .)" ''
}

vanishing()
{
	load machine_id=7
	launch churn bash -c 'while :; do cat /dev/snowflake; done'
	logged churn ''
	snowflake top --json | head -n 3 | jq -se 'length == 3 and all(.unlisted.ids <= .ids)'
	same "$(snowflake top --once --json | jq -s length)" 1
	same "$(snowflake top --once | grep -c ceiling)" 1
}

# An older module's fdinfo has the kernel's own lines alone.
refusals()
{
	unload
	contains "$(fails snowflake top 2>&1)" 'modprobe snowflake'
	load machine_id=7
	mkdir old
	printf 'pos:\t0\nflags:\t0100000\n' | tee old/{3..9}
	contains "$(fails unshare -m sh -c 'mount --bind old /proc/$$/fdinfo && exec snowflake top --once' 2>&1)" 'too old'
}

scenario 'each file counts once, and the rest is unlisted' counts
scenario "waits are shown, and other users' ids are unlisted" waits
scenario 'a name and a cgroup stay text' names
scenario 'it lets the module go, and goes on after a reload' reloads
scenario 'processes may vanish, and --once prints one sample' vanishing
scenario 'a missing or old module is named' refusals
finish
