# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: snowflake.sql and then the extension, in Debian's server.

as_admin()
{
	runuser -u postgres -- psql -qAtX -v ON_ERROR_STOP=1 "$@"
}

sql()
{
	runuser -u user -- psql -qAtX -v ON_ERROR_STOP=1 -d app -c "$1"
}

primary_keys()
{
	systemctl start postgresql@15-main
	as_admin -c 'CREATE ROLE "user" LOGIN' -c 'CREATE DATABASE app OWNER "user"'
	as_admin -d app -v layout=twitter -f /usr/share/snowflake/snowflake.sql
	# It can be run again.
	as_admin -d app -f /usr/share/snowflake/snowflake.sql

	sql 'CREATE TABLE snowflake (id bigint PRIMARY KEY DEFAULT snowflake_next());
	     INSERT INTO snowflake SELECT FROM generate_series(1, 1000)'
	same "$(sql 'SELECT count(*) FROM snowflake WHERE (id >> 12) & 1023 = 7')" 1000
	fails sql "SELECT pg_read_file('/dev/snowflake')"
}

decoding()
{
	local id time from='2026-03-01 12:00:00.123+02' to='2026-03-02 00:00:00.999+00'

	as_admin -d app -c 'GRANT EXECUTE ON FUNCTION snowflake_next(bigint) TO "user"'
	same "$(sql 'SELECT (snowflake_next(1000) >> 12) & 1023')" 1000
	contains "$(fails sql 'SELECT snowflake_next(1024)' 2>&1)" 'from 0 to 1023'
	fails sql 'SELECT snowflake_next(NULL)'

	id=$(</dev/snowflake)
	time=$(sql "SELECT (extract(epoch FROM snowflake_time($id)) * 1000)::bigint")
	same "$time" $(((id >> 22) + 1288834974657))
	same "$(sql "SELECT snowflake_min_id('$from') UNION ALL SELECT snowflake_max_id('$to')")" \
		"$(snowflake bounds "$from:00" "$to:00")"
	same "$(sql "SELECT snowflake_min_id('-infinity'), snowflake_max_id('infinity'),
			    snowflake_max_id('1999-01-01')")" '0|9223372036854775807|-1'
}

# The default that primary_keys made now draws from the packaged extension.
concurrent()
{
	as_admin -d app -c 'CREATE EXTENSION devsnowflake'
	echo 'INSERT INTO snowflake SELECT FROM generate_series(1, 20)' >insert.sql
	runuser -u user -- pgbench -n -M prepared -c 4 -j 2 -t 250 -f insert.sql app
	same "$(sql 'SELECT count(*) FROM snowflake WHERE snowflake_machine(id) = 7')" 21000
	systemctl stop postgresql@15-main
}
