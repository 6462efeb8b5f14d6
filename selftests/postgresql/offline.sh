#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# PostgreSQL on a host without the module: the extension's layouts, decoding and dumps, and
# the checks of the two files at the end.

# shellcheck source=selftests/postgresql/session.sh
. "$(dirname "$0")/session.sh"
[[ ! -e /dev/snowflake ]] || KERNEL=native exec "$RIG/boot.sh" "${0@Q}"

DISCORD='epoch_ms=1420070400000 tick_ms=1 time_bits=42 machine_bits=10 sequence_bits=12 machine_low=0'

no_layout()
{
	fresh ids
	is 'SET ROLE owner; CREATE EXTENSION devsnowflake; SELECT snowflake_layout() IS NULL' t
	refused 'SELECT snowflake_time(1)' 55000 'no snowflake layout' 'HINT:  Take the loaded'
	refused 'SELECT snowflake_set_layout()' 58P01
	refused "SET ROLE app; SELECT snowflake_set_layout('discord')" 42501
	is "SET ROLE owner; SELECT snowflake_set_layout(E' Discord\\r\\n'); RESET ROLE" "$DISCORD"
	refused 'SELECT snowflake_next()' 58P01
}

layout_texts()
{
	reads_layouts
	contains "$(sql "BEGIN; SELECT snowflake_set_layout('epoch_ms=1767225600'); ROLLBACK")" \
		'looks like seconds'
	is 'SELECT snowflake_layout()' "$DISCORD"
}

decoding()
{
	decodes
	refused "BEGIN; SELECT snowflake_set_layout('tick_ms=60000 time_bits=62 machine_bits=0 sequence_bits=1');
		 SELECT snowflake_time(9223372036854775807); ROLLBACK" 22008
}

immutable()
{
	local change="SELECT snowflake_set_layout('twitter')"

	sql 'PREPARE epoch AS SELECT snowflake_time(0)::date'
	is 'EXECUTE epoch' 2015-01-01
	psql -qXc "$change" ids
	is 'EXECUTE epoch' 2010-11-04
	sql "SELECT snowflake_set_layout('discord');
	     CREATE TABLE t (id bigint); CREATE INDEX by_time ON t (snowflake_time(id)); INSERT INTO t VALUES (1)"

	refused "$change" 2BP01 'used by index public.by_time' HINT
	refused "CREATE OR REPLACE FUNCTION snowflake_layout() RETURNS text LANGUAGE sql AS \$\$SELECT 'js53'\$\$" 2BP01
	refused "CREATE FUNCTION snowflake_layout() RETURNS text LANGUAGE sql AS 'SELECT NULL::text'" 2BP01
	refused "CREATE OR REPLACE FUNCTION snowflake_layout(OUT x text) LANGUAGE sql AS 'SELECT NULL::text'" 2BP01
	refused "CREATE OR REPLACE FUNCTION snowflake_layout() RETURNS text RETURN 'js53'" 42P13
	is "SELECT snowflake_set_layout('discord')" "$DISCORD"
	is "SET TimeZone = 'Asia/Tokyo'; SELECT snowflake_min_id('2015-01-01 00:00:00.001 UTC'); RESET TimeZone" 4194304
}

