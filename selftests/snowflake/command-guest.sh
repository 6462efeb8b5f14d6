#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The command against the module, in the native guest.

. "$(dirname "$0")/../rig/tap.sh"

disposable || skip_all 'it reloads the module and steps the clock'

uptime_s()
{
	cut -d. -f1 /proc/uptime
}

# with PARAMETERS COMMAND...: run it with the module loaded, and put the clock back.
with()
{
	# shellcheck disable=SC2034 # the trap uses it
	booted=$(($(date +%s) - $(uptime_s)))
	trap 'rmmod snowflake; date -s @$((booted + $(uptime_s)))' EXIT
	# shellcheck disable=SC2086
	modprobe snowflake $1
	"${@:2}"
}

# ends STATUS WORDS COMMAND...
ends()
{
	local status=0 said

	said=$("${@:3}" 2>&1) || status=$?
	contains "$status $said" "$2"
	same "$status" "$1"
}

# field NAME [OPTION...]: its distinct values among the ids on standard input.
field()
{
	snowflake decode --json "${@:2}" | sed "s/.*\"$1\":\"*\([^,\"}]*\).*/\1/" | uniq
}

as_nobody()
{
	su -s /bin/sh nobody -c "PATH=$PATH LD_LIBRARY_PATH=/usr/lib $*"
}

no_module()
{
	ends 1 'modprobe snowflake' snowflake
	ends 1 'modprobe snowflake' snowflake gen --format uuid7
	ends 1 'modprobe snowflake' snowflake status
	ends 2 'modprobe snowflake' snowflake status --check
	ends 0 'snowflake_health 2' snowflake status --prometheus
	ends 0 'layout twitter, the default' snowflake decode 1
}

generates()
{
	local format

	{ snowflake; snowflake gen -n 9000; snowflake gen --strict; } >ids
	same "$(wc -l <ids)" 9002
	sort -u ids | cmp - ids
	same "$(snowflake gen -n 0)" ''
	for format in hex base32 base62 base58 zbase32; do
		same "$(snowflake gen -n 3 --format $format | field machine --format $format)" 7
	done
	same "$(snowflake gen -n 2 --format json | jq -r type)" $'string\nstring'
	snowflake gen -n 3 --format binary >ids
	same "$(wc -c <ids) $(od -An -v -tu8 -w8 ids | field machine)" '24 7'

	same "$(snowflake gen -n 9 --shard 3:17 | field machine)" 113
	ends 2 'from 0 to 1023' snowflake gen --shard 1024
	ends 2 'to 31:31' snowflake gen --shard 0:32
}

# Across processes and within milliseconds. Python's uuid and bson find in them the time of
# the ids around them.
generates_wide()
{
	local format first

	first=$(snowflake | field unix_ms)
	for format in uuid7 ulid objectid; do
		{ snowflake gen --format $format -n 5000; snowflake gen --format $format; } >$format.txt
		same "$(sort -uc $format.txt && wc -l <$format.txt)" 5001
	done
	paste {uuid7,ulid,objectid}.txt | /usr/bin/python3 -c 'import bson, sys, uuid
first, last = map(int, sys.argv[1:])
digits = str.maketrans("ABCDEFGHJKMNPQRSTVWXYZ", "abcdefghijklmnopqrstuv")
for u, l, o in map(str.split, sys.stdin):
    assert uuid.UUID(u).version == 7 and str(uuid.UUID(u)) == u and str(bson.ObjectId(o)) == o
    assert first <= uuid.UUID(u).int >> 80 <= int(l.translate(digits), 32) >> 80 <= last
    assert first // 1000 <= bson.ObjectId(o).generation_time.timestamp() <= last // 1000' \
		"$first" "$(snowflake | field unix_ms)"
	# After the version come the ten bits of the machine id.
	same $((0x$(snowflake gen --format uuid7 | cut -c 16-18) >> 2)) 7
	same $((0x$(snowflake gen --format uuid7 --shard 1000 | cut -c 16-18) >> 2)) 1000
}

# The host is loaded as twitter.
generates_stated()
{
	local before after format epoch=1700000000000

	before=$(snowflake | field unix_ms)
	snowflake gen --layout discord -n 9000 >ids
	snowflake gen --layout "epoch_ms=$epoch not_before_ms=1" --strict --shard 5:100 --worker-bits 7 >custom
	for format in base62 uuid7; do
		snowflake gen --layout tsid --format $format | field unix_ms --layout tsid --format $format
	done >ms
	after=$(snowflake | field unix_ms)

	same "$(sort -uc ids && wc -l <ids) $(field machine <ids)" '9000 7'
	same $(($(<custom) >> 12 & 1023)) 740
	echo $((($(head -n 1 ids) >> 22) + 1420070400000)) >>ms
	echo $((($(<custom) >> 22) + epoch)) >>ms
	same "$(awk -v low="$before" -v high="$after" '$1 >= low && $1 <= high' ms | wc -l)" 4

	ends 1 "(layout=js53) cannot be made from the host's (layout=twitter)" snowflake gen --layout js53
	ends 1 'outside the years of the stated layout' snowflake gen --epoch 2200
}

