#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# guest.sh [etcd]: the installed daemon and the real module, in the native guest, with
# a state file or with etcd. It reloads the module, sets the clock and writes to /etc.

. "$(dirname "$0")/lib.sh"

disposable || skip_all 'this is not a disposable guest'

. "$TOP/selftests/snowflaked/drawn.sh"

SYS=/sys/class/misc/snowflake
STATE=/var/lib/snowflake/state

# fresh PARAMETER...: a host that has forgotten everything.
fresh()
{
	rm -rf /var/lib/snowflake /run/snowflaked /etc/snowflake.conf
	load "$@"
}

# serve [OPTION...]
serve()
{
	launch a snowflaked "$@"
}

start_drawing()
{
	launch draw sh -c "exec $TOOLS/draw >>../a.ids"
	touch a.ids
	keeps_drawing a
}

# health STATUS
health()
{
	local status=0

	snowflake status --check >health 2>&1 || status=$?
	((status == $1))
}

# mark_ms [FILE]
mark_ms()
{
	sed -n 's/^mark_ms //p' "${1:-$STATE}"
}

# step_clock SECONDS
step_clock()
{
	date -s "$1 seconds" >/dev/null
}

module_decides()
{
	fresh machine_id=7
	contains "$(snowflaked 2>&1)" 'reload it with managed=1'
	[[ ! -e /var/lib/snowflake ]]
	fresh managed=1 machine_id=7
	contains "$(snowflaked --machine-id 8 2>&1)" 'loaded with machine_id=7'
	serve
	start_drawing
	contains "$(snowflaked 2>&1)" 'another snowflaked is running'
	same "$(machine_of a)" 7
}

restarts_interrupt_nothing()
{
	local signal

	fresh managed=1
	serve --machine-id 7 --window 600
	id_of a
	start_drawing
	for signal in TERM KILL; do
		halt a "$signal" || [[ $signal == KILL ]]
		keeps_drawing a
		serve --machine-id 7 --window 600
		id_of a
	done
	kill -STOP "$(<a/pid)"
	keeps_drawing a
	same "$(errors_of a)" ''
	rising a
}

ids_end_at_the_mark()
{
	fresh managed=1
	# So short a grant is healthy only if the command can see the daemon's lock.
	serve --machine-id 7 --window 1
	soon health 0
	start_drawing
	halt a KILL || true
	soon health 2
	soon grep -aq ENODATA a.ids
	(($(last_ms a) < $(mark_ms)))

	serve --machine-id 7
	keeps_drawing a
	rising a
}

fill()
{
	cat /dev/zero >/mnt/fill || true
}

# failing_disk BREAK MEND TEXT. Setting the clock brings the end of the window.
failing_disk()
{
	local mark

	fresh managed=1
	mount -t tmpfs -o size=16k disk /mnt
	serve --state /mnt/state --machine-id 7 --window 600
	soon health 0
	start_drawing
	halt a
	$1
	cp /mnt/state before
	serve --state /mnt/state --machine-id 7
	logged a "$3"
	soon health 1
	grep -q "$3" health
	keeps_drawing a
	same "$(errors_of a)" ''

	mark=$(mark_ms /mnt/state)
	date -s "@$((mark / 1000 - 1))"
	soon health 2
	cmp /mnt/state before
	(($(last_ms a) < mark))

	$2
	soon health 0
	keeps_drawing a
	rising a
}

step_past_the_window()
{
	local mark

	fresh managed=1
	serve --machine-id 7
	id_of a
	start_drawing
	for _ in 1 2 3; do
		mark=$(mark_ms)
		step_clock +3600
		keeps_drawing a
		(($(last_ms a) > mark))
	done
	same "$(errors_of a)" ''
}

# POLLPRI stays set while there is no grant. A daemon that spun would never sleep.
waiting_is_idle()
{
	local before began

	fresh managed=1
	serve --state /missing/state --machine-id 7
	logged a 'cannot open'
	before=$(ticks) began=$SECONDS
	sleep 1
	(($(ticks) - before < 20 * (SECONDS - began + 1)))
}

# The daemon's CPU time, in hundredths of a second.
ticks()
{
	awk '{ print $14 + $15 }' "/proc/$(<a/pid)/stat"
}

# mark_is COMPARISON MS
mark_is()
{
	test "$(mark_ms)" "$1" "$2"
}

# wrong_year WHEN: twenty years ahead, from "before" or "after" the daemon's start.
wrong_year()
{
	local years=$((20 * 365 * 86400)) limit=$(($(now_ms) + 86400000)) not_before=$(($(now_ms) + 20000))

	fresh managed=1 "not_before_ms=$not_before"
	[[ $1 != before ]] || step_clock "+$years"
	serve --machine-id 7
	id_of a
	[[ $1 != after ]] || step_clock "+$years"
	soon mark_is -gt "$limit" || { step_clock "-$years" && false; }
	step_clock "-$years"
	soon mark_is -lt "$limit"
	mark_is -gt "$not_before"

	halt a KILL || true
	load managed=1
	serve --machine-id 7
	start_drawing
	(($(last_ms a) > not_before && $(last_ms a) < limit))
}

