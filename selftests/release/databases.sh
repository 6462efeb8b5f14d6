#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The releases' databases, with today's extension, script and module. The files in databases/
# are frozen: they are what pg_dump 15 gave for the layout sonyflake, less its comments and
# settings. The host has another epoch, so a database that lost its layout gives other times.

. "$(dirname "$0")/../postgresql/session.sh"
PARAMETERS='machine_id=7 layout=sonyflake2' enter_guest
FROZEN=$TOP/selftests/release/databases
SONYFLAKE='epoch_ms=1409529600000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1'

# restore DATABASE FILE...
restore()
{
	fresh "$1"
	(cd "$FROZEN" && cat "${@:2}" table.sql) | psql -qX -v ON_ERROR_STOP=1 "$1"
}

unchanged()
{
	local made="'2026-09-21 14:13:20 UTC'"

	is 'SELECT snowflake_layout()' "$SONYFLAKE"
	is "SET enable_seqscan = off; SELECT id, made = $made FROM t WHERE snowflake_time(id) = $made
	       AND id BETWEEN snowflake_min_id($made) AND snowflake_max_id($made)" '638323408240836615|t'
	is 'INSERT INTO t DEFAULT VALUES RETURNING snowflake_machine(id), abs(extract(epoch FROM now() - made)) < 300' '7|t'
	refused "SELECT snowflake_set_layout('sonyflake2')" 2BP01
}

extension_dump()
{
	restore extension extension.sql
	unchanged
}

# A database that stays in place has these functions, and calls today's library by their symbols.
# That of 0.2.0 differs only in having no comment on the guard. A layout that was taken from the
# host was stored just as a stated one.
extension_in_place()
{
	same "$(grep -vxF "$(sql 'SELECT oid::regprocedure, prosrc FROM pg_proc WHERE probin IS NOT NULL')" "$FROZEN/symbols.txt")" ''
	sql 'COMMENT ON FUNCTION snowflake_guard_layout() IS NULL; ALTER FUNCTION snowflake_layout() OWNER TO owner'
	use extension
	unchanged
	refused "SET ROLE owner; BEGIN; DROP FUNCTION snowflake_layout();
		 SELECT snowflake_set_layout('twitter'); ROLLBACK" 42501 'only a superuser may put it back'
	# The step that the changelog gives.
	sql 'RESET ROLE; SELECT snowflake_set_layout(snowflake_layout()); DROP FUNCTION snowflake_layout()'
	refused 'SELECT snowflake_time(1)' 55000 "snowflake_set_layout('sonyflake')"
}

# script_dump RELEASE
script_dump()
{
	local database=script_${1//./}

	restore "$database" script.sql "script-$1.sql"
	is 'SELECT snowflake_next() & 65535' 7
	refused 'CREATE EXTENSION devsnowflake' 42723 'Run this version of snowflake.sql first'
	script_refuses 'cannot change' "$database" -v layout=sonyflake2
	contains "$(script "$database")" 'PUBLIC may no longer call'
	refused 'SET ROLE app; SELECT snowflake_next(1); RESET ROLE' 42501
	unchanged
	sql 'CREATE EXTENSION devsnowflake'
	unchanged
}

start main
open_session
check "a dump of the extension's database restores" extension_dump
check 'that database also works in place' extension_in_place
for release in 0.1.0 0.2.0 0.3.0; do
	check "the database of the script of $release takes today's, and then the extension" script_dump $release
done
finish
