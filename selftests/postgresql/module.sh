#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Drawing ids in PostgreSQL, from the real module in the native guest.

. "$(dirname "$0")/session.sh"
enter_guest
disposable || skip_all 'it reloads the module'

# observed SQL: it is true in another session.
observed()
{
	[[ $(psql -AtXc "$1") == t ]]
}

first_steps()
{
	local id

	fresh shop
	id=$(sql "SET ROLE owner; $(manual PostgreSQL)" | tail -n 1)
	is "SELECT snowflake_machine(${id%|*}), abs(extract(epoch FROM now() - '${id#*|}')) < 300" '7|t'
	is 'SELECT snowflake_layout()' \
		'epoch_ms=1288834974657 tick_ms=1 time_bits=41 machine_bits=10 sequence_bits=12 machine_low=0'
	sql 'GRANT ALL ON orders TO app; SET ROLE app; INSERT INTO orders (note) VALUES (NULL)'
	is 'BEGIN READ ONLY; SELECT snowflake_next() > max(id) FROM orders; COMMIT; RESET ROLE' t
}

# Rails' schema.rb has the extension and the tables, and no call of snowflake_set_layout().
schema_alone()
{
	local hint

	fresh rails
	sql 'CREATE EXTENSION IF NOT EXISTS devsnowflake; CREATE TABLE t (id bigint DEFAULT snowflake_next())'
	refused 'INSERT INTO t DEFAULT VALUES' 55000 'no snowflake layout'
	hint=$(sql 'INSERT INTO t DEFAULT VALUES' | grep -o 'SELECT .*;' || true)
	sql "$hint INSERT INTO t DEFAULT VALUES"
	use shop
}

rising()
{
	is 'SELECT count(*) FILTER (WHERE id <= before), count(*) FROM (
		SELECT id, lag(id) OVER () AS before
		  FROM (SELECT snowflake_next() AS id FROM generate_series(1, 300000)) a) b' '0|300000'
}

shards()
{
	refused 'SET ROLE app; SELECT snowflake_next(8)' 42501
	refused 'SET ROLE owner; SELECT snowflake_next(8)' 42501
	sql "RESET ROLE; $(manual Shards)"
	is 'SET ROLE app; SELECT snowflake_machine(snowflake_next(1023)); RESET ROLE' 1023
	refused 'SELECT snowflake_next(1024)' 22003 "shard '1024' is not from 0 to 1023" HINT
	refused 'SELECT snowflake_next(-1)' 22003
	refused 'SELECT snowflake_next(NULL)' 22003
}

# copies TABLE COUNT
copies()
{
	seq "$2" >"$WORK/notes"
	sql "\\copy $1 (note) FROM '$WORK/notes'"
}

# A function that counts the table's rows sees none of a batch that is still being gathered.
copy_in_batches()
{
	local default

	sql "CREATE FUNCTION seen() RETURNS boolean LANGUAGE plpgsql AS \$\$
	     BEGIN PERFORM set_config('my.seen', (SELECT count(*) FROM loaded)::text, false);
		   RETURN true; END \$\$"
	for default in 'snowflake_next()' 'snowflake_next(8)'; do
		sql "CREATE TABLE loaded (id bigint PRIMARY KEY DEFAULT $default, note text CHECK (seen()))"
		copies loaded 100
		is 'SHOW my.seen; SELECT count(DISTINCT id) FROM loaded; DROP TABLE loaded' $'0\n100'
	done
}

copy_draws_once()
{
	sql "CREATE FUNCTION twice(id bigint) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY[id, id]';
	     CREATE TABLE loaded (ids bigint[] DEFAULT twice(snowflake_next()), note text)"
	copies loaded 100
	is 'SELECT count(*) FROM loaded WHERE ids[1] = ids[2]; DROP TABLE loaded' 100
}

copy_checks()
{
	sql 'CREATE TABLE loaded (id bigint DEFAULT snowflake_next(8), note text);
	     GRANT ALL ON loaded TO other; SET ROLE other'
	refused "\\copy loaded (note) FROM '$WORK/notes'" 42501 snowflake_next
	sql 'RESET ROLE; ALTER TABLE loaded ALTER id SET DEFAULT snowflake_next(NULL)'
	refused "\\copy loaded (note) FROM '$WORK/notes'" 22003
	sql 'DROP TABLE loaded'
}

