# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the caller reads the variables
#
# PostgreSQL on loopback, for scripts that have read ../../rig/scenario.sh, and as a kind
# of server for ../../snowflaked/store.sh. The role "ids" owns the database "ids", and no more.

STORE_NOUN=PostgreSQL

unset PGHOST PGHOSTADDR PGPORT PGUSER PGDATABASE PGPASSWORD PGPASSFILE PGSERVICE PGOPTIONS
PATH=$("${PG_CONFIG:-pg_config}" --bindir):$PATH:/usr/sbin

# PostgreSQL refuses to run as root.
AS_SERVER=()
((EUID)) || AS_SERVER=(setpriv --reuid nobody --regid nogroup --clear-groups)

# pg_home NAME [PORT]: a directory for a server.
pg_home()
{
	# A server that is killed leaves its shared memory behind.
	trap 'pg_stop_all && :; clean_scratch' EXIT
	find_ports
	chmod 755 "$SCRATCH"
	mkdir -m 777 "$1"
	echo "${2:-$PORT}" >"$1/port"
}

pg_stop_all()
{
	local status=$? file

	for file in "$SCRATCH"/*/data/postmaster.pid; do
		[[ ! -e $file ]] || pg_stop "${file%/data/*}"
	done
	return $status
}

# pg_launch NAME
pg_launch()
{
	launch "$1" "${AS_SERVER[@]}" postgres -D data -p "$(<"$1/port")" -h 127.0.0.1 -k '' \
		-F -c shared_buffers=16MB -c autovacuum=off
	soon pg_isready -q -h 127.0.0.1 -p "$(<"$1/port")" -U postgres
}

# pg_stop NAME: as in a crash.
pg_stop()
{
	kill -CONT "$(<"$1/pid")"
	halt "$1" QUIT || true
}

# pg_create NAME [PORT]
pg_create()
{
	pg_home "$@"
	"${AS_SERVER[@]}" initdb -N -A trust -U postgres --no-locale -E UTF8 "$1/data" >/dev/null
	pg_launch "$1"
}

# pg_start NAME
pg_start()
{
	pg_create "$1"
	sql "$1" -d postgres <<<'CREATE ROLE ids LOGIN; CREATE DATABASE ids OWNER ids'
}

# pg_standby NAME: of "server".
pg_standby()
{
	pg_home "$1"
	"${AS_SERVER[@]}" pg_basebackup -h 127.0.0.1 -p "$(<server/port)" -U postgres -N -R -c fast -D "$1/data"
	pg_launch "$1"
}

# pg_set NAME SETTING VALUE
pg_set()
{
	sql "$1" <<<"ALTER SYSTEM SET $2 = '$3'; SELECT pg_reload_conf()" >/dev/null
	soon pg_says "$1" "SHOW $2" "$3"
}

# pg_says NAME QUERY ANSWER
pg_says()
{
	[[ $(sql "$1" -c "$2") == "$3" ]]
}

# pg_lag NAME: the standby gets all that was written until now, and nothing more.
pg_lag()
{
	soon pg_says "$1" "SELECT pg_last_wal_replay_lsn() >= '$(sql server -c 'SELECT pg_current_wal_flush_lsn()')'" t
	pg_set "$1" primary_conninfo ''
	soon pg_says "$1" 'SELECT count(*) FROM pg_stat_wal_receiver' 0
}

# pg_fail_over NAME
pg_fail_over()
{
	pg_stop server
	pg_says "$1" 'SELECT pg_promote()' t
}

# sql NAME [OPTION...]
sql()
{
	psql -qAtX -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$(<"$1/port")" -U postgres -d ids "${@:2}"
}

# conninfo NAME...
conninfo()
{
	local name hosts='' ports=''

	for name; do
		hosts+=,127.0.0.1 ports+=,$(<"$name/port")
	done
	echo "host=${hosts#,} port=${ports#,} dbname=ids user=ids"
}

# The SQL of the manual, which makes the table for a role.
manual_sql()
{
	sed -n '/^CREATE TABLE/,/^GRANT/p' "$TOP/userspace/man/snowflake-store.5" | sed "s/ROLE/$1/"
}

store_start()
{
	pg_start server
	STORE_CONF=("postgresql = $(conninfo server)")
}

store_start_other()
{
	pg_start other
	STORE_BOTH=("postgresql = $(conninfo server other)")
}

store_stop()
{
	pg_stop server
}

store_resume()
{
	pg_launch server
}

has_table()
{
	pg_says server "SELECT to_regclass('snowflake_store')" snowflake_store
}

store_get()
{
	! has_table || sql server -v "key=$1" <<<"SELECT value FROM snowflake_store WHERE key = :'key'"
}

store_put()
{
	local value

	value=$(cat && echo .)
	has_table || manual_sql ids | sql server
	sql server -v "key=$1" -v "value=${value%.}" <<-EOF
	INSERT INTO snowflake_store AS s VALUES (:'key', :'value', 1, '{[1,1]}', '')
	ON CONFLICT (key) DO UPDATE SET value = :'value', revision = s.revision + 1,
		history = s.history + int8multirange(int8range(s.revision + 1, s.revision + 2))
	EOF
}

store_delete()
{
	sql server -v "key=$1" <<<"DELETE FROM snowflake_store WHERE key = :'key'"
}

store_save()
{
	pg_dump -h 127.0.0.1 -p "$(<server/port)" -U postgres --clean ids >dump
}

# Into the running server, so that no connection breaks.
store_restore()
{
	sql server --single-transaction -f dump >/dev/null
}
