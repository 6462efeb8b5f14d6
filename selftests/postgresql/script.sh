# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Part of offline.sh: snowflake.sql, and how the extension takes over from it.

# Edges of the layout's years and of ticks, and then anything.
SAMPLE="SELECT md5(string_agg(concat_ws(' ', snowflake_min_id(t), snowflake_max_id(t),
		CASE WHEN t BETWEEN '1971-01-01' AND '2200-01-01' THEN snowflake_time(snowflake_max_id(t) / (n + 4)) END),
		' ' ORDER BY t, n)), snowflake_time(-1), snowflake_time(NULL)
	FROM generate_series(-3, 3) n, LATERAL (
		SELECT unnest(ARRAY['-infinity', 'infinity', '1969-12-31 23:59:59.9995 UTC', snowflake_time(0),
				    snowflake_time(least(snowflake_max_id('infinity'), snowflake_max_id('2200-01-01')))])
		UNION ALL SELECT timestamptz '1960-01-01 UTC' + k * interval '9876543.210987 s'
			    FROM generate_series(0, 999, 9) k) base(b),
	     LATERAL (SELECT b + n * interval '0.4 ms') moved(t)"
FIELDS="SELECT snowflake_machine(id), snowflake_sequence(id),
		snowflake_compose(snowflake_time(0), snowflake_machine(id), snowflake_sequence(id))
	FROM unnest('{0, -1, 175928847299117063, 9223372036854775807}'::bigint[]) id"