# A default that is not volatile would be evaluated once, for all of a table's rows.
volatile_elsewhere()
{
	sql "CREATE TABLE grown AS SELECT FROM generate_series(1, 100);
	     ALTER TABLE grown ADD a bigint DEFAULT snowflake_next();
	     CREATE FUNCTION grow() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN ALTER TABLE grown ADD b bigint DEFAULT snowflake_next(); RETURN NULL; END';
	     CREATE TRIGGER grow BEFORE INSERT ON orders EXECUTE FUNCTION grow()"
	copies orders 1
	is 'DROP TRIGGER grow ON orders; SELECT count(DISTINCT a), count(DISTINCT b) FROM grown' '100|100'
	is 'COPY (SELECT count(DISTINCT id) FROM (SELECT snowflake_next() AS id FROM grown) x) TO STDOUT' 100
	# Series differ in whether NULL can have the type internal.
	[[ $(sql 'SELECT snowflake_next_in_copy(NULL) IS NULL' || true) =~ ^(t$|ERROR:.*internal|ERROR:\ \ 42883) ]]
	[[ $(sql "SELECT snowflake_next_in_copy('0')" || true) =~ ^ERROR:\ \ (0A000|42883) ]]
}

parallel_workers()
{
	local query='SELECT snowflake_next() AS id FROM wide'

	sql 'CREATE TABLE wide WITH (parallel_workers = 2) AS SELECT FROM generate_series(1, 100000);
	     BEGIN; SET LOCAL parallel_setup_cost = 0; SET LOCAL parallel_tuple_cost = 0;
	     SET LOCAL parallel_leader_participation = off; SELECT snowflake_next()'
	contains "$(sql "EXPLAIN (ANALYZE, VERBOSE, BUFFERS OFF) CREATE TABLE drawn AS $query; COMMIT" |
		tr -s ' \n' ' ' | sed 's/(cost[^)]*) ([^)]*)//g')" \
		'Workers Launched: 2 -> Parallel Seq Scan on public.wide  Output: snowflake_next()'
	is 'SELECT count(DISTINCT id) FROM drawn; DROP TABLE wide, drawn' 100000
}

# The same session, through each reload.
other_layout()
{
	local recent="SELECT snowflake_machine(id), abs(extract(epoch FROM now() - snowflake_time(id))) < 300,
			     id > (SELECT max(id) FROM orders) FROM (SELECT snowflake_next() AS id) x"

	load machine_id=8 layout=discord
	is "$recent" '8|t|t'
	load machine_id=7 layout=instagram
	refused "INSERT INTO orders (note) VALUES ('low')" 55000 '(layout=twitter)' '(layout=instagram)' \
		'machine_bits and sequence_bits differ' HINT
	load machine_id=7 machine_low=1
	refused 'SELECT snowflake_next(1)' 55000 'machine_low differs'
	load machine_id=7
	is "$recent" '7|t|t'
}

# idles_after SQL
idles_after()
{
	sql 'SELECT snowflake_next()'
	if [[ $1 == *'1 / 0' ]]; then refused "$1" 22012; else sql "$1"; fi
	load machine_id=$((++machine))
	sql ROLLBACK
	is 'SELECT snowflake_machine(snowflake_next())' "$machine"
}

idle_sessions()
{
	local machine=10

	idles_after ''
	idles_after 'BEGIN; SELECT snowflake_next()'
	# An error cancels all of a backend's timers.
	idles_after 'SELECT 1 / 0'
	idles_after 'BEGIN; SAVEPOINT s; SELECT snowflake_next(); SELECT 1 / 0'
}

# busy_after SQL WAIT: the module goes while the statement that has drawn is in that wait.
busy_after()
{
	local pid

	pid=$(sql 'SELECT pg_backend_pid()')
	send "$1"
	eventually 60 observed "SELECT $2 FROM pg_stat_activity WHERE pid = $pid AND state = 'active'"
	load machine_id=7
	observed "SELECT state = 'active' FROM pg_stat_activity WHERE pid = $pid"
	kill -INT -- "-$pid"
	contains "$(receive || true)" cancel
}

