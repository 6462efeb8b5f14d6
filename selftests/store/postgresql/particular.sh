#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What is particular to PostgreSQL as a store.

. "$(dirname "$0")/../../ticket/lib.sh"
. "$TOP/selftests/store/postgresql/server.sh"

# use SERVER...
use()
{
	STORE=(--postgresql "$(conninfo "$@") ${MORE:-}")
}

bad_settings()
{
	local text

	while IFS='|' read -r text 'STORE[1]'; do
		STORE[0]=--postgresql
		denied "$text"
		fails grep secret err
	done <<-EOF
	must hold no password|host=127.0.0.1 dbname=ids password=secret
	must hold no password|host=127.0.0.1 dbname=ids sslpassword=secret
	must hold no password|postgresql://ids:secret@127.0.0.1/ids
	must hold no password|postgresql://127.0.0.1:1/ids?%70assword=secret
	must hold no password|postgresql://127.0.0.1:1/secret@127.0.0.1/ids
	must hold no password|host=127.0.0.1 port=1 dbname=ids;Password=secret
	must hold no password|host=127.0.0.1 port=1 dbname=ids user= password=secret
	bad syntax|postgresql://secret%zz@127.0.0.1/ids
	bad syntax|host=127.0.0.1 dbname=ids pasword=my secret
	must name a host and a dbname|host=127.0.0.1
	must name a host and a dbname|dbname=ids
	an empty host|host=127.0.0.1,,127.0.0.1 dbname=ids
	differ in length|host=127.0.0.1 port=1,2 dbname=ids
	EOF
}

plain_role()
{
	store_start
	configure a "${STORE_CONF[@]}"
	same "$(daemon_run a --list | wc -l)" 1
	fails has_table

	sql server <<<'CREATE ROLE plain LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
		CREATE SCHEMA AUTHORIZATION plain'
	MORE=user=plain use server
	denied 'cannot create public.snowflake_store, which snowflake-store(5) has: permission denied'
	manual_sql plain | sql server
	same "$(ticket) $(ticket)" '1 2'
	same "$(ticket --prefix "/it's; --\\")" 1

	same "$(PGHOSTADDR=127.0.0.2 ticket) $(PGSERVICE=absent ticket)" '3 4'

	# Another database is another store, with a witness of its own.
	MORE='user=postgres dbname=postgres' use server
	same "$(ticket)" 1
}

password_file()
{
	store_start
	sql server <<<"ALTER ROLE ids PASSWORD 'secret'"
	sed -i '1i hostssl all ids 127.0.0.1/32 scram-sha-256' server/data/pg_hba.conf
	"${AS_SERVER[@]}" openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
		-subj /CN=127.0.0.1 -keyout server/data/server.key -out server/data/server.crt
	echo 'ssl = on' >>server/data/postgresql.conf
	store_stop
	store_resume
	install -m 600 <(echo '*:*:ids:ids:wrong-secret') pgpass
	configure a "${STORE_CONF[0]} passfile=$PWD/pgpass sslmode=verify-full sslrootcert=$PWD/server/data/server.crt" \
		'machine-id = 7'
	daemon_start a
	warns a 'password authentication failed'
	echo '*:*:ids:ids:secret' >pgpass
	same "$(id_of a)" 7
	ls a/lib/witness-*
	fails grep -r secret a "/proc/$(<a/pid)/cmdline"
}

pooler()
{
	store_start
	sql server <<<"ALTER ROLE ids SET default_transaction_isolation = serializable"
	pg_home pooler
	echo '"ids" ""' >pooler/users
	printf '%s\n' '[databases]' "ids = $(conninfo server)" '[pgbouncer]' listen_addr=127.0.0.1 \
		"listen_port=$PORT" unix_socket_dir= auth_type=trust auth_file=users \
		pool_mode=transaction default_pool_size=3 server_round_robin=1 >pooler/ini
	launch pooler "${AS_SERVER[@]}" pgbouncer ini
	logged pooler 'process up'
	use pooler
	race
	# Whoever gets one of those sessions next finds it as it was.
	same "$(sql pooler -U ids -c 'SHOW statement_timeout')" 0
}

durable()
{
	store_start
	sql server <<<'ALTER ROLE ids SET synchronous_commit = off'
	pg_set server wal_writer_delay 10s
	use server
	same "$(ticket) $(ticket) $(ticket)" '1 2 3'
	store_stop
	store_resume
	same "$(ticket)" 4
}

