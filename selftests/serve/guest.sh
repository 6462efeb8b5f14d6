#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In the native guest: snowflake-serve on the real module.
# shellcheck disable=SC2119 # start needs no option

. "$(dirname "$0")/lib.sh"
disposable || skip_all 'it reloads the module'

SYS=/sys/class/misc/snowflake

# Loads it with 16 ids in each tick of a minute, and a tick that has just begun.
load_slow()
{
	load machine_id=7 tick_ms=60000 sequence_bits=4 time_bits=30 \
		"epoch_ms=$(($(now_ms) - 59000))"
	snowflake gen -n 16 >local
}

next_tick()
{
	date -s "@$((EPOCHSECONDS + 61))" >/dev/null
}

# rising COUNT FILE
rising()
{
	sort -cnu "$2" && same "$(grep -cxE '[0-9]+' "$2")" "$1"
}

spell_out()
{
	local first count stride

	while read -r first count stride; do
		seq "$first" "$stride" $((first + (count - 1) * stride))
	done
}

forms()
{
	local id

	load machine_id=7
	start
	answers 200 ok /healthz -X GET
	{
		cat /dev/snowflake
		ask /v1/ids
		ask '/v1/ids?count=10000'
		ask '/v1/ids?count=3' -H 'Accept: application/json' | tee json | jq -r '.ids[] | strings'
		cat /dev/snowflake
	} >ids
	rising 10006 ids

	ask '/v1/runs?count=100&layout=Discord' >runs
	same "$(head -n 1 runs)" layout=discord
	id=$(ask '/v1/ids?layout=layout%3Ddiscord+not_before_ms%3D5')
	{
		snowflake gen --layout discord >after
		tail -n +2 runs | spell_out
		echo "$id"
		cat after
	} >ids
	sort -cnu ids
	(($(head -n 1 ids) + ((1420070400000 - 1288834974657) << 22) > $(jq -r '.ids[2]' json)))

	answers 409 "(layout=sonyflake) cannot be made from the host's (layout=twitter)" \
		'/v1/ids?layout=sonyflake'
	answers 409 'outside the years' '/v1/runs?layout=epoch_ms%3D8000000000000'
}

no_grant()
{
	load managed=1
	start
	answers 503 'no valid grant' /healthz -X GET
	answers 503 'no valid grant' /v1/ids
	same "$(<$SYS/refusals)" 1
	answers 503 'Connection: close' /v1/ids
	load machine_id=7
	ask /v1/ids
}

has_waited()
{
	(($(<$SYS/waits) > $1))
}

# held_up COMMAND...: starts the server in a full tick, and leaves that request waiting, as job $!.
held_up()
{
	local before

	load_slow
	start
	before=$(<$SYS/waits)
	"$@" &
	soon has_waited "$before"
}

full_tick()
{
	held_up ask '/v1/ids?count=10000' >greedy
	ask '/v1/runs?count=100' >runs &
	ask /v1/ids >one &
	answers 200 ok /healthz -X GET
	sleep 1
	next_tick
	wait $!
	rising 1 one

	soon grep 'ask for fewer' greedy
	tail -n +2 runs | spell_out | cat - one local | sort -n >ids
	sort -cnu ids
	(($(wc -l <ids) > 17))
}

# The server then has no device, no timer and no other client to wake it.
device_gone()
{
	held_up answers 503 'no such device node' '/v1/ids?count=10000'
	rm /dev/snowflake
	wait $!
}

drain()
{
	held_up answers 200 'Connection: close' /v1/ids
	kill "$(<server/pid)"
	soon fails ask /healthz -X GET
	next_tick
	wait $!
	wait "$(<server/pid)"
}

# The ids from before the clone are the original's as well.
clone()
{
	load_slow
	LD_PRELOAD=$BUILD/bindings/trial/preload.so start
	next_tick
	ask '/v1/ids?count=20' >answer &
	soon grep -qx 32 $SYS/ids
	touch /run/cloned
	next_tick
	soon test -s /run/cloned
	while kill -0 $! 2>/dev/null; do
		next_tick
		sleep 0.2
	done
	wait $!
	rm /run/cloned
	rising 20 answer
	(($(head -n 1 answer) >> 14 > ($(tail -n 1 local) >> 14) + 1))
}

greedily()
{
	while :; do
		ask '/v1/ids?count=10000' >"part$1" && cat "part$1" >>"all$1"
	done
}

reload()
{
	local i before

	load machine_id=7 layout=sonyflake
	start
	for i in 1 2 3; do
		mkdir "client$i"
		greedily $i 2>/dev/null &
		echo $! >"client$i/pid"
	done
	soon test -s all1
	snowflake-reload
	before=$(<$SYS/ids)
	mv all1 all0
	soon test -s all1
	for i in 1 2 3; do halt "client$i" || true; done
	(($(<$SYS/ids) > before))
	sort -n all? | sort -cnu
}

scenario 'ids as lines, JSON and runs, in a stated layout or refused' forms
scenario 'without a grant it says so, and does not wait' no_grant
scenario 'snowflake-reload works while it is never idle' reload
scenario 'a full tick blocks nothing, and a greedy client holds up no other' full_tick
scenario 'a request that has waited is answered as soon as it ends' device_gone
scenario 'after SIGTERM it takes no connection, and answers what it was asked' drain
scenario 'no answer spans a clone' clone
finish