busy_sessions()
{
	busy_after "DO \$\$ BEGIN PERFORM snowflake_next(); LOOP END LOOP; END \$\$" true
	busy_after "COPY orders (note) FROM PROGRAM 'seq 100000; exec sleep 600'" \
		'(SELECT tuples_processed > 0 FROM pg_stat_progress_copy)'
	sql "ALTER SYSTEM SET synchronous_standby_names = absent; SELECT pg_reload_conf()"
	eventually 60 observed "SELECT current_setting('synchronous_standby_names') <> ''"
	# Commits wait only once the checkpointer has read that too, as it does between checkpoints.
	sql 'CHECKPOINT; CHECKPOINT'
	busy_after "INSERT INTO orders (note) VALUES ('unconfirmed')" "wait_event = 'SyncRep'"
	sql 'ALTER SYSTEM RESET synchronous_standby_names; SELECT pg_reload_conf()'
}

without_module()
{
	unload
	refused 'SELECT snowflake_next()' 58P01 'module is not loaded' 'HINT:  Run "modprobe snowflake"'
	is 'SELECT DISTINCT snowflake_machine(id) FROM orders' 7
	load machine_id=7
	chmod 0 /dev/snowflake
	refused 'SELECT snowflake_next()' 42501 'permission denied' HINT SELinux
	chmod 444 /dev/snowflake
	is 'SELECT snowflake_machine(snowflake_next())' 7
}

# gave_up ANSWER BEGAN: a starved guest can outlast the session's wait of 5 s.
gave_up()
{
	contains "$1" 'could not use /dev/snowflake'
	((SECONDS - $2 >= 5))
}

# The statement draws until it has an id of the next load.
reload_under_load()
{
	local began answer

	send 'DO $$ DECLARE last bigint := 0; id bigint; BEGIN
		LOOP
			id := snowflake_next();
			ASSERT id > last;
			EXIT WHEN snowflake_machine(id) = 9;
			last := id;
		END LOOP;
	      END $$'
	eventually 60 grep -qE '[0-9]{6}' /sys/class/misc/snowflake/ids
	began=$SECONDS
	chmod 0 /dev/snowflake
	load machine_id=9
	answer=$(receive) || gave_up "$answer" "$began"
}

no_grant()
{
	local daemon began answer

	load managed=1
	refused "SET statement_timeout = '200ms'; SELECT snowflake_next()" 57014 'statement timeout'
	refused 'RESET statement_timeout; SELECT snowflake_next()' 58000 'no valid grant' HINT
	send 'SELECT snowflake_machine(snowflake_next())'
	snowflaked --machine-id 5 --state /run/snowflake.state &
	daemon=$! began=$SECONDS
	answer=$(receive) || true
	kill $daemon
	wait $daemon || true
	[[ $answer == 5 ]] || gave_up "$answer" "$began"
}

clock_behind()
{
	local answer

	load machine_id=7 max_lead_s=1
	sql 'SELECT snowflake_next()'
	date -s '-1 hour'
	eventually 60 grep -q ahead /sys/class/misc/snowflake/state
	answer=$(sql 'SELECT snowflake_next() FROM generate_series(1, 100000)' | tail) || true
	date -s '+1 hour'
	contains "$answer" 'ERROR:  58000: could not use /dev/snowflake: the id clock leads'
}

# Two ids a minute: five cannot be had in less than one.
full_tick()
{
	local pid epoch=epoch_ms=$((EPOCHSECONDS * 1000 - 1000))

	load machine_id=0 tick_ms=60000 sequence_bits=1 "$epoch"
	fresh slow
	extension_again "tick_ms=60000 sequence_bits=1 $epoch"
	pid=$(sql 'SELECT pg_backend_pid()')
	refused "SET statement_timeout = '200ms'; SELECT snowflake_next() FROM generate_series(1, 5)" 57014
	send 'RESET statement_timeout; SELECT snowflake_next() FROM generate_series(1, 5)'
	eventually 50 observed "SELECT wait_event_type = 'Extension' FROM pg_stat_activity WHERE pid = $pid"
	kill -INT "$pid"
	contains "$(receive || true)" 'due to user request'
}