checks_stated()
{
	ends 0 healthy snowflake status --check --layout twitter --worker-bits 0
	ends 1 '(layout=twitter) has another epoch than the stated one (layout=tsid)' snowflake status --check --layout tsid
	ends 2 'tick_ms differs' snowflake status --check --layout sonyflake
	ends 2 'outside the years' snowflake status --check --epoch 2200
	ends 0 'snowflake_health 1' snowflake status --prometheus --epoch 2020
	ends 0 'snowflake_layout_info{epoch_ms="1288834974657",tick_ms="1",time_bits="41",machine_bits="10",sequence_bits="12",machine_low="0"} 1' \
		snowflake status --prometheus
}

outlives_objectid()
{
	ends 1 'past the last time' snowflake gen --format objectid
	contains "$(snowflake gen --format uuid7 | field time)" 2106-02-07T
}

outputs_end()
{
	# shellcheck disable=SC2016
	ends 0 '0 1' bash -o pipefail -c 'n=$(snowflake gen -n 99999999999 2>err | head -n 1 | wc -l) && echo $n'
	same "$(<err)" ''
	ends 1 'No space left' bash -c 'snowflake gen -n 99999999999 >/dev/full'
}

uses_its_layout()
{
	local low high id

	ends 0 'layout sonyflake, that of the loaded module' snowflake decode 1
	low=$(snowflake bounds now | sed -n 1p)
	sleep 0.05
	id=$(snowflake)
	sleep 0.05
	high=$(snowflake bounds now | sed -n 2p)
	((low < id && id < high))
	same "$(field machine <<<"$id")" 40000
}

# logs WORDS: the module's latest load logged them.
logs()
{
	contains "$(dmesg | tac | sed '/snowflake: layout .*: time/q')" "$1"
}

sysfs()
{
	(cd /sys/class/misc/snowflake && cat "$@" | xargs)
}

machine_is_low()
{
	same $(($(snowflake) & 65535)) 2583
	same "$(sysfs layout machine_low worker_bits end_ms)" "custom 1 0 $((1577836800000 + (10 << 39)))"
	logs 'layout custom: time 39, sequence 8, machine 16; tick 10 ms; from 2020-01-01 to 2194-03-18'
}

machine_is_high()
{
	same $(($(snowflake) >> 8 & 65535)) 2583
}

machine_is_split()
{
	same $(($(snowflake) >> 12 & 1023)) 660
	same "$(sysfs layout machine_low worker_bits)" 'custom 0 7'
	logs 'time 41, machine 3+7, sequence 12'
	contains "$(snowflake | snowflake decode | xargs)" 'Z 660 5 20 '
	snowflake grant --machine-id 5:100
	same "$(sysfs machine_id)" 740
}

keeps_field_names()
{
	contains "$(snowflake | snowflake decode 2>&1 | xargs)" 'MACHINE WORKER PROCESS SEQUENCE'
}

# loads STATUS WORDS PARAMETER...: the log has the words, or no warning if they are empty.
loads()
{
	local status=0

	dmesg -C
	modprobe snowflake "${@:3}" && rmmod snowflake || status=$?
	same $status "$1"
	contains "$(dmesg -l warn,err)" "$2"
	[[ $2 ]] || fails grep -E 'seconds|a year' <(dmesg)
}

doubtful_parameters()
{
	loads 0 'epoch_ms=1577836800 is in 1970 and looks like seconds' machine_id=1 epoch_ms=1577836800
	loads 0 'not_before_ms=1700000000 is in 1970' machine_id=1 not_before_ms=1700000000
	loads 0 'under a year left' machine_id=1 time_bits=34 "epoch_ms=$(date +%s)000"
	loads 0 '' machine_id=1 time_bits=35 "epoch_ms=$(date +%s)000"
	loads 0 '' machine_id=0 layout=mastodon
	loads 1 'worker_bits=11 is refused: it must be a decimal number from 0 to 10' machine_id=1 worker_bits=11
	loads 1 'machine_low=2 is refused' machine_id=1 machine_low=2
	loads 1 'from 0:0 to 7:127' machine_id=8:0 worker_bits=7
}

reports()
{
	snowflake gen -n 100 >ids
	ends 0 'healthy' snowflake status --check
	ends 0 '7 (datacenter 0, worker 7)' snowflake status
	same "$(snowflake status --json | jq -c '[.state, .machine_id, .layout, .grant_left_ms, .ids,
		.loaded_version == .installed_version]')" '["healthy",7,"twitter",null,100,true]'
	snowflake status --prometheus >metrics
	grep -qx 'snowflake_ids_total 100' metrics
	grep -qx 'snowflake_state{state="healthy"} 1' metrics
	fails grep -Ev '^(# (HELP|TYPE) .*|snowflake_[a-z_]+(\{.*\})? (-?[0-9.]+|\+Inf))$' metrics
}