same_results()
{
	local layout before all=()

	mapfile -t all < <(sed -n 's/^\t*SNOWFLAKE_PRESET("\([a-z0-9]*\)".*/\1/p' "$TOP/uapi/linux/snowflake_layout.h")
	((${#all[@]} >= 10))
	fresh twins
	for layout in "${all[@]}" 'js53 tick_ms=7 machine_low=1 epoch_ms=12' 'mastodon machine_low=1' \
		      'time_bits=1 machine_bits=31 sequence_bits=31'; do
		script twins -v layout="$layout"
		before=$(sql "$SAMPLE; $FIELDS")
		sql "CREATE EXTENSION devsnowflake; SELECT snowflake_set_layout('$layout')"
		is "$SAMPLE; $FIELDS" "$before"
		sql 'DROP EXTENSION devsnowflake'
	done
}

adoption()
{
	local before

	fresh adopted
	script adopted -v layout=sonyflake
	sql 'CREATE TABLE t (id bigint DEFAULT snowflake_next(), part bigint DEFAULT snowflake_next(8));
	     CREATE INDEX ON t (snowflake_time(id));
	     GRANT EXECUTE ON FUNCTION snowflake_next(bigint) TO app, PUBLIC;
	     REVOKE EXECUTE ON FUNCTION snowflake_next() FROM PUBLIC'
	before=$(sql "\\d t"$'\n'"$SAMPLE")

	refused 'SET ROLE owner; CREATE EXTENSION devsnowflake' 42501 'must be owner'
	contains "$(sql 'RESET ROLE; CREATE EXTENSION devsnowflake')" 'now needs a privilege'
	is "\\d t"$'\n'"$SAMPLE" "$before"
	is "SELECT snowflake_layout() = snowflake_set_layout('sonyflake')" t
	is "SELECT count(*) FROM pg_proc WHERE proname ~ '^snowflake_(next|time|m.._id)$'
	       AND probin IS NOT NULL AND NOT prosecdef AND proconfig IS NULL" 5
	is "SELECT count(*) FROM pg_proc WHERE proname ~ '^_snowflake'" 0
	same "$(pg_dump adopted | grep -E '^(GRANT|REVOKE).*FUNCTION' | sort)" \
		"GRANT ALL ON FUNCTION public.snowflake_next(shard bigint) TO app;
REVOKE ALL ON FUNCTION public.snowflake_next() FROM PUBLIC;"
	script_refuses 'already provides these functions' adopted -v layout=sonyflake
}

foreign_function()
{
	fresh foreign_function
	sql 'CREATE FUNCTION snowflake_next() RETURNS bigint RETURN 1'
	refused 'CREATE EXTENSION devsnowflake' 42723 'snowflake_next() already exists' HINT
	script_refuses 'snowflake_next() already exists' foreign_function -v layout=twitter
}

# The database's owner has functions that fit the installers' calls better than the
# catalog's do, in a schema whose name would end a quotation.
search_path()
{
	local signature

	fresh shadowed
	sql "SET ROLE owner; CREATE SCHEMA \"a\$body\$\$\$'b\"; CREATE SCHEMA s;
	     ALTER DATABASE shadowed SET search_path = \"a\$body\$\$\$'b\", s, pg_catalog"
	for signature in 'format(text, bigint, integer, name)' 'format(text, text)' 'format(text, regprocedure)' \
			 'current_schema()' 'pg_read_file(text)' 'to_regprocedure(text)' 'set_config(text, name, boolean)'; do
		sql "CREATE FUNCTION s.\"${signature/(/\"(} RETURNS text LANGUAGE plpgsql AS
		     'BEGIN RAISE ''the owner''''s function ran as %'', current_user; END'"
	done
	script shadowed -v layout=twitter -v stand_in=on
	use shadowed
	is 'SELECT (snowflake_next(5) >> 12) & 1023' 5
	is "CREATE EXTENSION devsnowflake SCHEMA s; SELECT s.snowflake_set_layout('discord')" "$DISCORD"
}

script_failures()
{
	local layout

	fresh failing
	script_refuses 'as in psql -v layout=twitter' failing
	script_refuses 'no snowflake layout' failing -v stand_in=on
	script_refuses 'maybe' failing -v layout=twitter -v stand_in=maybe
	script_refuses 'invalid snowflake layout' failing -v layout="x'; SELECT 1; --"
	script_refuses "'1024' is not from 0 to 1023" failing -v layout=twitter -v stand_in=on -v stand_in_machine=1024
	is "SELECT count(*) FROM pg_proc WHERE proname LIKE '%snowflake%'" 0

	script failing -v layout=' Twitter '
	refused 'SELECT snowflake_next()' 58P01
	for layout in discord time_bits=40 'machine_bits=9 sequence_bits=13' machine_low=1; do
		script_refuses 'cannot change' failing -v layout="$layout"
	done
}

other_clients()
{
	fresh plain
	psql -qX plain -c "SET devsnowflake.layout = 'discord'" -c "$(grep -v '^[\]' "$SCRIPT")"
	sed 's/$/\r/' "$SCRIPT" >"$WORK/crlf.sql"
	SCRIPT=$WORK/crlf.sql script plain -v layout=discord
	is 'SELECT snowflake_time(0)::date' 2015-01-01
}

# The owner ran the stand-in, and could grant its functions to anyone.
owners_grants()
{
	local database

	for database in granted rerun_first; do
		fresh $database
		script $database -U owner -v layout=twitter -v stand_in=on
		sql 'SET devsnowflake.stand_in = on;
		     SET ROLE owner; GRANT ALL ON FUNCTION snowflake_next(bigint) TO app WITH GRANT OPTION;
		     SET ROLE app; GRANT ALL ON FUNCTION snowflake_next(bigint) TO owner, other; SET ROLE owner'
		if [[ $database == granted ]]; then
			contains "$(sql 'CREATE EXTENSION devsnowflake')" 'app may no longer call'
		else
			contains "$(script $database)" 'app may no longer call'
			sql 'RESET ROLE; CREATE EXTENSION devsnowflake; ALTER FUNCTION snowflake_layout OWNER TO owner'
		fi
		is "SELECT bool_or(has_function_privilege(r, 'snowflake_next(bigint)', 'EXECUTE'))
		      FROM unnest('{owner,app,other}'::name[]) r" f
		is "SELECT proname FROM pg_proc WHERE proowner = 'owner'::regrole" snowflake_layout
	done
}

# A migration's transaction goes on, with its own search path, and can be rolled back.
in_transaction()
{
	fresh migrating
	is "BEGIN; SET LOCAL devsnowflake.layout = discord; SET LOCAL search_path = public, other;
	    $(grep -v '^[\]' "$SCRIPT")
	    SHOW search_path; SELECT snowflake_time(0)::date; ROLLBACK;
	    SELECT count(*) FROM pg_proc WHERE proname LIKE 'snowflake%'" $'public, other\n2015-01-01\n0'
}

script_sets_layout()
{
	fresh setting
	script setting -U owner -v layout=discord
	reads_layouts '_snowflake_parse(' ") ->> 'layout'"
	decodes
	keeps_layout
	sql 'SET ROLE owner; CREATE TABLE t (id bigint); CREATE INDEX i ON t (snowflake_time(id))'
	refused "$(manual 'Starting again' | grep -v EXTENSION)" 2BP01 'index i'
	sql 'DROP INDEX i'
	script_again setting tsid -U owner
	sql 'CREATE INDEX i ON t (snowflake_time(id)); INSERT INTO t VALUES (1)'
	# After a restore, and without a layout, the script keeps the database's.
	fresh setting_copy
	pg_dump -Fc -f "$WORK/dump" setting
	pg_restore --exit-on-error -j 2 -d setting_copy "$WORK/dump"
	script setting_copy -v stand_in=on
	is 'SELECT snowflake_time(0)::date, snowflake_next() > 0' '2020-01-01|t'
	use setting
	sql 'DROP FUNCTION snowflake_layout'
	script_refuses 'cannot change' setting -U owner -v layout=discord
	is 'SELECT snowflake_time(0)::date' 2020-01-01
}

# Some providers grant every new function to their roles.
shard_privilege()
{
	local may="SELECT has_function_privilege(r, 'snowflake_next(bigint)', 'EXECUTE') FROM unnest('{app,other}'::name[]) r"

	fresh sharded
	is "ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO app;
	    BEGIN; CREATE EXTENSION devsnowflake; $may; ROLLBACK" $'f\nf'
	script sharded -v layout=twitter
	is "$may" $'f\nf'
	sql "$(manual Shards)"
	script sharded
	is "$may" $'t\nf'
}

managed()
{
	fresh managed
	script managed -U owner -v layout=discord
	sql 'SET ROLE owner; CREATE TABLE orders (id bigint PRIMARY KEY); GRANT ALL ON orders TO app; SET ROLE app'
	decodes
	is "INSERT INTO orders VALUES ($(snowflake bounds --layout discord 2026-12-20 2026-12-25 | tail -n 1)), (1);
	    $(manual 'Rows of some days')" 1
	refused 'SELECT snowflake_next()' 42501 'programs must supply the ids'
}

# The defaults keep new functions from the role app.
script_plans()
{
	fresh planned
	sql 'ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC'
	script planned -v layout=twitter
	sql "$(manual 'Partitioning by id'); GRANT ALL ON FUNCTION snowflake_time, snowflake_machine, snowflake_sequence TO app"
	prunes
	same "$(sql 'SET ROLE app; EXPLAIN VERBOSE SELECT snowflake_time(n), snowflake_machine(n), snowflake_sequence(n)
		     FROM generate_series(1::bigint, 2) n' | grep -o -e snowflake -e '>> [0-9]*' | xargs)" '>> 22 >> 12 >> 0'
}

# Files play the device and sysfs, and the host's layout changes after the script has run.
script_translates()
{
	local kind host stated id result word

	fresh translating
	mkdir -m 755 "$WORK/sys"
	sed "s|/sys/class/misc/snowflake|$WORK/sys|; s|('/dev/snowflake')|('$WORK/sys/id')|" "$SCRIPT" >"$WORK/faked.sql"
	local SCRIPT=$WORK/faked.sql
	script translating -v layout=twitter
	# The function has a superuser's rights, and must not take these for the catalog's types.
	sql 'CREATE DOMAIN pg_temp.text AS int CHECK (false); CREATE DOMAIN pg_temp.regprocedure AS int CHECK (false)'
	while IFS='|' read -r kind host stated id result; do
		rm -f "$WORK"/sys/*
		host=$(sql "SELECT _snowflake_parse('$host') ->> 'layout'")
		script_again translating "$stated"
		for word in $host "machine_shift=$((!${host: -1}))" "id=${id//[a-z_]/0}"; do
			echo "${word#*=}" >"$WORK/sys/${word%=*}"
		done
		chmod 644 "$WORK"/sys/*
		case $kind in
		translate)	is 'SELECT snowflake_next()' "$result" ;;
		outside)	refused 'SELECT snowflake_next()' 2200H "The host has \"$host\"" ;;
		differs)	refused 'SELECT snowflake_next()' 55000 "The host has \"$host\""
				contains "$(sql 'SELECT snowflake_next()' | grep -o 'differs in.*' || true)" "$id" ;;
		esac
	done < <(cases 'translate|outside|differs')
	[[ -s $WORK/sys/id ]]

	rm "$WORK"/sys/*
	script_again translating discord
	(umask 022 && echo $((EPOCHSECONDS * 1000 - 1288834974657 << 22)) >"$WORK/sys/id")
	refused 'SELECT snowflake_next()' 55000 'over a day from the present'
}

check 'the extension adopts the layout of snowflake.sql, and gives its results' same_results
check "the script's functions are taken over, with defaults and privileges" adoption
check 'a function that snowflake.sql did not make is left alone' foreign_function
check "neither installer runs a function of the database's owner" search_path
check 'snowflake.sql fails with status 3, and changes nothing' script_failures
check 'snowflake.sql works in other clients, and with CRLF' other_clients
check 'a grant of the shard privilege by a mere owner is not taken over' owners_grants
check "snowflake.sql runs inside a migration's transaction" in_transaction
check "the script reads every text, and its layout changes only by starting again" script_sets_layout
check 'no role has the shard form until it is granted' shard_privilege
check 'on a managed database the script decodes and gives ranges' managed
check "the script's functions prune partitions, and are inlined" script_plans
check "the script translates the host's ids as the library does" script_translates
