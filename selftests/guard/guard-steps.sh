# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In a guest of guard.sh, whose /var/lib is a disk that outlasts it.

# shellcheck source=selftests/rig/tap.sh
. /usr/bin/tap.sh

SYS=/sys/class/misc/snowflake
STATE=/var/lib/snowflake/state
DAY=86400

soon()
{
	eventually 90 "$@"
}

mount_var()
{
	modprobe virtio_blk
	soon test -b /dev/vda
	mount -t ext4 /dev/vda /var/lib
}

# step_clock SECONDS
step_clock()
{
	date -s "@$((EPOCHSECONDS + $1))" >/dev/null
}

last_of_many()
{
	snowflake gen -n 20000 | tail -n 1
}

# above ID
above()
{
	(($(</dev/snowflake) > $1))
}

# reports STATUS TEXT: the verdict is that, and the report has the text.
reports()
{
	local status=0

	snowflake status --check >/tmp/report || status=$?
	snowflake status >>/tmp/report
	((status == $1)) && grep -qE -- "$2" /tmp/report
}

is_guarded()
{
	reports "${1:-0}" '^guarded +yes'
}

has_no_lead()
{
	(($(<$SYS/offset_ns) < 100000000))
}

# The process that holds the guard's lock.
guard_pid()
{
	awk -v file=":$(stat -c %i /run/snowflake-guard.lock)$" '$2 == "POSIX" && $6 ~ file { print $5; found = 1 }
		END { exit !found }' /proc/locks
}

no_guard_runs()
{
	! guard_pid >/dev/null
}

# reloads UNLOADING_COMMAND...
reloads()
{
	local last

	modprobe snowflake machine_id=7
	is_guarded
	for _ in 1 2 3; do
		last=$(last_of_many)
		"$@" snowflake
		modprobe snowflake machine_id=7
		above "$last"
		has_no_lead
	done

	last=$(last_of_many)
	step_clock -60
	"$@" snowflake
	modprobe snowflake machine_id=7
	above "$last"
	is_guarded 1

	last=$(last_of_many)
	"$@" snowflake
	step_clock $((-400 * DAY))
	modprobe snowflake machine_id=7
	above "$last"
	"$@" snowflake
	step_clock $((400 * DAY + 120))
	soon no_guard_runs
}

other_layout_and_daemon()
{
	local ms

	modprobe snowflake machine_id=7
	ms=$((($(last_of_many) >> 22) + 1288834974657))
	modprobe -r snowflake
	step_clock -600
	modprobe snowflake machine_id=7 layout=sonyflake
	(($(</dev/snowflake) >> 24 > (ms - 1409529600000) / 10))
	modprobe -r snowflake

	modprobe snowflake machine_id=7 layout=sonyflake managed=1
	snowflaked 2>/tmp/log &
	(($(</dev/snowflake) >> 24 > (ms - 1409529600000) / 10))
	kill $!
	wait $!
	snowflaked --release
	modprobe -r snowflake
	step_clock 700
}

# A changed checksum of the UUID stands in for a copied disk.
ranges()
{
	local last ids

	modprobe snowflake machine_id=52
	for ids in 'machine_id=48 machine_count=16' 'machine_id=56 machine_count=4' machine_id=52; do
		last=$(last_of_many)
		modprobe -r snowflake
		step_clock -60
		# shellcheck disable=SC2086 # a word each
		modprobe snowflake $ids
		(($(</dev/snowflake) >> 22 > last >> 22))
		is_guarded 1
	done
	modprobe -r snowflake
	step_clock 240

	sed -i 's/^uuid_crc32 .*/uuid_crc32 0/' /var/lib/snowflake/firmware-48-63
	for ids in machine_id=63 'machine_id=60 machine_count=2' 'machine_id=0 machine_count=64'; do
		# shellcheck disable=SC2086
		contains "$(fails modprobe snowflake $ids 2>&1)" 'another firmware UUID'
	done
	modprobe snowflake machine_id=32 machine_count=16
	is_guarded
	modprobe -r snowflake
	snowflake-guard --accept
	modprobe snowflake machine_id=63
}

misspelt()
{
	local output

	output=$(fails modprobe snowflake "${@:2}" 2>&1)
	contains "$output" "'$1' is not an option"
	[[ ! -e /sys/module/snowflake ]]
}

checks_names()
{
	misspelt epoch machine_id=7 epoch=1735689600000
	misspelt id machine_id=7 id=7
	misspelt epoch managed=1 epoch=1735689600000
	echo 'options snowflake machine_id=7 epochms=1735689600000' >/etc/modprobe.d/snowflake.conf
	misspelt epochms

	echo 'options snowflake machine-id=7 minor=243 dyndbg' >/etc/modprobe.d/snowflake.conf
	modprobe snowflake machine_id=8
	same "$(<$SYS/machine_id) $(<$SYS/dev)" '8 10:243'
	modprobe -r snowflake
	rm /etc/modprobe.d/snowflake.conf
	fails modprobe snowflake machine_id=1024
}

managed_is_strict()
{
	modprobe snowflake managed=1 machine_id=7
	reports 2 'start snowflaked'
	fails tee $SYS/mark_ms <<<-1
	soon no_guard_runs
}

by_insmod()
{
	insmod "$(modinfo -n snowflake)" machine_id=7
	above 0
	reports 0 '^guarded +no: .*insmod'
}