# Each way in which the owner can take the record away, or put another in its place.
record_removed()
{
	local way change="SELECT snowflake_set_layout('twitter')"
	local make="RETURNS text LANGUAGE sql AS \$\$SELECT 'twitter'\$\$"

	sql 'SET ROLE owner; CREATE SCHEMA aside; CREATE EXTENSION tcn'
	for way in 'DROP FUNCTION snowflake_layout()' 'DROP ROUTINE snowflake_layout()' \
		   'ALTER FUNCTION snowflake_layout() RENAME TO gone' \
		   'ALTER FUNCTION snowflake_layout() SET SCHEMA aside' \
		   'ALTER FUNCTION snowflake_layout() DEPENDS ON EXTENSION tcn; DROP EXTENSION tcn' \
		   "CREATE FUNCTION f() $make; DROP FUNCTION snowflake_layout();
		    ALTER FUNCTION f() RENAME TO snowflake_layout"; do
		sql "$way"
		refused "$change" 2BP01 'from "discord"'
		refused "CREATE FUNCTION snowflake_layout() $make" 2BP01
		refused 'SELECT snowflake_time(1)' 55000 "HINT:  Put it back with SELECT snowflake_set_layout('discord')"
		is "SELECT snowflake_set_layout('discord'); SELECT snowflake_time(1)::date" "$DISCORD"$'\n2015-01-01'
	done
	refused "COMMENT ON FUNCTION snowflake_guard_layout() IS NULL; RESET ROLE" 42501
	# pg_upgrade carries the seal over.
	contains "$(pg_dump --binary-upgrade -s ids)" "snowflake_guard_layout() IS 'SELECT ''$DISCORD'''"
}

# Indexes that the catalog, or this transaction's snapshot, does not show as users.
hidden_users()
{
	local change="SELECT snowflake_set_layout('twitter')" index='CREATE INDEX i ON t (snowflake_time(id))'
	local replace="CREATE FUNCTION snowflake_layout() RETURNS text LANGUAGE sql AS 'SELECT NULL::text'"

	fresh hidden
	sql "SET ROLE owner; CREATE EXTENSION devsnowflake; SELECT snowflake_set_layout('discord');
	     CREATE TABLE t AS SELECT 1::bigint AS id;
	     CREATE FUNCTION made(bigint) RETURNS timestamptz IMMUTABLE LANGUAGE sql AS 'SELECT snowflake_time(\$1)'"
	refused "$change; DROP FUNCTION made" 2BP01 'function public.made'
	sql "CREATE FUNCTION helper(bigint) RETURNS timestamptz LANGUAGE sql AS 'SELECT public.snowflake_time(\$1)';
	     CREATE FUNCTION snowflake_day(bigint) RETURNS timestamptz IMMUTABLE LANGUAGE sql AS 'SELECT public.helper(\$1)'"
	refused "BEGIN; CREATE INDEX ON t (snowflake_day(id)); $change; ROLLBACK" 2BP01 'function public.helper'
	sql "CREATE OR REPLACE FUNCTION snowflake_day(bigint) RETURNS timestamptz IMMUTABLE LANGUAGE sql
	     AS 'SELECT snowflake_time(\$1)'; DROP FUNCTION helper"
	refused "$change; DROP FUNCTION snowflake_day" 2BP01 'function public.snowflake_day'
	refused "BEGIN; $index; ALTER EXTENSION devsnowflake ADD TABLE t; $replace; ROLLBACK" 2BP01 'table public.t'

	sql 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1'
	psql -qXc "$index" hidden
	refused "$change; ROLLBACK; DROP INDEX i" 2BP01 'index public.i'

	sql "BEGIN; $index"
	contains "$(fails psql -qXc "SET lock_timeout = 100; $change" hidden 2>&1)" 'lock timeout'
	sql ROLLBACK
	use ids
}

dropping()
{
	is "SET client_min_messages = warning; DROP EXTENSION devsnowflake CASCADE;
	    SELECT count(*) FROM pg_proc WHERE proname LIKE 'snowflake%'" 0
}

days()
{
	local low high

	fresh recipes
	sql "CREATE EXTENSION devsnowflake; SELECT snowflake_set_layout('twitter');
	     CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_next())"
	{ read -r low; read -r high; } < <(snowflake bounds --layout twitter 2026-12-20 2026-12-25)
	is "SET TimeZone = 'America/Denver'; INSERT INTO orders VALUES ($low - 1), ($high + 1);
	    $(manual 'Rows of some days')" 0
	is "INSERT INTO orders VALUES ($low), ($high); $(manual 'Rows of some days')" 2
}

