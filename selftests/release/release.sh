#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the releases stored and printed, and programs that follow their manuals, on today's
# product in the native guest. Never change a row of the two tables, or a file in programs/.
#
# To add a release, run its programs in that guest, as host web-1, from the date WRITTEN and with
# the options used below. Make a set of each store that they can leave, such as one that was
# restored: stop them, and add each file and key to stored.tsv. If a row with the same bytes is
# there, add the set's name to it. Do likewise with what its commands print, in printed.tsv.

. "$(dirname "$0")/../snowflaked/lib.sh"
. "$TOP/selftests/snowflaked/etcd-server.sh"
disposable || die 'this reloads the module and sets the clock, so it runs only in a guest'

HERE=$TOP/selftests/release
WRITTEN='2025-01-01 00:00:00Z'
STORE=()

# The names of a host's witness and floor files depend on the store's address.
find_ports()
{
	PORT=20000
}

# rows SET: the name and the contents of each of its files and keys.
rows()
{
	awk -F '\t' -v set="$1" 'index(" " $1 " ", " " set " ") { print $2 "\t" $3 }' "$HERE/stored.tsv"
}

# field SET NAME FIELD: of the file or key whose name matches.
field()
{
	printf %b "$(rows "$1" | grep "^[^[:space:]]*$2" | cut -f 2)" | sed -n "s/^$3 //p" | grep .
}

# unpack SET: onto a host whose module has just been loaded.
unpack()
{
	local name contents

	export XDG_STATE_HOME=/var/lib/user
	rm -rf /var/lib/{snowflake,user} /run/snowflaked
	while IFS=$'\t' read -r name contents; do
		case $name in
		/snowflake/*)	printf %b "$contents" | store_put "$name" ;;
		*)		printf %b "$contents" | install -D -m 600 /dev/stdin "$name" ;;
		esac
	done < <(rows "$1")
	hostname web-1
	load managed=1
}

# unpack_shared SET: a day later.
unpack_shared()
{
	date -s "$WRITTEN + 1 day"
	STORE=(--etcd "$ETCD")
	ctl del --prefix /snowflake/
	unpack "$1"
}

ticket()
{
	snowflake-ticket "$1" --step 10 --offset 3 "${STORE[@]}"
}

# Runs the daemon until the module gives an id, which is then in ID.
daemon_runs()
{
	launch daemon snowflaked --machine-id 7 "${STORE[@]}"
	ID=$(soon snowflake gen)
	halt daemon
}

# The clock is an hour before the mark, so that only the state file can put ids above it.
files()
{
	date -s "$WRITTEN - 1 hour"
	unpack "$1"
	daemon_runs
	(($(snowflake decode --json "$ID" | jq .unix_ms) >= $(field "$1" /state mark_ms)))
	same "$(ticket orders)" "$(field "$1" orders.ticket next)"
}

# A new host takes the first ticket, since a floor would hide a counter that was misread.
# The counter "stale" was not repaired after a restore.
keys()
{
	local next

	unpack_shared "$1"
	next=$(field "$1" tickets/orders next)
	same "$(XDG_STATE_HOME=$PWD/newcomer ticket orders)" "$next"
	daemon_runs
	fails grep 'gone back' daemon/log
	(($(stored 7 | sed -n 's/^start_ms //p') >= $(field "$1" machines/0*7 mark_ms)))
	same "$(ticket orders)" $((next + 10))
	[[ $1 != *restored* ]] || contains "$(fails ticket stale 2>&1)" 'run --repair'
}

other_layout()
{
	unpack_shared "$1"
	store_delete "$(machine_key 7)"
	load managed=1 layout=discord
	contains "$(fails timeout "$PATIENCE" snowflaked --machine-id 8 "${STORE[@]}" 2>&1)" epoch_ms=1288834974657
}

daemon_misses_record()
{
	store_delete "$(machine_key 7)"
	launch daemon snowflaked --machine-id 7 "${STORE[@]}"
	logged daemon 'gone back'
}

daemon_remembers()
{
	unpack_shared "$1"
	daemon_misses_record
}

# The file in /run counts only for the incarnation in its eighth word, so it is given this one.
daemon_remembers_in_run()
{
	unpack_shared "$1"
	cp /run/snowflaked/memory-1 .
	daemon_runs
	printf %b "$(stored 7 | sed -n 's/^holder //p' | fold -w 2 | tac | xargs printf '\\x%s')" |
		dd of=memory-1 bs=8 seek=7 conv=notrunc
	cp memory-1 /run/snowflaked
	rm /var/lib/snowflake/witness-*
	daemon_misses_record
}

# ticket_remembers SET OTHER: without its file OTHER-*, the host still misses the counter.
ticket_remembers()
{
	unpack_shared "$1"
	store_delete /snowflake/tickets/orders
	rm "$XDG_STATE_HOME/snowflake/$2"-*
	contains "$(fails ticket orders 2>&1)" 'run --repair'
}

prints_the_same()
{
	local command output

	unpack scramble
	while IFS=$'\t' read -r command output; do
		same "$(bash -c "$command")" "$output"
	done < <(grep -v '^#' "$HERE/printed.tsv")
}

# draws COMMAND...: it prints three rising ids, and then the machine id that it decoded.
draws()
{
	load machine_id=7
	"$@" >output
	head -n 3 output | sort -cnu
	same "$(head -n 3 output | snowflake decode --json | jq .machine | xargs) $(tail -n +4 output)" '7 7 7 7'
}

in_c()
{
	# shellcheck disable=SC2046 # as in the manual
	cc "$HERE/programs/ids.c" $(pkg-config --cflags --libs snowflake)
	draws ./a.out
}

in_scratch store_start
# The keys get new revisions, which must be above those that the hosts remember.
curl --silent --fail --noproxy '*' --data '{"key": "eA=="}' "$ETCD/v3/kv/put?[1-50]" >/dev/null

for set in $(grep -v '^#' "$HERE/stored.tsv" | cut -f 1 | xargs -n 1 | sort -u); do
	case $set in
	*-files)	scenario "$set: ids and tickets go on from the files" files "$set" ;;
	*-etcd*)	scenario "$set: ids and tickets go on from the keys" keys "$set" ;;
	esac
done
scenario 'a store keeps its layout' other_layout 0.1-etcd
for set in 0.2-etcd-restored 0.3-etcd; do
	scenario "$set: the daemon's witness shows a lost write" daemon_remembers $set
	scenario "$set: so does its file in /run" daemon_remembers_in_run $set
	scenario "$set: so does a user's witness" ticket_remembers $set floor
	scenario "$set: so does a counter's floor" ticket_remembers $set witness
done
scenario 'ids decode as they did, and keys give the same tokens' prints_the_same

packages=$BUILD/bindings/trial built=$BUILD/selftests/release
scenario 'a program in C' in_c
scenario 'in shell' draws "$HERE/programs/ids.sh"
scenario 'in Python' draws env PYTHONPATH="$packages/python" "${PYTHON:-python3}" "$HERE/programs/ids.py"
scenario 'in Node' draws env NODE_PATH="$packages/node/node_modules" node "$HERE/programs/ids.js"
scenario 'in Go' draws "$built/ids-go"
scenario 'in Java' draws java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$built:$built/*" Ids
finish