backfills()
{
	ends 1 "machine id 7 is this host's own" snowflake backfill --machine-id 7 2020-01-01
	same "$(snowflake backfill --machine-id 8 2020-01-01 | field machine)" 8
	rm /dev/snowflake
	ends 1 "this host's own" snowflake backfill --layout twitter --machine-id 0:7 2020-01-01
}

grants()
{
	snowflake grant --machine-id 010
	same "$(snowflake | field machine)" 10
	ends 2 'from 0 to 1023' snowflake grant --machine-id 1024

	grep -qs ^nobody: /etc/passwd || echo 'nobody:x:65534:65534::/:/bin/sh' >>/etc/passwd
	ends 1 'sudo snowflake grant --machine-id 9' as_nobody snowflake grant --machine-id 9
	ends 1 'sudo snowflake resync' as_nobody snowflake resync
	same "$(as_nobody snowflake | field machine)" 10
	chmod 400 /dev/snowflake
	ends 1 'usermod' as_nobody snowflake
	ends 1 'SELinux' as_nobody snowflake
	ends 0 "may not be the module's" as_nobody snowflake decode 1
}

has_a_range()
{
	same "$(snowflake gen -n 9 | field machine | grep -cvE '^(4[89]|5.|6[0-3])$')" 0
	ends 1 'several machine ids' snowflake gen --shard 5
	ends 1 "this host's own" snowflake backfill --machine-id 63 2020-01-01
	snowflake backfill --machine-id 64 2020-01-01
	ends 2 "40 is not a multiple of the module's machine_count=16" snowflake grant --machine-id 40
	snowflake grant --machine-id 32

	contains "$(snowflake status | xargs)" 'machine id 32 to 47 ceiling 65536000 ids a second'
	same "$(snowflake status --json | jq -c '[.machine_id, .machine_count, .ceiling]')" '[32,16,65536000]'
	snowflake status --prometheus >metrics
	grep -x 'snowflake_machine_ids 16' metrics
	grep -x 'snowflake_ceiling_ids_per_second 65536000' metrics
	same "$(sed -n 's/^snowflake_machine_range{.*} //p' metrics)" "$(seq 32 47)"
}

resyncs()
{
	snowflake
	date -s @$(($(date +%s) + 200000))
	ends 1 'snowflake resync' snowflake status --check
	snowflake resync
	ends 0 'healthy' snowflake status --check
}

leads()
{
	snowflake
	date -s @$(($(date +%s) - 72000))
	ends 1 'by 20.0 h' snowflake status --check
}

leaves_grants_to_the_daemon()
{
	ends 2 'systemctl start snowflaked' snowflake status --check
	ends 1 'managed=1' snowflake grant --machine-id 7
	# A program cannot know whether the daemon runs.
	ends 1 "'snowflake status --check' on its host" snowflake gen

	mkdir -p /run/snowflaked
	printf 'a "full" \033disk\n' >/run/snowflaked/warning
	snowflake status --json >report
	rm /run/snowflaked/warning
	same "$(jq -r '.machine_id, .grant_left_ms, .warning' report)" $'null\n0\na "full" \\x1bdisk'
}

cd "$(mktemp -d)" || exit
check 'without the module, it says how to load it' no_module
check 'gen prints rising ids in every format' with machine_id=7 generates
check 'gen prints rising UUIDs, ULIDs and ObjectIds' with machine_id=7 generates_wide
check 'gen gives the layout that is stated, or none' with machine_id=7 generates_stated
check 'status sees a host that has another layout' with machine_id=7 checks_stated
check 'a layout too wide for an ObjectId is refused' with \
	"machine_id=7 epoch_ms=$(date +%s)000 tick_ms=1000 time_bits=8 machine_bits=43" \
	ends 1 '55 machine and sequence bits do not fit' snowflake gen --format objectid
check 'so is a time too late for one' with \
	'machine_id=7 epoch_ms=4000000000000 not_before_ms=4294967296000 max_step_s=0' outlives_objectid
check 'gen ends quietly on a closed pipe, loudly on a full disk' with machine_id=7 outputs_end
check "decode and bounds use the module's layout" with 'machine_id=40000 layout=sonyflake' uses_its_layout
check 'machine_low puts the machine below the sequence' with \
	'machine_id=2583 epoch_ms=1577836800000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low' \
	machine_is_low
check 'or above it' with 'machine_id=2583 layout=sonyflake machine_low=0' machine_is_high
check 'worker_bits splits the machine id' with 'machine_id=5:20 worker_bits=7' machine_is_split
check "an override keeps a preset's field names" with \
	'machine_id=7 layout=discord epoch_ms=1577836800000' keeps_field_names
check 'doubtful parameters get a warning, and bad ones a refusal' doubtful_parameters
check 'status reports in each style' with machine_id=7 reports
check "backfill refuses this host's machine id" with machine_id=7 backfills
check 'grant changes the machine id, for root only' with machine_id=7 grants
check 'each command knows a range of machine ids' with 'machine_id=48 machine_count=16' has_a_range
check 'resync ends a holdover' with machine_id=7 resyncs
check 'status gives the size of a lead' with machine_id=7 leads
check 'a managed module is left to the daemon' with managed=1 leaves_grants_to_the_daemon
finish
