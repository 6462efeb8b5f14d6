# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Part of offline.sh: the stand-ins of the extension and of snowflake.sql.

# Sonyflake has 256 ids in a tick, so four sessions run through many. With one shard, only
# the tick and the sequence keep their ids apart.
serves_sessions()
{
	sql 'CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_next(3), session int, n serial,
			     own bigint DEFAULT snowflake_next());
	     GRANT ALL ON t, t_n_seq TO app; GRANT EXECUTE ON FUNCTION snowflake_next(bigint) TO app'
	pgbench -n -U app -c 4 -t 5 -f - "$1" <<<'INSERT INTO t (session) SELECT :client_id FROM generate_series(1, 200)'
	is "SELECT count(*), bool_and(id & 65535 = 3), bool_and(id > before),
		   bool_and(abs(extract(epoch FROM now() - snowflake_time(id))) < 300)
	      FROM (SELECT id, lag(id) OVER (PARTITION BY session ORDER BY n) AS before FROM t) x" '4000|t|t|t'
	is 'SELECT count(DISTINCT (session, own & 65535)), count(DISTINCT own & 65535) > 1 FROM t' '4|t'
}

# first_of_ticks EXPRESSION RESULT: over the first id of each of 20 ticks.
first_of_ticks()
{
	is "SELECT $1 FROM (SELECT snowflake_next() AS id, pg_sleep(0.011) FROM generate_series(1, 20)) x" "$2"
}

script_stand_in()
{
	fresh laptop
	contains "$(script laptop -U owner -v layout=sonyflake -v stand_in=on)" 'stand-in for tests'
	first_of_ticks 'count(DISTINCT snowflake_sequence(id)) > 10' t
	script laptop -U owner -v stand_in=on -v stand_in_machine=0
	first_of_ticks 'max(snowflake_sequence(id)), max(snowflake_machine(id))' '0|0'
	script laptop -U owner -v stand_in=on
	serves_sessions laptop
	is "BEGIN; SELECT snowflake_next() > 0; SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'; COMMIT" $'t\n0'
}

# The counter of a layout with an earlier epoch is far ahead in one with a later.
script_follows_layout()
{
	fresh following
	script following -v layout=twitter -v stand_in=on
	sql 'SELECT snowflake_next()'
	script_again following tsid -v stand_in=on
	is "SELECT abs(extract(epoch FROM now() - snowflake_time(snowflake_next()))) < 300" t
	script_again following epoch_ms=9000000000000 -v stand_in=on
	refused 'SELECT snowflake_next()' 2200H 'outside the years'
}

extension_stand_in()
{
	fresh ci
	sql 'ALTER DATABASE ci SET devsnowflake.stand_in = on'
	use ci
	refused 'SET ROLE owner; CREATE EXTENSION devsnowflake; SELECT snowflake_next()' 55000 'no snowflake layout'
	extension_again time_bits=30
	refused 'SELECT snowflake_next()' 2200H 'outside the years'
	extension_again sonyflake
	sql 'RESET ROLE'
	first_of_ticks 'count(DISTINCT snowflake_sequence(id)) > 10' t
	grep -q 'LOG:  devsnowflake.stand_in is on' "$WORK/main.log"
	serves_sessions ci
	is 'BEGIN READ ONLY; SELECT snowflake_time(max(snowflake_next())) <= clock_timestamp() FROM t; COMMIT' t

	sql 'SET devsnowflake.stand_in_machine = 9; SELECT pg_sleep(0.011)'
	first_of_ticks 'max(snowflake_sequence(id)), min(snowflake_machine(id)), max(snowflake_machine(id))' '0|9|9'
	refused 'SET devsnowflake.stand_in_machine = 65536; SELECT snowflake_next()' 22003

	fresh production
	pg_dump ci | psql -qX -v ON_ERROR_STOP=1 production
	use production
	refused 'INSERT INTO t DEFAULT VALUES' 58P01 devsnowflake.stand_in
	is 'SET devsnowflake.stand_in = on; INSERT INTO t DEFAULT VALUES; SELECT count(*) FROM t' 4001
}

# Until the library is loaded, the server lets any role set any name with a dot.
superuser_only()
{
	local on='SET devsnowflake.stand_in = on' answer

	answer=$(PGOPTIONS='-c devsnowflake.stand_in=on' psql -XU owner production -c 'SELECT snowflake_next()' 2>&1) || true
	contains "$answer" 'the module is not loaded'
	sql '\connect production owner'
	refused "$on; SELECT snowflake_next()" 58P01 'permission denied to set parameter'
	refused "$on" 42501
	refused "ALTER DATABASE production $on" 42501
}

over_script()
{
	local create='CREATE EXTENSION IF NOT EXISTS devsnowflake'

	sql '\connect laptop owner'
	refused "SET devsnowflake.stand_in = on; $create" 55000 'would replace the stand-in' 'turn on devsnowflake.stand_in'
	is 'SELECT snowflake_next() > 0' t
	use laptop
	sql "SET devsnowflake.stand_in = on; $create"
	is "SELECT snowflake_time(snowflake_next()) > now() - interval '5 min'" t
}

check "the script's stand-in needs no superuser, and its ids are unique and rise" script_stand_in
check "it follows the database's layout" script_follows_layout
check "the extension's stand-in does the same, is logged, and is in no dump" extension_stand_in
check 'only a superuser can turn it on' superuser_only
check "CREATE EXTENSION leaves a database with the script's stand-in able to draw" over_script