load_for_two_seconds()
{
	load machine_id=0 tick_ms=1000 time_bits=1 "epoch_ms=$((EPOCHSECONDS * 1000))"
}

spent()
{
	eventually 120 load_for_two_seconds
	extension_again "tick_ms=1000 time_bits=1 epoch_ms=$(</sys/class/misc/snowflake/epoch_ms)"
	eventually 60 grep -q spent /sys/class/misc/snowflake/state
	refused 'SELECT snowflake_next()' 2200H 'time field is spent' HINT
}

restore_elsewhere()
{
	load machine_id=7 layout=sonyflake
	use shop
	sql 'ALTER TABLE orders ADD made timestamptz GENERATED ALWAYS AS (snowflake_time(id)) STORED;
	     CREATE FUNCTION all_orders() RETURNS SETOF orders LANGUAGE sql AS $$ TABLE public.orders $$'
	fresh restored
	pg_dump shop | psql -qX -v ON_ERROR_STOP=1 restored
	refused 'INSERT INTO orders DEFAULT VALUES' 55000 '(layout=twitter)' 'tick_ms differs'
	is "SELECT bool_and(made BETWEEN now() - interval '1 hour' AND now()) FROM orders" t
}

script_draws()
{
	load machine_id=300 layout=sonyflake
	fresh scripted
	script_refuses 'the loaded module has another layout' scripted -v layout=twitter
	script_refuses 'no snowflake layout' scripted
	script scripted -v layout=sonyflake
	sql 'CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_next()); GRANT ALL ON t TO app'
	is 'SET ROLE app; INSERT INTO t SELECT FROM generate_series(1, 10);
	    SELECT count(*) FROM t WHERE id & 65535 = 300' 10
	refused "SELECT pg_read_file('/dev/snowflake')" 42501
	refused 'SELECT snowflake_next(8)' 42501
	is "RESET ROLE; $(manual Shards) SET ROLE app; SELECT snowflake_next(8) & 65535" 8
}

# The host is loaded as twitter.
stated_layouts()
{
	local layout recent='SELECT snowflake_machine(id), abs(extract(epoch FROM now() - snowflake_time(id))) < 300
			       FROM (SELECT snowflake_next() AS id) x'

	load machine_id=7
	fresh stated
	for layout in tsid epoch_ms=1700000000000 discord; do
		extension_again "$layout"
		is "$recent" '7|t'
	done
	for layout in time_bits=30 epoch_ms=9000000000000; do
		extension_again "$layout"
		refused 'SELECT snowflake_next()' 2200H 'outside the years' "$layout" '(layout=twitter)'
	done

	# A second layout in the same database.
	extension_again tsid
	sql 'CREATE SCHEMA legacy'
	PGOPTIONS='-c search_path=legacy' script stated -v layout=discord
	is "SELECT snowflake_time(0)::date, legacy.snowflake_time(0)::date; $recent" $'2020-01-01|2015-01-01\n7|t'
	is "SET search_path = legacy; $recent" '7|t'
	load machine_id=8 layout=tsid
	is "$recent" '8|t'
	load machine_id=7 layout=instagram
	refused "$recent" 55000 'differs in machine_bits and sequence_bits'
}

# One session draws from the extension and from the script, through each reload.
several_machines()
{
	local schema

	for schema in public legacy; do
		load machine_id=7
		is "SELECT $schema.snowflake_machine($schema.snowflake_next(8))" 8
		load machine_id=48 machine_count=16
		refused "SELECT $schema.snowflake_next(8)" 55000 'several machine ids' HINT
		is "SELECT count(DISTINCT $schema.snowflake_next()) FROM generate_series(1, 500)" 500
	done
}

# What a restore by the database's owner leaves.
script_remedy()
{
	sql 'RESET ROLE; ALTER FUNCTION snowflake_next() OWNER TO owner'
	refused 'INSERT INTO t DEFAULT VALUES' 42501 'belongs to owner' \
		'HINT:  Have a superuser run snowflake.sql'
	script scripted
	sql 'INSERT INTO t DEFAULT VALUES'
}