prunes()
{
	same "$(sql "EXPLAIN $(manual 'Rows of some days' | sed s/orders/events/)" |
		grep -o ' on events_[a-z0-9_]* ' | grep -v pkey)" ' on events_2026_12 '
}

partitions()
{
	sql "$(manual 'Partitioning by id')"
	is "INSERT INTO events VALUES (snowflake_max_id('2026-11-30 23:59:59.999 UTC')),
		(snowflake_min_id('2026-12-01 UTC')), (snowflake_min_id('2027-01-01 UTC'))
	    RETURNING tableoid::regclass" $'events_2026_11\nevents_2026_12\nevents_other'
	prunes
}

# The function is dumped before the layout, and pulls its table ahead of it too.
make_dump()
{
	fresh source
	sql "CREATE SCHEMA \"Odd Name\"; CREATE EXTENSION devsnowflake SCHEMA \"Odd Name\";
	     CREATE SCHEMA \"A\"; SET search_path = \"A\", \"Odd Name\";
	     SELECT snowflake_set_layout('discord');
	     CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_next() CHECK (snowflake_machine(id) = 32),
			     made timestamptz GENERATED ALWAYS AS (snowflake_time(id)) STORED);
	     CREATE FUNCTION a() RETURNS SETOF t LANGUAGE sql AS 'TABLE \"A\".t';
	     INSERT INTO t VALUES (175928847299117063);
	     GRANT EXECUTE ON FUNCTION snowflake_next(bigint) TO app"
	pg_dump -Fc -f "$WORK/dump" source
}

# restores DATABASE OPTION...
restores()
{
	pg_restore --exit-on-error -d "$@" "$WORK/dump"
	is 'SELECT "Odd Name".snowflake_layout()' "$DISCORD"
	[[ $* == *--schema-only* ]] || is 'SELECT made FROM "A".t' '2016-04-30 11:18:25.796+00'
}

dumps()
{
	make_dump
	fresh copy
	restores copy -j 2
	is "SELECT has_function_privilege(r, '\"Odd Name\".snowflake_next(bigint)', 'EXECUTE')
	      FROM unnest('{app,other}'::name[]) r" $'t\nf'
	restores copy --clean --single-transaction
	restores copy --clean --schema-only --no-comments
	fresh owned
	restores owned -U owner --no-owner --no-privileges
}

dump_over_layout()
{
	local prepare="CREATE SCHEMA \"Odd Name\"; CREATE EXTENSION devsnowflake SCHEMA \"Odd Name\";
		       SELECT \"Odd Name\".snowflake_set_layout('js53'); CREATE TABLE kept AS SELECT 1"

	pg_restore -l "$WORK/dump" | grep -v 'SCHEMA - Odd' >"$WORK/list"
	fresh prepared
	sql "$prepare"
	contains "$(fails pg_restore -1 -L "$WORK/list" -d prepared "$WORK/dump" 2>&1)" \
		'There are rows in table public.kept'
	sql 'TRUNCATE kept'
	restores prepared -L "$WORK/list"
}

config=${PG_CONFIG:-pg_config}
make_work
install_server "$config"
make_cluster main
start main
open_session
make_roles
check 'without the module there is no layout until the owner names one' no_layout
check "a layout's text is read as everywhere else, and a bad one changes nothing" layout_texts
check 'ids are taken apart and put together' decoding
check 'the layout cannot change under an index' immutable
check 'nor can it by removing or exchanging its record' record_removed
check 'nor under a wrapper, or an index that another session builds' hidden_users
check 'dropping the extension leaves nothing' dropping
check 'the recipe for days has the bounds of the command' days
check 'the recipe for partitions routes and prunes' partitions
check 'dumps keep the layout, however they are restored' dumps
check "a dump replaces another layout only where there are no rows" dump_over_layout
# shellcheck source=selftests/postgresql/script.sh
. "$HERE/script.sh"
# shellcheck source=selftests/postgresql/stand_in.sh
. "$HERE/stand_in.sh"
finish