lead_with_a_pool()
{
	local not_before=$(($(now_ms) + 600000))

	fresh managed=1 "not_before_ms=$not_before"
	etcd_start 1
	serve --etcd "$ETCD" --pool 512-1023
	start_drawing
	(($(last_ms a) >= not_before))
	fails grep 'taking no machine id' a/log
}

# service LINE...: the daemon, as systemctl.sh runs it.
service()
{
	mkdir a bin
	ln -s "$TOP/selftests/snowflaked/systemctl.sh" bin/systemctl
	PATH=$PWD/bin:$PATH
	export SCRATCH
	printf '%s\n' "$@" >/etc/snowflake.conf
	systemctl start
}

# Opens the device for each id, and so does not keep it busy.
start_reading()
{
	# shellcheck disable=SC2016 # the inner shell expands it
	launch reader bash -c 'while :; do
		read -r id </dev/snowflake && echo "$id"
		sleep 0.02
	done 2>/dev/null >../ids'
	soon test -s ids
}

# The longest time between two ids, in milliseconds.
longest_gap()
{
	local id last='' gap=0

	while read -r id; do
		((id >>= 22, gap = id - ${last:-$id} > gap ? id - last : gap, last = id))
	done <ids
	echo "$gap"
}

has_read()
{
	(($(wc -l <ids) > $1))
}

reload_keeps_everything()
{
	local before

	start_reading
	before=$(cat $SYS/{machine_id,epoch_ms,machine_shift})
	snowflake-reload
	same "$(cat $SYS/{machine_id,epoch_ms,machine_shift})" "$before"
	same "$(<$SYS/state)" "${1:-healthy}"
	soon has_read "$(wc -l <ids)"
	halt reader || true
	sort -cnu ids
	[[ ! -e /dev/.snowflake-reload ]]
	echo "# $(longest_gap) ms without ids"
}

# reload_with LINE...
reload_with()
{
	local holder

	service "$@"
	holder=$(grep holding a/log)
	reload_keeps_everything
	[[ $(grep holding a/log) != "$holder" ]]
}

reload_with_a_file()
{
	fresh managed layout=discord machine_low
	reload_with 'machine-id = 7'
}

reload_with_a_range()
{
	fresh managed=1 machine_count=16
	reload_with 'machine-id = 48'
	logged a 'holding machine id 48-63 '
	same "$(<$SYS/machine_id) $(<$SYS/machine_count)" '48 16'
}

reload_with_etcd()
{
	fresh managed=1
	etcd_start 1
	reload_with "etcd = $ETCD" "$1"

	halt etcd0 KILL || true
	contains "$(snowflake-reload 2>&1)" 'nothing changed: snowflaked cannot read its store'
	cat /dev/snowflake
}

reload_without_the_daemon()
{
	fresh machine_id=7 "not_before_ms=$(($(now_ms) + 60000))"
	contains "$(fails snowflake-reload 2>&1)" 'nothing changed: the state is ahead'
	snowflake-guard --start
	snowflake grant --machine-id 9
	step_clock -60
	reload_keeps_everything ahead
	same "$(<$SYS/machine_id)" 9
}

busy_device_is_left_alone()
{
	local output daemon

	fresh managed=1
	service 'machine-id = 7'
	daemon=$(<a/pid)
	start_drawing
	output=$(snowflake-reload 2>&1) && false
	contains "$output" "$(<draw/pid) draw"
	same "$(wc -l <<<"$output")" 2
	same "$(<a/pid)" "$daemon"
	keeps_drawing a
	same "$(errors_of a)" ''
}

if [[ ${1:-} == etcd ]]; then
	. "$TOP/selftests/snowflaked/server.sh"

	scenario 'a not_before_ms 600 s ahead keeps no host from a pool' lead_with_a_pool
	scenario 'a reload keeps a pinned id and leaves no lead' reload_with_etcd 'machine-id = 7'
	scenario 'the same with a pool' reload_with_etcd 'pool = 0-1023'
	finish
	exit
fi

scenario 'the module must be managed, and its machine_id is used' module_decides
scenario 'killing, stopping and restarting the daemon interrupts nothing' restarts_interrupt_nothing
scenario 'without it ids end at the mark, and return with it' ids_end_at_the_mark
scenario 'a full disk leaves the mark whole, and is warned of' failing_disk \
	fill 'rm /mnt/fill' 'No space left'
scenario 'so is a read-only one' failing_disk \
	'mount -o remount,ro /mnt' 'mount -o remount,rw /mnt' 'Read-only'
scenario 'callers wait out a step past the window' step_past_the_window
scenario 'a daemon without a grant does not spin' waiting_is_idle
scenario 'a clock that is twenty years ahead before the first id does no harm' wrong_year after
scenario 'nor does one that the daemon starts with' wrong_year before
scenario 'a reload keeps the machine id and leaves no lead' reload_with_a_file
scenario 'it keeps a range of machine ids too' reload_with_a_range
scenario 'without the daemon it keeps a granted id and a lead' reload_without_the_daemon
scenario 'a busy device is left alone, and its users are named' busy_device_is_left_alone
finish