idle_connection()
{
	store_start
	use server
	serve a --batch 1
	soon pg_says server "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'ids' AND
		state = 'idle' AND state_change < now() - interval '0.3 s'" t
	same "$(ask a 5000)" "$(seq -s ' ' 5000)"
	fails grep 'PostgreSQL failed' a/log
}

cancel_commit()
{
	pg_says server "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'" t
}

# Without its synchronous standby, the server commits and holds back the reply.
lost_replies()
{
	store_start
	sql server <<<'ALTER ROLE ids SET client_min_messages = error'
	use server
	same "$(ticket)" 1
	pg_set server synchronous_standby_names absent
	store_stop
	store_resume
	soon cancel_commit &
	denied 'the commit is in doubt: canceling wait for synchronous replication'
	wait $!
	denied 'no answer within 3000 ms'
	pg_set server synchronous_standby_names ''
	same "$(soon ticket)" 4

	configure a "${STORE_CONF[@]}" 'machine-id = 7' 'window = 6'
	daemon_start a
	id_of a
	pg_set server synchronous_standby_names absent
	logged a 'no answer within 3000 ms'
	pg_set server synchronous_standby_names ''
	calm a
	fails grep -E 'gone back|giving up' a/log
}

hangs()
{
	store_start
	use server
	same "$(ticket)" 1
	launch locker psql "$(conninfo server)" -c 'BEGIN; LOCK snowflake_store; SELECT pg_sleep(600)'
	soon pg_says server "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" 1
	denied 'no answer within 3000 ms'
	# The server gives up too.
	soon pg_says server 'SELECT count(*) FROM pg_locks WHERE NOT granted' 0
	freeze "$(<server/pid)"
	denied 'while connecting'

	MORE=host=localhost use server
	ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$TOOLS/hang.so denied 'while connecting'
}

several_hosts()
{
	store_start
	pg_standby standby
	use standby
	denied 'it is a standby'
	STORE=(--postgresql "postgresql://ids@127.0.0.1:$(<standby/port),127.0.0.1:$(<server/port)/ids")
	same "$(ticket)" 1
	freeze "$(<standby/pid)"
	same "$(ticket)" 2
	kill -CONT "$(<standby/pid)"

	# A synchronous standby has every write, so a failover to it is no rollback.
	pg_set server synchronous_standby_names '*'
	configure a "postgresql = $(conninfo server standby) target_session_attrs=read-write" \
		'machine-id = 7' 'window = 6'
	daemon_start a
	id_of a
	same "$(ticket)" 3
	pg_stop server
	warns a 'it is a standby'
	pg_says standby 'SELECT pg_promote()' t
	calm a
	same "$(elsewhere ticket) $(ticket)" '4 5'
	fails grep 'gone back' a/log
}

# Others then take more numbers, in more writes, than were lost, so only the history tells.
overtaken()
{
	store_start
	if [[ $1 == standby ]]; then pg_standby standby; use server standby; else use server; fi
	same "$(ticket)" 1
	case $1 in
	dump)		store_save ;;
	template)	sql server -d postgres <<<'CREATE DATABASE copy TEMPLATE ids OWNER ids' ;;
	standby)	pg_lag standby ;;
	esac
	same "$(ticket)" 2
	case $1 in
	dump)		store_restore ;;
	template)	sql server -d postgres <<<'DROP DATABASE ids; ALTER DATABASE copy RENAME TO ids' ;;
	standby)	pg_fail_over standby ;;
	esac

	same "$(elsewhere ticket) $(elsewhere ticket) $(elsewhere ticket)" '2 3 4'
	denied 'that write is missing'
	elsewhere denied 'run --repair'
}

scenario 'bad settings are refused, and no password is shown' bad_settings
scenario "a role that may not create the table works with the manual's SQL" plain_role
scenario 'over TLS, the password file is read for each connection, and never shown' password_file
scenario 'racing processes get distinct numbers through PgBouncer' pooler
scenario "a crash loses no write, though the role has synchronous_commit off" durable
scenario 'a connection that the server has closed is made again, without an error' idle_connection
scenario 'a commit that was not confirmed gives no number, and is no rollback' lost_replies
scenario 'a lock, a hung server and a hung resolver cost the usual timeout' hangs
scenario 'of several hosts, only the primary is used' several_hosts
scenario 'later writes do not hide what a restore lost' overtaken dump
scenario 'nor what a copy of the database lacked' overtaken template
scenario 'nor what a standby lacked' overtaken standby
finish
