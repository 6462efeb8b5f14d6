#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# PostgreSQL on a host without the module: the extension's layouts, decoding and dumps, and
# the checks of the two files at the end.

. "$(dirname "$0")/session.sh"
[[ ! -e /dev/snowflake ]] || KERNEL=native exec "$RIG/boot.sh" "${0@Q}"

DISCORD='epoch_ms=1420070400000 tick_ms=1 time_bits=42 machine_bits=10 sequence_bits=12 machine_low=0'

no_layout()
{
	fresh ids
	is 'SET ROLE owner; CREATE EXTENSION devsnowflake; SELECT snowflake_layout() IS NULL' t
	refused 'SELECT snowflake_time(1)' 55000 'no snowflake layout'
	refused "SET ROLE app; SELECT snowflake_set_layout('discord'); RESET ROLE" 42501
}

layout_texts()
{
	reads_layouts 'snowflake_set_layout(' ')'
	contains "$(sql "BEGIN; SELECT snowflake_set_layout('epoch_ms=1767225600'); ROLLBACK")" \
		'looks like seconds'
	refused "BEGIN; SELECT snowflake_set_layout('tick_ms=60000 time_bits=62 machine_bits=0 sequence_bits=1');
		 SELECT snowflake_time(9223372036854775807); ROLLBACK" 22008
	is "BEGIN; SELECT snowflake_set_layout('twitter') <> ''; PREPARE epoch AS SELECT snowflake_time(0)::date;
	    EXECUTE epoch; ROLLBACK" $'t\n2010-11-04'
	refused 'EXECUTE epoch' 55000 'no snowflake layout'
}

two_at_once()
{
	local second

	is "SET ROLE owner; BEGIN; SELECT snowflake_set_layout(E' Discord\\r\\n')" "$DISCORD"
	fails psql -qXc "SELECT snowflake_set_layout('twitter')" ids 2>"$WORK/second" &
	second=$!
	eventually 60 answers 'SELECT count(*) > 0 FROM pg_locks WHERE NOT granted'
	sql 'COMMIT; RESET ROLE'
	wait $second
	contains "$(<"$WORK/second")" 'cannot change'
}

immutable()
{
	keeps_layout
	refused "CREATE OR REPLACE FUNCTION snowflake_layout() RETURNS text LANGUAGE sql AS \$\$SELECT 'js53'\$\$" 2BP01
	refused "CREATE FUNCTION snowflake_layout() RETURNS text LANGUAGE sql AS 'SELECT NULL::text'" 2BP01
	refused "CREATE OR REPLACE FUNCTION snowflake_layout(OUT x text) LANGUAGE sql AS 'SELECT NULL::text'" 2BP01
	refused "CREATE OR REPLACE FUNCTION snowflake_layout() RETURNS text RETURN 'js53'" 42P13
	is "SET TimeZone = 'Asia/Tokyo'; SELECT snowflake_min_id('2015-01-01 00:00:00.001 UTC'); RESET TimeZone" 4194304
}

# Each way in which the owner can take snowflake_layout() away, or put another in its place.
function_removed()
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
	# pg_upgrade carries the copy over.
	contains "$(pg_dump --binary-upgrade -s ids)" "snowflake_guard_layout() IS 'SELECT ''$DISCORD'''"
}

starting_again()
{
	sql 'SET ROLE owner; CREATE TABLE t (id bigint DEFAULT snowflake_next())'
	refused "$(manual 'Starting again' | grep EXTENSION)" 2BP01 'column id of table t'
	is "DROP TABLE t; $(manual 'Starting again' | grep EXTENSION)
	    SELECT count(*) FROM pg_proc WHERE proname LIKE 'snowflake%'" 0
	extension_again tsid
	is 'SELECT snowflake_time(0)::date' 2020-01-01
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
		       SELECT \"Odd Name\".snowflake_set_layout('js53')"

	pg_restore -l "$WORK/dump" | grep -v 'SCHEMA - Odd' >"$WORK/list"
	fresh prepared
	sql "$prepare"
	contains "$(fails pg_restore -1 -L "$WORK/list" -d prepared "$WORK/dump" 2>&1)" 'cannot change'
	sql "DROP SCHEMA \"Odd Name\" CASCADE; ${prepare/js53/discord}"
	restores prepared -L "$WORK/list"
}

# The subscriber computes the generated column, and the slot is made first since one server plays both.
replication()
{
	use source
	sql "CREATE PUBLICATION ids FOR ALL TABLES; SELECT pg_create_logical_replication_slot('ids', 'pgoutput')"
	fresh subscriber
	restores subscriber --schema-only --no-publications
	sql "CREATE SUBSCRIPTION ids CONNECTION 'host=$WORK dbname=source user=postgres' PUBLICATION ids WITH (create_slot = false)"
	eventually 120 answers "SELECT made = '2016-04-30 11:18:25.796 UTC' FROM \"A\".t"
	sql 'ALTER SUBSCRIPTION ids DISABLE'
}

config=${PG_CONFIG:-pg_config}
make_work
install_server "$config"
make_cluster main
start main '-c wal_level=logical'
open_session
check 'a new database has no layout, and only the owner may state one' no_layout
check "a layout's text is read as everywhere else, and a bad one changes nothing" layout_texts
check 'of two sessions that state a layout at once, the second is refused' two_at_once
check 'ids are taken apart and put together' decodes
check 'the layout never changes, whatever uses it' immutable
check 'nor does it by removing or exchanging its function' function_removed
check 'dropping the extension leaves nothing, and is the way to start again' starting_again
check 'the recipe for days has the bounds of the command' days
check 'the recipe for partitions routes and prunes' partitions
check 'dumps keep the layout, however they are restored' dumps
check 'a dump restores over the same layout, and over no other' dump_over_layout
check 'a logical subscriber decodes as its publisher does' replication
. "$HERE/script.sh"
. "$HERE/stand_in.sh"
finish
