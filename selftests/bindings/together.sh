#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# One host, loaded as twitter, serves three layouts at once: to the library through the command,
# the four packages and PostgreSQL.

. "$(dirname "$0")/probes.sh"
. "$TOP/selftests/postgresql/server.sh"
HERE=$TOP/selftests/bindings
enter_guest

COUNT=2000
declare -A text=([discord]=discord [tsid]=layout=tsid [custom]=epoch_ms=1700000000000)
# As each layout's own documents give it, so that a mistake common to our decoders shows.
declare -A epoch=([discord]=1420070400000 [tsid]=1577836800000 [custom]=1700000000000)
CLIENTS=(command "${LANGUAGES[@]}" postgresql)

# draw CLIENT LAYOUT: prints a line once it has started, and its ids once the gate is open.
draw()
{
	case $1 in
	command)
		echo started
		flock -s gate snowflake gen --layout "${text[$2]}" -n $COUNT ;;
	postgresql)
		psql -XAt -d "$2" -c "SELECT 'started'" -c '\! flock -s gate true' \
			-c "SELECT snowflake_next() FROM generate_series(1, $COUNT)" ;;
	*)	{ echo "state ${text[$2]}"; flock -s gate echo "threads $((COUNT / 400))"; } |
			probe "$1" ;;
	esac
}

# decode CLIENT LAYOUT: the Unix time, in milliseconds, of each id on standard input.
decode()
{
	case $1 in
	command)
		snowflake decode --json --layout "${text[$2]}" | sed -E 's/.*"unix_ms": ?([0-9]+).*/\1/' ;;
	postgresql)
		psql -XAtq -d "$2" -c 'CREATE TEMP TABLE t (id bigint)' -c '\copy t FROM pstdin' \
			-c 'SELECT (extract(epoch FROM snowflake_time(id)) * 1000)::bigint FROM t' ;;
	*)	sed "s/^/decode $(oracle parse "${text[$2]}") /" | probe "$1" | cut -d ' ' -f 1 ;;
	esac
}

all_at_once()
{
	local client layout job jobs=()

	exec 9>gate
	flock 9
	for layout in "${!text[@]}"; do
		createdb "$layout"
		psql -X -v ON_ERROR_STOP=1 -d "$layout" -c 'CREATE EXTENSION devsnowflake' \
			-c "SELECT snowflake_set_layout('${text[$layout]}')"
		for client in "${CLIENTS[@]}"; do
			draw "$client" "$layout" >"$layout.$client.out" 9>&- &
			jobs+=($!)
			eventually 200 test -s "$layout.$client.out"
		done
	done
	date +%s%3N >began
	flock -u 9
	for job in "${jobs[@]}"; do
		wait "$job"
	done
	date +%s%3N >ended
}

# is_present LAYOUT CLIENT
is_present()
{
	local id time began ended

	tail -n +2 "$1.$2.out" | tr ' ,' '\n' >"$1.$2.ids"
	same "$(wc -l <"$1.$2.ids")" $COUNT
	began=$(<began)
	ended=$(<ended)
	decode "$2" "$1" <"$1.$2.ids" >"$1.$2.times"
	paste "$1.$2".{ids,times} | while read -r id time; do
		same "$time" $(((id >> 22) + epoch[$1]))
		((began - 1000 < time && time < ended + 1000))
	done
}

is_distinct()
{
	same "$(sort -u "$1".*.ids | wc -l)" $((${#CLIENTS[@]} * COUNT))
}

cd "$WORK"
start main
same "$(</sys/class/misc/snowflake/layout)" twitter
check 'all draw at once' all_at_once
for layout in "${!text[@]}"; do
	for client in "${CLIENTS[@]}"; do
		check "$layout, $client: each id decodes to the present" is_present "$layout" "$client"
	done
	check "$layout: no id is repeated" is_distinct "$layout"
done
finish
