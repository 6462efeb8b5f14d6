#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Follows docs/using/migrating.md, by running its own blocks of SQL and shell, from each of
# three real libraries to the real module.

. "$(dirname "$0")/../../rig/scenario.sh"
disposable || skip_all 'it loads the module and steps the clock'
. "$TOP/selftests/snowflaked/server.sh"

export TZ=UTC ETCD_UNSAFE_NO_FSYNC=true

# block HEADING: the first block of code under the heading that has these words.
block()
{
	awk -v words="$1" '/^#/ { here = index($0, words) }
		here && /^```/ { if (inside) exit; inside = 1; next }
		inside { print; found = 1 } END { exit !found }' "$TOP/docs/using/migrating.md"
}

follow()
{
	local commands

	commands=$(block "$1")
	eval "$commands"
}

sudo()
{
	"$@"
}

# The guest has no systemd.
systemctl()
{
	same "$*" 'start snowflaked'
	launch daemon snowflaked
}

peer()
{
	if [[ $library == hutool ]]; then
		java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$PEERS:$PEERS/hutool.jar" Peer "$@"
	else
		"$PEERS/peer" "$library" "$@"
	fi
}

sql()
{
	sqlite3 -csv orders.db "$@"
}

# store FILE: rows of id and Unix ms. A repeated id fails.
store()
{
	sql -bail 'CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, created_at TEXT)' \
		'CREATE TEMP TABLE made (id, ms)' ".import $1 made" \
		"INSERT INTO orders SELECT id, datetime(ms / 1000, 'unixepoch') FROM made"
}

step_clock()
{
	date -s "@$(($(date +%s) + $1))" >/dev/null
}

# write MACHINE SECONDS: an old writer whose clock is that far from the present.
write()
{
	step_clock "$2"
	peer make "$1" 300 >written
	step_clock $((-$2))
	store written
}

# prepare LEAD OURS: steps 1 to 4. One old writer's clock is LEAD seconds fast, and before
# the writers were pinned, one had the machine id that will be ours.
prepare()
{
	local expression query epoch_ms=1288834974657 tick_ms=1

	# shellcheck disable=SC2034 # the page uses them
	case $library in
	sonyflake) epoch_ms=1577836800000 tick_ms=10 ;;
	bwmarrin-2021) epoch_ms=1609459200000 ;;
	esac

	unload
	write "$2" $((-60 * 86400))
	write "$first" $((-30 * 86400))
	write "$second" "$1"

	sql -header "$(block 'Take a few rows')" >rows.csv
	sed -n "1,2s/\$/,$second/p" written >>rows.csv
	follow 'Match the layout' 2>said || { cat rows.csv said; return 1; }
	# shellcheck disable=SC2154 # the page sets it
	same "${layout% not_before_ms=*}" "$wanted"

	expression=$(sed -n 's/.*the machine id of an id is //p' said)
	query=$(block 'Set machine ids apart' |
		sed "s/(id >> 12) & 1023/${expression/&/\\&}/; s/2026-12-01/$(date -d '-40 days' +%F)/")
	same "$(sql "$query" | xargs)" "$used"
}

# Steps 6 and 7. The old library must read our machine id as the argument.
run_beside()
{
	local machine=$1 highest writer

	highest=$(sql 'SELECT max(id) FROM orders')
	follow 'Check both ways' >shown
	same "$(tail -n 1 shown | awk '{ print $3 }')" "${used#* }"
	# shellcheck disable=SC2154 # the page sets it
	((id > highest))

	peer make "$first" 20000 >theirs &
	writer=$!
	for _ in {1..10}; do
		snowflake gen --layout "$layout" -n 2000
		sleep 0.2
	done >ours
	wait $writer
	echo "$id" >>ours
	store theirs
	sed 's/$/,0/' ours >both
	store both

	peer read <ours >decoded
	snowflake decode --layout "$layout" --json <ours | sed "s/.*\"unix_ms\":\([0-9]*\).*/\1 $machine/" | cmp - decoded
}

# migrates LIBRARY MACHINE MACHINE 'BOTH AS NUMBERS' OURS PARAMETERS
migrates()
{
	local library=$1 first=$2 second=$3 used=$4 wanted=$6

	prepare 0 "$5"
	follow 'With a machine id for each host'
	run_beside "$5"
	snowflake status --check --layout "$layout"
}

migrates_to_a_shared_host()
{
	local library=bwmarrin-2021 first=7 second=300 used='7 300' age
	local wanted='epoch_ms=1609459200000 tick_ms=1 time_bits=41 machine_bits=10 sequence_bits=12 machine_low=0 worker_bits=0'

	prepare 8 512
	rm -f /etc/modprobe.d/snowflake.conf
	modprobe snowflake machine_id=512 layout=twitter
	follow 'has the module already'
	run_beside 512
	age=$(($(date +%s) - $(tail -n 1 decoded | cut -d ' ' -f 1) / 1000))
	((age >= -1 && age < 600))
}

migrates_to_a_pool()
{
	local library=bwmarrin first=7 second=300 used='7 300' wanted=layout=twitter etcd

	prepare 600 512
	etcd_start 1
	# shellcheck disable=SC2034 # the page uses it
	etcd=$ETCD
	follow 'With a pool in etcd'
	# Far sooner than not_before_ms is reached.
	soon snowflake
	same "$(</sys/class/misc/snowflake/state)" ahead
	run_beside "$(</sys/class/misc/snowflake/machine_id)"
	(($(</sys/class/misc/snowflake/machine_id) >= 528))
}

scenario 'from bwmarrin/snowflake' migrates bwmarrin 7 300 '7 300' 512 layout=twitter
scenario 'from Sonyflake with its own epoch' migrates sonyflake 11 2583 '11 2583' 512 \
	'epoch_ms=1577836800000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1 worker_bits=0'
scenario 'from Hutool' migrates hutool 1:2 3:17 '34 113' 16:0 layout=twitter
scenario 'with its own epoch, to a host that is loaded as twitter' migrates_to_a_shared_host
scenario 'to a pool in etcd, with not_before_ms 600 s ahead' migrates_to_a_pool
finish
