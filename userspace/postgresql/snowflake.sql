-- SPDX-License-Identifier: MIT
--
-- Ids for a PostgreSQL server that cannot take the extension devsnowflake. Run it in
-- each database. To draw ids it must be run by a superuser:
--
--     sudo -u postgres psql DATABASE -v layout=twitter -f snowflake.sql
--
--     -v layout=TEXT           needed the first time, and never changes
--     -v stand_in=on           for tests only: ids without the module or a superuser
--     -v stand_in_machine=N    the stand-in's machine id, in place of a random one
--
-- For a client other than psql, drop the lines that begin with a backslash, and SET
-- devsnowflake.layout and so on instead. What is left is one statement, which may be
-- part of a transaction.
--
-- The layout's numbers are written into the functions, so those that do not draw are
-- immutable and need no module.

\set ON_ERROR_STOP on
\if :{?layout} \\ SET devsnowflake.layout = :'layout'; \endif
\if :{?stand_in} \\ SET devsnowflake.stand_in = :'stand_in'; \endif
\if :{?stand_in_machine} \\ SET devsnowflake.stand_in_machine = :'stand_in_machine'; \endif

DO $script$
DECLARE
	-- The database's owner controls the search path and what is on it. It chooses where
	-- the functions go, and nothing else.
	home CONSTANT pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
	path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
	safe CONSTANT pg_catalog.text := pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

	stand_in CONSTANT boolean := nullif(current_setting('devsnowflake.stand_in', true), '')::boolean IS TRUE;
	machine CONSTANT bigint := nullif(nullif(current_setting('devsnowflake.stand_in_machine', true), '')::bigint, -1);
	counter CONSTANT pg_catalog.text := home || '.snowflake_stand_in';
	shard CONSTANT pg_catalog.text := home || '.snowflake_next(bigint)';
	signatures CONSTANT pg_catalog.text[] := '{
		snowflake_next(), snowflake_next(bigint), snowflake_time(bigint), snowflake_machine(bigint),
		snowflake_sequence(bigint), snowflake_min_id(timestamptz), snowflake_max_id(timestamptz),
		"snowflake_compose(timestamptz, bigint, bigint)", snowflake_layout(), snowflake_set_layout(text),
		_snowflake_parse(text), _snowflake_host(text), _snowflake_same(jsonb), _snowflake_draw(jsonb),
		"_snowflake_stand_in(regclass, bigint)", _snowflake_shard(bigint), _snowflake_single(bigint)}';
	given CONSTANT pg_catalog.text := nullif(current_setting('devsnowflake.layout', true), '');
	-- Scripts before 0.4.0 made no helpers.
	upgrading CONSTANT boolean := to_regprocedure(home || '._snowflake_parse(text)') IS NULL;
	stored pg_catalog.text;
	constants pg_catalog.jsonb;
	host pg_catalog.jsonb;
	item pg_catalog.text;
	number pg_catalog.text;

	-- The schema's owner can put another function under any of our names. So ours call each
	-- other only from RETURN bodies, which are bound when they are made.
	readers CONSTANT pg_catalog.text := $readers$

-- The constants of a layout. Two layouts with the same "ids" issue and decode the same ids.
CREATE OR REPLACE FUNCTION @schema@._snowflake_parse(layout text) RETURNS jsonb
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	keys CONSTANT text[] := '{epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits, machine_low,
				  worker_bits, not_before_ms}';
	lowest CONSTANT bigint[] := '{0, 1, 1, 0, 1, 0, 0, 0}';
	highest CONSTANT bigint[] := '{9000000000000, 60000, 63, 61, 62, 1, 61, 9223372036854775807}';
	-- presets: names CONSTANT text := '@names@';
	names CONSTANT text := 'twitter, discord, instagram, sonyflake, sonyflake2, js53, mastodon, tsid, pgedge or yitter';
	-- end of presets
	given numeric[] := array_fill(NULL::numeric, '{8}');
	fields bigint[];
	preset text;
	word text;
	why text;
	i int;