script_to_extension()
{
	sql "$(manual 'Moving to the extension')"
	is 'SET ROLE app; INSERT INTO t DEFAULT VALUES; RESET ROLE;
	    SELECT count(*) FROM t WHERE snowflake_machine(id) = 300' 12
}

from_bigserial()
{
	load machine_id=7
	use shop
	sql "CREATE TABLE invoices (id bigserial PRIMARY KEY, created_at timestamptz DEFAULT now());
	     CREATE TABLE lines (invoice bigint REFERENCES invoices ON UPDATE CASCADE);
	     INSERT INTO invoices (created_at)
	     SELECT timestamptz '2020-01-01 UTC' + n / 10 * interval '1 day' FROM generate_series(0, 29) n;
	     INSERT INTO lines VALUES (12); INSERT INTO invoices VALUES (9e18)"
	refused "$(manual 'Moving a bigserial column over')" P0001 'would not lie above'
	sql "DELETE FROM invoices WHERE id = 9e18; $(manual 'Moving a bigserial column over')"
	is 'INSERT INTO invoices DEFAULT VALUES RETURNING snowflake_machine(id)' 7

	sql "$(manual 'Giving old rows ids of their time')"
	is 'SELECT count(*) FROM invoices WHERE snowflake_time(id) = created_at AND snowflake_machine(id) = 1022' 30
	is 'SELECT snowflake_time(invoice), snowflake_sequence(invoice) FROM lines' '2020-01-02 00:00:00+00|1'
}

# One kernel plays both hosts: the standby's has no module at first.
promotion()
{
	local last

	as_server "$BIN/pg_basebackup" -D standby -R -c fast -N -X none --no-manifest
	start standby '-p 5433'
	last=$(sql 'INSERT INTO orders DEFAULT VALUES RETURNING id')
	sql '\connect shop postgres - 5433'
	eventually 120 answers "SELECT max(id) = $last FROM orders"
	stop main
	unload
	is 'SELECT pg_is_in_recovery(), snowflake_machine(max(id)) FROM orders' 't|7'
	load machine_id=8 layout=instagram
	refused 'SELECT snowflake_next()' 55000
	load machine_id=8
	is 'SELECT snowflake_machine(snowflake_next()), pg_promote(true, 300)' '8|t'
	is "INSERT INTO orders DEFAULT VALUES RETURNING id > $last, snowflake_machine(id)" 't|8'
}

start main
open_session
check "a database's owner creates the extension, and any role draws" first_steps
check "a schema without a layout does not take the host's, and the error has the line to add" schema_alone
check "a session's ids rise" rising
check 'a shard needs a privilege, and must fit' shards
check 'COPY inserts in batches, with an id for each row' copy_in_batches
check 'COPY draws once for a default that uses its id twice' copy_draws_once
check 'COPY still checks the privilege and the shard' copy_checks
check 'outside the defaults of COPY, drawing stays volatile' volatile_elsewhere
check 'parallel workers draw distinct ids' parallel_workers
check 'another layout of the host is translated, or is an error' other_layout
check 'an idle session lets the module go, and draws from the next' idle_sessions
check 'so does one that computes, or waits for a program or a standby' busy_sessions
check 'no module and no permission are errors with hints' without_module
check 'a running statement carries on through a reload' reload_under_load
check 'the wait for a grant times out, gives up or is served' no_grant
check 'a clock too far behind is an error' clock_behind
check 'the wait for a tick times out or is cancelled' full_tick
check 'a spent layout is an error' spent
check "a restore keeps its layout, on a host that has another" restore_elsewhere
check "ids have the database's layout, from the extension and the script" stated_layouts
check 'a host with several machine ids refuses shards' several_machines
check 'snowflake.sql draws for any role' script_draws
check 'snowflake.sql says the remedy after a restore, and it works' script_remedy
check 'a default of snowflake.sql draws from the extension' script_to_extension
check 'the recipes for a bigserial column and its old rows' from_bigserial
check 'a standby decodes without the module, and draws once promoted' promotion
finish