# cannot_save BREAK MEND TEXT
cannot_save()
{
	local last

	modprobe snowflake machine_id=7
	last=$(last_of_many)
	modprobe -r snowflake
	soon no_guard_runs
	$1
	modprobe snowflake machine_id=7
	above 0
	reports 1 "^guarded +no: .*$3"
	snowflake status --prometheus | grep -x 'snowflake_guard_failing 1'
	$2
	soon is_guarded

	# And while it runs. The step takes the clock past the mark.
	$1
	step_clock 3600
	above "$last"
	soon reports 1 "$3"
	$2
	soon is_guarded
}

fill()
{
	cat /dev/zero >/var/lib/fill || true
	sync
	dd if=/dev/zero bs=1k >>/var/lib/fill || true
}

# The guard has a file open for a moment at each renewal.
make_read_only()
{
	soon mount -o remount,ro /var/lib
}

mark_on_a_read_only_disk()
{
	local last

	modprobe snowflake machine_id=7
	last=$(last_of_many)
	modprobe -r snowflake
	make_read_only
	step_clock -600
	modprobe snowflake machine_id=7
	above "$last"
	modprobe -r snowflake
	mount -o remount,rw /var/lib
	step_clock 700
}

after_an_unguarded_load()
{
	local last

	soon no_guard_runs
	insmod "$(modinfo -n snowflake)" machine_id=7
	last=$(last_of_many)
	rmmod snowflake
	step_clock -600
	modprobe snowflake machine_id=7
	above "$last"
	modprobe -r snowflake
	step_clock 700
}

guard_never_comes()
{
	soon no_guard_runs
	insmod "$(modinfo -n snowflake)" machine_id=7 wait_for_guard=1
	soon reports 1 'snowflake-guard is not running'
	above 0
}

long_tick()
{
	modprobe snowflake machine_id=7 tick_ms=5000
	above 0
	modprobe -r snowflake
	modprobe snowflake machine_id=7 tick_ms=5000
	has_no_lead
	modprobe -r snowflake
	step_clock 10
}

mounted_late()
{
	local last

	modprobe snowflake machine_id=7
	last=$(last_of_many)
	modprobe -r snowflake
	soon no_guard_runs
	umount /var/lib
	rm -r /var/lib
	# As after a reboot, the kernel's log tells of no earlier load.
	fails snowflake-guard --forget
	step_clock -600

	modprobe snowflake machine_id=7
	above 0
	reports 1 '^guarded +no: .*/var/lib/snowflake'
	mkdir /var/lib
	soon reports 0 '^guarded +no: .*in memory'
	mount_var
	soon is_guarded 1
	soon above "$last"
	modprobe -r snowflake
	step_clock 700
}

# dead_guard SIGNAL
dead_guard()
{
	modprobe snowflake machine_id=7
	kill "-$1" "$(soon guard_pid)"
	[[ $1 == TERM ]] || step_clock 60
	above 0
	soon reports 1 'snowflake-guard is not running'
	snowflake-guard --start
	is_guarded
}

# With the guard frozen, the only ids above the stored mark come after the module has given up.
waits_at_the_mark()
{
	local id guard

	modprobe snowflake machine_id=7
	guard=$(soon guard_pid)
	kill -STOP "$guard"
	step_clock 3600
	if id=$(dd if=/dev/snowflake iflag=nonblock status=none); then
		echo "got $id at once"
		reports 1 'not running'
	fi
	kill -CONT "$guard"
	soon is_guarded
	id=$(</dev/snowflake)
	(((id >> 22) + 1288834974657 < $(sed -n 's/^mark_ms //p' $STATE)))
}

mark_is_near()
{
	(($(sed -n 's/^mark_ms //p' $STATE) < (EPOCHSECONDS + 60) * 1000))
}

wrong_year_before_any_id()
{
	step_clock $((3000 * DAY))
	modprobe snowflake machine_id=7
	step_clock $((-3000 * DAY))
	soon mark_is_near
	step_clock $((3000 * DAY))
	snowflake-guard --release
	step_clock $((-3000 * DAY))
	mark_is_near
	snowflake-guard --start
	above 0
	is_guarded
}

forgets()
{
	step_clock $((3000 * DAY))
	modprobe snowflake machine_id=7
	above 0
	modprobe -r snowflake
	step_clock $((-3000 * DAY))
	modprobe snowflake machine_id=7
	reports 1 'snowflake-guard --forget'
	contains "$(fails snowflake-guard --forget 2>&1)" 'modprobe -r snowflake'

	modprobe -r snowflake
	contains "$(snowflake-guard --forget 2>&1)" 'can be issued again'
	modprobe snowflake machine_id=7
	has_no_lead
}

damaged()
{
	soon no_guard_runs
	echo junk >$STATE
	modprobe snowflake machine_id=7
	above 0
	reports 1 --forget
	same "$(<$STATE)" junk
	snowflake-guard --forget
	snowflake-guard --start
	is_guarded
}

refused_as_a_copy()
{
	local output

	output=$(fails modprobe snowflake machine_id=7 2>&1)
	contains "$output" 'another firmware UUID'
	contains "$output" 'snowflake-guard --accept'
	[[ ! -e /dev/snowflake ]]
}

is_a_copy()
{
	refused_as_a_copy
	modprobe snowflake machine_id=8
	is_guarded
	same $(($(</dev/snowflake) >> 12 & 1023)) 8
	modprobe -r snowflake
	refused_as_a_copy

	# Found late, it stops the ids of a module that is loaded.
	insmod "$(modinfo -n snowflake)" machine_id=7
	fails snowflake-guard --start
	reports 2 'another firmware UUID'
	fails dd if=/dev/snowflake iflag=nonblock
	snowflake grant --machine-id 8
	soon is_guarded
	modprobe -r snowflake

	contains "$(snowflake-guard --accept 2>&1)" 'the same ids'
	modprobe snowflake machine_id=7
	is_guarded
}
