# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# One long-lived psql for all checks of a script. It is a pooled connection to test
# with, and in a guest it is far cheaper than a process for each statement.

. "$(dirname "${BASH_SOURCE[0]}")/server.sh"
. "$RIG/tap.sh"

# Also makes the roles that the checks use.
open_session()
{
	mkfifo "$WORK"/{to,from}
	psql -qAtX -v VERBOSITY=verbose <"$WORK/to" >"$WORK/from" 2>&1 &
	exec {to}>"$WORK/to" {from}<"$WORK/from"
	rm "$WORK"/{to,from}
	sql 'CREATE ROLE owner LOGIN; CREATE ROLE app LOGIN; CREATE ROLE other LOGIN'
}

send()
{
	printf '%s\n;\n\\echo (answered)\n' "$1" >&"$to"
}

# Prints the answer to what was sent, and fails if that has an error.
receive()
{
	local line status=0

	while [[ ! -e $WORK/lost ]] && IFS= read -r -t "${PATIENCE:-300}" -u "$from" line; do
		[[ $line != "(answered)" ]] || return $status
		[[ $line != *ERROR:* && $line != *error:* ]] || { status=1; echo "$line" >&2; }
		printf '%s\n' "$line"
	done
	touch "$WORK/lost"
	echo 'the session has ended or hangs' >&2
	return 1
}

sql()
{
	send "$1"
	receive
}

# is SQL RESULT
is()
{
	local answer

	answer=$(sql "$1")
	same "$answer" "$2"
}

# answers SQL: for "eventually".
answers()
{
	[[ $(sql "$1") == t ]]
}

# refused SQL SQLSTATE [PART...]
refused()
{
	local answer part

	answer=$(sql "$1") || true
	contains "$answer" "ERROR:  $2: "
	for part in "${@:3}"; do
		contains "$answer" "$part"
	done
}

# use DATABASE: a new connection, as the superuser.
use()
{
	sql "\\connect $1 postgres"
}

# fresh DATABASE: a new one that belongs to the role "owner", and a connection to it.
fresh()
{
	use postgres
	sql "CREATE DATABASE $1 OWNER owner"
	use "$1"
}

# manual HEADING: the first block of SQL under that heading of the manual.
manual()
{
	awk -v heading="$1" '
		/^#/ && substr($0, index($0, " ") + 1) == heading { found = 1 }
		inside && /^```/ { exit }
		inside
		found && /^```sql/ { inside = 1 }
		END { if (!inside) print "the manual has no such recipe" }' "$TOP/docs/using/postgresql.md"
}

# script DATABASE [OPTION...]: runs snowflake.sql as the manual says.
script()
{
	psql -qX "$@" -f "$SCRIPT" 2>&1
}

# script_refuses PART DATABASE [OPTION...]
script_refuses()
{
	local answer status=0

	answer=$(script "${@:2}") || status=$?
	contains "$answer" "$1"
	same $status 3
}

# script_again DATABASE LAYOUT [OPTION...]: the manual's way to another layout.
script_again()
{
	sql "$(manual 'Starting again' | grep -v EXTENSION)"
	script "$1" -v layout="$2" "${@:3}"
}

# extension_again LAYOUT
extension_again()
{
	sql "DROP EXTENSION IF EXISTS devsnowflake; CREATE EXTENSION devsnowflake; SELECT snowflake_set_layout('$1')"
}

# With the layout discord. The catalog shows none of these as a user of our functions.
keeps_layout()
{
	local user

	for user in '' \
		"CREATE FUNCTION new_id() RETURNS bigint LANGUAGE sql AS 'SELECT snowflake_next()';
		 CREATE TABLE t (id bigint DEFAULT new_id())" \
		"CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id := snowflake_next(); RETURN NEW; END';
		 CREATE TABLE t (id bigint); CREATE TRIGGER fill BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION fill()" \
		"CREATE FUNCTION snowflake_time(text) RETURNS timestamptz IMMUTABLE LANGUAGE sql AS 'SELECT public.snowflake_time(\$1::bigint)';
		 CREATE TABLE t (id text); CREATE INDEX ON t (snowflake_time(id))"; do
		refused "BEGIN; $user; SELECT snowflake_set_layout('tsid'); ROLLBACK" 2BP01 'cannot change' HINT
	done
	refused 'SELECT snowflake_set_layout()' 22023 'no snowflake layout was named'
	is "SELECT snowflake_set_layout('discord') = snowflake_layout(), snowflake_time(0)::date" 't|2015-01-01'
}

# cases KINDS: those lines of the table that every reader of a layout is held to.
cases()
{
	grep -E "^($1)"$'\t' "$TOP/selftests/lib/layouts.tsv" | tr '\t' '|'
}

# reads_layouts BEFORE AFTER: the SQL around a text that spells it out, without worker_bits.
reads_layouts()
{
	local kind text result count=0

	while IFS='|' read -r kind text result; do
		if [[ $kind == bad ]]; then
			refused "SELECT snowflake_set_layout('$text')" 22023 'invalid snowflake layout' "$result" HINT
		else
			[[ $result != layout=* ]] || result=$(sql "BEGIN; SELECT $1'${result#*=}'$2; ROLLBACK")
			is "BEGIN; SELECT $1'$text'$2; ROLLBACK" "${result% worker_bits=*}"
		fi
		count=$((count + 1))
	done < <(cases 'text|bad')
	((count > 40))
}

# With the layout discord. The id is the example in Discord's reference.
decodes()
{
	local id=175928847299117063

	is "SELECT snowflake_time($id), snowflake_machine($id), snowflake_sequence($id)" \
		'2016-04-30 11:18:25.796+00|32|7'
	is "SELECT snowflake_compose('2016-04-30 11:18:25.796999 UTC', 32, 7)" $id
	refused "SELECT snowflake_compose('2014-12-31 23:59:59.9999 UTC', 0, 0)" 22008 'before the epoch' HINT
	refused "SELECT snowflake_compose('infinity', 0, 0)" 22008 'after the end'
	refused 'SELECT snowflake_compose(now(), 1024, 0)' 22003 machine
	refused 'SELECT snowflake_compose(now(), 0, 4096)' 22003 sequence
}