BEGIN
	FOR word IN SELECT m[1] FROM regexp_matches(layout, E'[^ \t-\r\\u00a0]+', 'g') m LOOP
		i := array_position(keys, split_part(word, '=', 1));
		IF octet_length(word) > 40 THEN
			why := format('''%s...'' is too long for a word of a layout', left(word, 40));
		ELSIF given[i] IS NOT NULL OR (i IS NULL AND preset IS NOT NULL AND word ~ '^layout=|^[^=]*$') THEN
			why := format('''%s'' gives %s a second time', word, coalesce(keys[i], 'layout'));
		ELSIF i IS NOT NULL THEN
			given[i] := CASE word WHEN 'machine_low' THEN '1' ELSE substring(word, '^[a-z_]+=([0-9]{1,18})$') END;
			IF (given[i] BETWEEN lowest[i] AND highest[i]) IS NOT TRUE THEN
				why := format('''%s'' needs a decimal number from %s to %s, of up to 18 digits', word, lowest[i], highest[i]);
			END IF;
		ELSIF word ~ '^layout=|^[^=]*$' THEN
			preset := regexp_replace(word, '^layout=', '');
		ELSE
			why := format('''%s'' is not part of a layout, which has layout, %s', word,
				      array_to_string(keys[1:7], ', '));
		END IF;
		EXIT WHEN why IS NOT NULL;
	END LOOP;
	IF NOT FOUND THEN
		why := 'the layout is empty';
	END IF;

	fields := CASE lower(coalesce(preset, 'twitter') COLLATE "C")
		-- presets: WHEN '@name@' THEN '{@epoch_ms@, @tick_ms@, @time_bits@, @machine_bits@, @sequence_bits@, @machine_low@}'
		WHEN 'twitter' THEN '{1288834974657, 1, 41, 10, 12, 0}'
		WHEN 'discord' THEN '{1420070400000, 1, 42, 10, 12, 0}'
		WHEN 'instagram' THEN '{1314220021721, 1, 41, 13, 10, 0}'
		WHEN 'sonyflake' THEN '{1409529600000, 10, 39, 16, 8, 1}'
		WHEN 'sonyflake2' THEN '{1735689600000, 10, 39, 16, 8, 1}'
		WHEN 'js53' THEN '{1767225600000, 1, 41, 5, 7, 0}'
		WHEN 'mastodon' THEN '{0, 1, 48, 0, 16, 0}'
		WHEN 'tsid' THEN '{1577836800000, 1, 42, 10, 12, 0}'
		WHEN 'pgedge' THEN '{1672531200000, 1, 41, 10, 12, 0}'
		WHEN 'yitter' THEN '{1582136402000, 1, 41, 6, 6, 0}'
		-- end of presets
	END;
	IF fields IS NULL THEN
		why := format('''%s'' is not one of %s', preset, names);
	ELSIF why IS NULL THEN
		fields := ARRAY(SELECT coalesce(given[k], fields[k]) FROM generate_series(1, 6) k);
		IF given[7] > fields[4] THEN
			why := format('worker_bits=%s is more than machine_bits=%s', given[7], fields[4]);
		ELSIF fields[4] + fields[5] > least(62, 64 - fields[3]) THEN
			why := format('time_bits=%s machine_bits=%s sequence_bits=%s do not fit: an id has 64 bits, and the last two may share 62',
				      VARIADIC fields[3:5]);
		END IF;
	END IF;
	IF why IS NOT NULL THEN
		RAISE invalid_parameter_value USING
			MESSAGE = 'invalid snowflake layout: ' || why,
			HINT = 'Give a preset''s name, or the line that "snowflake match" prints.';
	END IF;

	RETURN to_jsonb(ids) || jsonb_build_object('ids', ids::text, 'layout',
		format(array_to_string(keys[1:6], '=%s ') || '=%s', VARIADIC fields))
	  FROM (SELECT fields[1] AS epoch_ms, fields[2] AS tick_ms,
		       machine_bits, ~(-1::bigint << machine_bits) AS machine_max,
		       sequence_bits, ~(-1::bigint << sequence_bits) AS sequence_max,
		       low AS machine_low, (1 - low) * sequence_bits AS machine_shift, low * machine_bits AS sequence_shift,
		       machine_bits + sequence_bits AS time_shift,
		       ~(-1::bigint << least(fields[3]::int, 63 - machine_bits - sequence_bits)) AS last_tick
		  FROM (VALUES (fields[4]::int, fields[5]::int, least(fields[4], fields[6]))) v(machine_bits, sequence_bits, low)) ids;
END $$;

-- The host's "layout", and how many ticks its epoch is "ahead" of that of the layout own.
-- It is empty without the module, and an error if the host's ids cannot be translated.
CREATE OR REPLACE FUNCTION @schema@._snowflake_host(own text) RETURNS jsonb
LANGUAGE plpgsql PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	keys CONSTANT text[] := '{epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits, machine_low}';
	stated CONSTANT bigint[] := ARRAY(SELECT m[1] FROM regexp_matches(own, '[0-9]+', 'g') m);
	host bigint[];
	layout text;
	differs text;
BEGIN
	IF has_function_privilege('pg_read_file(text, bigint, bigint, boolean)', 'EXECUTE') THEN
		host := ARRAY(SELECT pg_read_file('/sys/class/misc/snowflake/' || unnest(keys[1:5] || '{machine_shift}'), 0, 32, true));
	END IF;
	IF host[1] IS NULL THEN
		RETURN '{}';
	END IF;
	host[6] := (host[6] = 0)::int;
	layout := format(array_to_string(keys, '=%s ') || '=%s', VARIADIC host);
	differs := string_agg(keys[i], ' and ') FROM generate_series(1, 6) i
		WHERE CASE i WHEN 1 THEN host[2] = stated[2] AND mod(host[1] - stated[1], host[2]) <> 0
			     WHEN 3 THEN false
			     ELSE host[i] <> stated[i] AND (i < 6 OR host[4] > 0) END;
	IF differs IS NOT NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'the loaded module has another layout, which differs in ' || differs,
			DETAIL = format('The host has "%s", and the database "%s".', layout, own),
			HINT = 'Load the module with the layout of the database.';
	END IF;
	RETURN jsonb_build_object('layout', layout, 'ahead', (host[1] - stated[1]) / host[2]);
END $$;

	$readers$;

	-- In these, @name@ stands for a constant of _snowflake_parse(), @ahead@ for that of
	-- _snowflake_host(), and @tick@ for the tick that holds the time t.
	functions pg_catalog.text := $functions$

-- This body is a stored format: the extension and later scripts read the layout from it.
CREATE OR REPLACE FUNCTION @schema@.snowflake_layout() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$SELECT '@layout@'$$;

CREATE OR REPLACE FUNCTION @schema@._snowflake_same(constants jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF constants IS NULL THEN
		RAISE invalid_parameter_value USING MESSAGE = 'no snowflake layout was named';
	ELSIF constants ->> 'ids' <> '@ids@' THEN
		RAISE dependent_objects_still_exist USING
			MESSAGE = 'cannot change this database''s snowflake layout from "@layout@"',
			HINT = 'Stored ids would change their meaning, and could repeat. If there are none, drop the functions and run snowflake.sql again.';
	END IF;
	RETURN '@layout@';
END $$;

CREATE OR REPLACE FUNCTION @schema@.snowflake_set_layout(layout text DEFAULT NULL) RETURNS text
LANGUAGE sql RETURN @schema@._snowflake_same(@schema@._snowflake_parse(layout));

-- An id of the device, translated. To read the host's layout costs several ids. So if host is
-- NULL, the epoch is taken to be where it was when the script ran, and the result is NULL
-- unless that gives the id the present time to within 10 ms.
-- An empty search path costs less than a named one. It puts the caller's temporary types
-- first, so this body qualifies each type whose name is no keyword.
CREATE OR REPLACE FUNCTION @schema@._snowflake_draw(host jsonb) RETURNS bigint
LANGUAGE plpgsql PARALLEL SAFE SET search_path = '' AS $$
DECLARE
	id bigint;
	tick bigint;
	held boolean;
	age_ms float;
BEGIN
	IF NOT has_function_privilege('pg_read_file(pg_catalog.text)'::pg_catalog.regprocedure, 'EXECUTE') THEN
		RAISE insufficient_privilege USING
			MESSAGE = format('snowflake_next() belongs to %I, who may not read /dev/snowflake', current_user),
			HINT = 'Have a superuser run snowflake.sql in this database again. On a managed database, programs must supply the ids.';
	END IF;
	id := pg_read_file('/dev/snowflake')::bigint;
	tick := (id >> @time_shift@) + coalesce((host -> 'ahead')::bigint, @ahead@);
	held := tick BETWEEN 0 AND @last_tick@;
	age_ms := date_part('epoch', clock_timestamp()) * 1000 - @epoch_ms@ - tick * @tick_ms@::float;

	IF host IS NULL AND NOT (held AND age_ms BETWEEN -10 AND @tick_ms@ + 10) THEN
		RETURN NULL;
	ELSIF host = '{}' AND abs(age_ms) > 86400000 THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'the device''s ids are over a day from the present in this database''s layout',
			HINT = 'Let the server read /sys/class/misc/snowflake, which has the host''s layout.';
	ELSIF NOT held THEN
		RAISE sequence_generator_limit_exceeded USING
			MESSAGE = 'the present time is outside the years of the layout "@layout@"',
			DETAIL = format('The host has "%s".', host ->> 'layout'),
			HINT = 'Check its epoch_ms and time_bits, and the clock.';
	END IF;
	RETURN (tick << @time_shift@) | (id & ~(-1::bigint << @time_shift@));
END $$;

-- The counter holds the tick and the sequence of the last id. If machine is NULL, it is a hash
-- of the session's process id. random() would disturb a test that calls setseed().
CREATE OR REPLACE FUNCTION @schema@._snowflake_stand_in(counter regclass, machine bigint)
RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	t CONSTANT timestamptz := clock_timestamp();
	tick CONSTANT numeric := @tick@;
	first CONSTANT bigint := CASE WHEN machine IS NULL THEN uuid_hash_extended(gen_random_uuid(), 0) ELSE 0 END;
	n bigint;
BEGIN
	-- Rolling this block back frees the lock at once, and leaves the counter as it is.
	BEGIN
		PERFORM pg_advisory_xact_lock(x'736e6f77'::int, 0);
		n := nextval(counter);
		IF n >> @sequence_bits@ < tick AND tick <= @last_tick@ THEN
			n := setval(counter, (tick::bigint << @sequence_bits@) | (first & @sequence_max@));
		END IF;
		RAISE no_data_found;
	EXCEPTION WHEN no_data_found THEN
	END;
	IF tick < 0 OR greatest(tick, n >> @sequence_bits@) > @last_tick@ THEN
		RAISE sequence_generator_limit_exceeded USING
			MESSAGE = 'the present time is outside the years of the layout "@layout@"',
			DETAIL = 'This is the stand-in.', HINT = 'Check its epoch_ms and time_bits, and the clock.';
	END IF;
	machine := coalesce(machine, hashint8extended(pg_backend_pid(), timestamp_hash(pg_postmaster_start_time() AT TIME ZONE 'UTC')));
	RETURN (n >> @sequence_bits@ << @time_shift@) | ((n & @sequence_max@) << @sequence_shift@) |
	       ((machine & @machine_max@) << @machine_shift@);
END $$;

-- The shard in its place. NULL is an error too.
CREATE OR REPLACE FUNCTION @schema@._snowflake_shard(shard bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF shard IS NULL OR shard NOT BETWEEN 0 AND @machine_max@ THEN
		RAISE numeric_value_out_of_range USING MESSAGE = format('shard %L is not from 0 to @machine_max@', shard);
	END IF;
	RETURN shard << @machine_shift@;
END $$;

-- Its argument, if the host has a single machine id. A module before 0.4.0 has, and shows no count.
CREATE OR REPLACE FUNCTION @schema@._snowflake_single(id bigint) RETURNS bigint
LANGUAGE plpgsql PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	machines CONSTANT bigint := pg_read_file('/sys/class/misc/snowflake/machine_count', 0, 32, true);
BEGIN
	IF machines > 1 THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'this host has several machine ids, so its ids would repeat in a shard',
			HINT = 'Load the module without machine_count.';
	ELSIF machines IS NULL AND pg_read_file('/sys/class/misc/snowflake/machine_id', 0, 32, true) IS NULL THEN
		RAISE undefined_file USING
			MESSAGE = 'a shard needs /sys/class/misc/snowflake, which is missing',
			HINT = 'Load the module, and let the server read that directory.';
	END IF;
	RETURN id;
END $$;

CREATE OR REPLACE FUNCTION @schema@.snowflake_time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (timestamp 'epoch' + ((id >> @time_shift@) * @tick_ms@ + @epoch_ms@) * interval '1 millisecond') AT TIME ZONE 'UTC';

CREATE OR REPLACE FUNCTION @schema@.snowflake_machine(id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN (id >> @machine_shift@) & @machine_max@;

CREATE OR REPLACE FUNCTION @schema@.snowflake_sequence(id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN (id >> @sequence_shift@) & @sequence_max@;

-- Outside the layout's years these two are clamped, so that a range wholly outside is empty.
CREATE OR REPLACE FUNCTION @schema@.snowflake_min_id(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @tick@ > @last_tick@ THEN 9223372036854775807 ELSE greatest(@tick@, 0)::bigint << @time_shift@ END;

CREATE OR REPLACE FUNCTION @schema@.snowflake_max_id(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @tick@ < 0 THEN -1 ELSE ~(~ least(@tick@, @last_tick@)::bigint << @time_shift@) END;

CREATE OR REPLACE FUNCTION @schema@.snowflake_compose(t timestamptz, machine bigint, sequence bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = '' AS $$
DECLARE
	tick CONSTANT numeric := @tick@;
BEGIN
	IF machine NOT BETWEEN 0 AND @machine_max@ THEN
		RAISE numeric_value_out_of_range USING MESSAGE = format('machine %L is not from 0 to @machine_max@', machine);
	ELSIF sequence NOT BETWEEN 0 AND @sequence_max@ THEN
		RAISE numeric_value_out_of_range USING MESSAGE = format('sequence %L is not from 0 to @sequence_max@', sequence);
	ELSIF tick NOT BETWEEN 0 AND @last_tick@ THEN
		RAISE datetime_field_overflow USING
			MESSAGE = format('%s is %s of the layout', t, CASE WHEN tick < 0 THEN 'before the epoch' ELSE 'after the end' END),
			HINT = 'Ids hold times from snowflake_time(0) to snowflake_time(snowflake_max_id(''infinity'')).';
	END IF;
	RETURN (tick::bigint << @time_shift@) | (machine << @machine_shift@) | (sequence << @sequence_shift@);
END $$;

	$functions$;
BEGIN
	IF home IS NULL THEN
		RAISE invalid_schema_name USING MESSAGE = 'no schema has been selected to create in';
	END IF;
	IF EXISTS (SELECT FROM pg_extension
		    WHERE extname = 'devsnowflake' AND extnamespace = home::regnamespace) THEN
		RAISE duplicate_function USING
			MESSAGE = 'the extension devsnowflake already provides these functions',
			HINT = 'This database does not need snowflake.sql.';
	END IF;

	-- Another role may own the functions that exist, so their source is read and never run.
	-- Before 0.3.0 there was no snowflake_layout(), and three other functions give its numbers.
	WITH old AS (
		SELECT jsonb_object_agg(name, regexp_replace(pg_get_functiondef(oid), '::[a-z]+|[''() ]', '', 'g')) AS bare,
		       jsonb_object_agg(name, nullif(split_part(prosrc, '''', 2), '')) AS quoted
		  FROM unnest('{snowflake_layout(), snowflake_time(bigint), snowflake_min_id(timestamptz), snowflake_next(bigint)}'::text[]) name
		  JOIN pg_proc ON oid = to_regprocedure(home || '.' || name))
	SELECT coalesce(quoted ->> 'snowflake_layout()',
			'epoch_ms=' || clock[3] || ' tick_ms=' || clock[2] || ' time_bits=' || bit_count(last_tick::bit(64)) ||
			' machine_bits=' || bits || ' sequence_bits=' || clock[1]::int - bits || ' machine_low=' || (field[2] = '0')::int)
	  INTO stored
	  FROM old, regexp_match(bare ->> 'snowflake_time(bigint)', 'id>>([0-9]+)[*]([0-9]+)[+]([0-9]+)') clock,
	       CAST(substring(bare ->> 'snowflake_min_id(timestamptz)', '>([0-9]+)THEN') AS bigint) last_tick,
	       regexp_match(bare ->> 'snowflake_next(bigint)', '&~([0-9]+)<<([0-9]+)') field,
	       bit_count(field[1]::bigint::bit(64)) bits;
	item := min(to_regprocedure(home || '.' || name)::text) FROM unnest(signatures) name WHERE name LIKE 'snowflake%';
	IF stored IS NULL AND item IS NOT NULL THEN
		RAISE duplicate_function USING
			MESSAGE = format('%s already exists, but not the functions that hold its layout', item),
			HINT = 'Restore them from a dump, or run snowflake.sql in another schema.';
	ELSIF stored IS NULL AND given IS NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'this database has no snowflake layout',
			HINT = 'State that of your ids, as in psql -v layout=twitter, or SET devsnowflake.layout = ''twitter''; before the script.';
	END IF;

	EXECUTE replace(readers, '@schema@', home);
	EXECUTE format($$SELECT c, CASE WHEN NOT $2 THEN %1$s._snowflake_host(c ->> 'layout') END
			   FROM %1$s._snowflake_parse($1) c$$, home)
		INTO constants, host USING coalesce(stored, given), stand_in;
	IF (constants -> 'epoch_ms')::bigint BETWEEN 1e8 AND 9e9 THEN
		RAISE WARNING 'epoch_ms=% is in 1970 and looks like seconds', constants -> 'epoch_ms';
	END IF;
	IF stored IS NULL AND to_regclass(counter) IS NOT NULL THEN
		EXECUTE format('ALTER SEQUENCE %s RESTART', counter);
	END IF;

	IF stand_in THEN
		RAISE WARNING 'snowflake_next() is a stand-in for tests: its ids are unique only in this database';
		IF machine NOT BETWEEN 0 AND (constants -> 'machine_max')::bigint THEN
			RAISE numeric_value_out_of_range USING
				MESSAGE = format('stand_in_machine %L is not from 0 to %s', machine, constants -> 'machine_max');
		ELSIF to_regclass(counter) IS NULL THEN
			EXECUTE format('CREATE SEQUENCE %s', counter);
		END IF;
		functions := functions || format($$
			CREATE OR REPLACE FUNCTION @schema@.snowflake_next() RETURNS bigint LANGUAGE sql SECURITY DEFINER
			RETURN @schema@._snowflake_stand_in('%s'::regclass, %L::bigint);
		$$, counter::regclass::oid, machine);
	ELSE
		-- It reads the device and the host's layout with its owner's rights, and nothing else.
		functions := functions || $$
			CREATE OR REPLACE FUNCTION @schema@.snowflake_next() RETURNS bigint LANGUAGE sql SECURITY DEFINER PARALLEL SAFE
			RETURN coalesce(@schema@._snowflake_draw(NULL::jsonb),
					@schema@._snowflake_draw(@schema@._snowflake_host('@layout@'::text)));
		$$;
	END IF;
	-- SET keeps it from being inlined into a plan that another role might run. The host is
	-- checked on both sides of the draw, since a reload may come between any two reads.
	functions := functions || format($$
		CREATE OR REPLACE FUNCTION @schema@.snowflake_next(shard bigint) RETURNS bigint
		LANGUAGE sql SECURITY DEFINER PARALLEL %1$s SET search_path = ''
		RETURN %2$s(%2$s(@schema@._snowflake_shard(shard)) |
			    (@schema@.snowflake_next() & ~(@machine_max@::bigint << @machine_shift@)))
	$$, CASE WHEN stand_in THEN 'UNSAFE' ELSE 'SAFE' END, CASE WHEN NOT stand_in THEN '@schema@._snowflake_single' END);

	functions := replace(functions, '@tick@', $$floor((extract(epoch FROM t AT TIME ZONE 'UTC') * 1000 - @epoch_ms@) / @tick_ms@)$$);
	FOR item, number IN SELECT * FROM jsonb_each_text(constants || jsonb_build_object('ahead', coalesce(host -> 'ahead', '0'))) LOOP
		functions := replace(functions, '@' || item || '@', number);
	END LOOP;
	EXECUTE replace(functions, '@schema@', home);

	-- No role has the shard form by default, as all had before 0.4.0. A former owner's grants
	-- end too: the extension would take them for a superuser's, once a superuser is the owner.
	FOR item IN
		SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
		  FROM pg_proc p, aclexplode(coalesce(proacl, acldefault('f', proowner))), pg_roles former
		 WHERE p.oid = shard::regprocedure AND grantee <> proowner AND former.oid = proowner
		   AND (stored IS NULL OR (upgrading AND grantee = 0) OR (NOT rolsuper AND rolname <> current_user))
	LOOP
		EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', shard, item);
		IF stored IS NOT NULL THEN
			RAISE WARNING '% may no longer call %, until it is granted', item, shard;
		END IF;
	END LOOP;
	-- Replacing a function keeps its owner, who could change it again. A role that may call
	-- a function needs its helpers too, whatever the default privileges are.
	FOREACH item IN ARRAY signatures LOOP
		EXECUTE format('ALTER FUNCTION %s.%s OWNER TO CURRENT_USER', home, item);
		IF starts_with(item, '_') THEN
			EXECUTE format('GRANT EXECUTE ON FUNCTION %s.%s TO PUBLIC', home, item);
		END IF;
	END LOOP;

	EXECUTE format('SELECT %s.snowflake_set_layout($1)', home) USING coalesce(given, stored);
	PERFORM set_config('search_path', path, true);
END
$script$;

\if :{?layout} \\ RESET devsnowflake.layout; \endif
\if :{?stand_in} \\ RESET devsnowflake.stand_in; \endif
\if :{?stand_in_machine} \\ RESET devsnowflake.stand_in_machine; \endif
