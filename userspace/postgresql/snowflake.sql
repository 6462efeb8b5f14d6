-- SPDX-License-Identifier: MIT
--
-- Ids for a PostgreSQL server that cannot take the extension devsnowflake. Run it in
-- each database, as a superuser:
--
--     sudo -u postgres psql DATABASE -v layout=twitter -f snowflake.sql
--
--     -v layout=TEXT           without it, the database's own layout or else the host's
--     -v stand_in=on           for tests only: ids without the module or a superuser
--     -v stand_in_machine=N    the stand-in's machine id, in place of a random one
--
-- For a client other than psql, drop the lines that begin with a backslash, and SET
-- devsnowflake.layout and so on instead. What is left is one statement, which may be
-- part of a transaction.
--
-- The layout is written into one function, _snowflake_constants(). The planner folds it into
-- the others, so that those that do not draw are immutable and need no module.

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
		_snowflake_constants(), _snowflake_parse(text), _snowflake_host(jsonb), _snowflake_tick(timestamptz),
		"_snowflake_store(text, jsonb, jsonb, jsonb)", "_snowflake_stand_in(jsonb, numeric, regclass, bigint)",
		"_snowflake_draw(jsonb, jsonb)", "_snowflake_field(jsonb, text, text, bigint)",
		"_snowflake_held(jsonb, timestamptz, numeric)"}';
	stored pg_catalog.text;
	item pg_catalog.text;
	fits boolean;

	-- The schema's owner can put another function under any of our names. So ours call each
	-- other only from RETURN bodies, which are bound when they are made. @c@ stands for a call
	-- of _snowflake_constants().
	functions CONSTANT pg_catalog.text := $functions$

-- snowflake_set_layout() writes this one.
CREATE OR REPLACE FUNCTION @schema@._snowflake_constants() RETURNS jsonb LANGUAGE sql RETURN NULL::jsonb;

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

-- The host's "layout", and how many ticks its epoch is "ahead" of that of the constants c.
-- It is empty without the module, and an error if the host's ids cannot be translated.
CREATE OR REPLACE FUNCTION @schema@._snowflake_host(c jsonb) RETURNS jsonb
LANGUAGE plpgsql PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	keys CONSTANT text[] := '{epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits, machine_low}';
	stated CONSTANT bigint[] := ARRAY(SELECT c ->> unnest(keys));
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
			     ELSE host[i] <> stated[i] AND (i < 6 OR host[4] > 0) END;
	IF differs IS NOT NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'the loaded module has another layout, which differs in ' || differs,
			DETAIL = format('The host has "%s", and the database "%s".', layout, c ->> 'layout'),
			HINT = 'Load the module with the layout of the database.';
	END IF;
	RETURN jsonb_build_object('layout', layout, 'ahead', (host[1] - stated[1]) / host[2]);
END $$;

-- Writes the constants new in place of old, unless something uses those.
CREATE OR REPLACE FUNCTION @schema@._snowflake_store(home text, old jsonb, new jsonb, host jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	ours CONSTANT oid[] := ARRAY(SELECT to_regprocedure(home || '.snowflake_' || unnest(ARRAY[
		'next()', 'next(bigint)', 'time(bigint)', 'machine(bigint)', 'sequence(bigint)',
		'min_id(timestamptz)', 'max_id(timestamptz)', 'compose(timestamptz, bigint, bigint)'])));
	item text;
BEGIN
	IF new IS NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'no layout was named, and none can be taken from the module',
			HINT = 'Name one, as in psql -v layout=twitter. Or load the module, and run this as a superuser and without stand_in.';
	ELSIF (new -> 'epoch_ms')::bigint BETWEEN 1e8 AND 9e9 THEN
		RAISE WARNING 'epoch_ms=% is in 1970 and looks like seconds', new -> 'epoch_ms';
	END IF;
	-- This body is a stored format: the extension and later scripts read the layout from it.
	-- The planner calls it often, and PL/pgSQL compiles it only once in a session.
	new := new || jsonb_build_object('ahead', coalesce(host -> 'ahead', '0'));
	EXECUTE format('CREATE OR REPLACE FUNCTION %s._snowflake_constants() RETURNS jsonb
			LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS %L',
		       home, format('BEGIN RETURN %L::pg_catalog.jsonb; END', new));

	IF old -> 'ids' <> new -> 'ids' THEN
		-- The catalog does not record what a function calls if its body is a string.
		SELECT pg_describe_object(classid, objid, objsubid) INTO item FROM pg_depend
			WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY(ours)
			  AND (classid, objid) IS DISTINCT FROM (refclassid, ours[2])
			UNION ALL SELECT pg_describe_object(tableoid, oid, 0) FROM pg_proc
			WHERE (provolatile = 'i' OR EXISTS (SELECT FROM pg_depend d
				WHERE refclassid = 'pg_proc'::regclass AND (classid = 'pg_class'::regclass OR
				  EXISTS (SELECT FROM pg_attrdef a JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
					   WHERE (a.tableoid, a.oid) = (d.classid, d.objid) AND attgenerated <> ''))))
			  AND proname !~ '^_?snowflake_(next|time|machine|sequence|m.._id|compose|set_layout|held)$'
			  AND prosrc ~* '[[:<:]]snowflake_(time|machine|sequence|m.._id|compose)[[:>:]]' LIMIT 1;
		IF FOUND THEN
			RAISE dependent_objects_still_exist USING
				MESSAGE = 'cannot change this database''s snowflake layout',
				DETAIL = format('It is used by %s.', item),
				HINT = 'Stored ids would change their meaning. Use another database for another layout.';
		END IF;
		IF to_regclass(home || '.snowflake_stand_in') IS NOT NULL THEN
			EXECUTE format('ALTER SEQUENCE %s.snowflake_stand_in RESTART', home);
		END IF;
	END IF;
	-- Cached plans hold the old constants. One is made again only if a function that it names changes.
	FOR item IN SELECT objid::regprocedure FROM pg_depend WHERE classid = refclassid AND refclassid = 'pg_proc'::regclass
		AND refobjid = to_regprocedure(home || '._snowflake_constants()')
	LOOP
		EXECUTE format('ALTER FUNCTION %s COST 100', item);
	END LOOP;
	RETURN new ->> 'layout';
END $$;

-- An id of the device, translated. To read the host's layout costs several ids. So if host is
-- NULL, the epoch is taken to be where it was when c was written, and the result is NULL
-- unless that gives the id the present time to within 10 ms.
-- An empty search path costs less than a named one. It puts the caller's temporary types
-- first, so this body qualifies each type whose name is no keyword.
CREATE OR REPLACE FUNCTION @schema@._snowflake_draw(c jsonb, host jsonb) RETURNS bigint
LANGUAGE plpgsql PARALLEL SAFE SET search_path = '' AS $$
DECLARE
	time_shift CONSTANT int := (c -> 'time_shift')::int;
	tick_ms CONSTANT float := (c -> 'tick_ms')::int;
	id bigint;
	tick bigint;
	held boolean;
	age_ms float;
BEGIN
	IF NOT has_function_privilege('pg_read_file(pg_catalog.text)'::pg_catalog.regprocedure, 'EXECUTE') THEN
		RAISE insufficient_privilege USING
			MESSAGE = format('snowflake_next() belongs to %I, who may not read /dev/snowflake', current_user),
			HINT = 'Have a superuser run snowflake.sql in this database again.';
	END IF;
	id := pg_read_file('/dev/snowflake')::bigint;
	tick := (id >> time_shift) + coalesce(host -> 'ahead', c -> 'ahead')::bigint;
	held := tick BETWEEN 0 AND (c -> 'last_tick')::bigint;
	age_ms := date_part('epoch', clock_timestamp()) * 1000 - (c -> 'epoch_ms')::bigint - tick * tick_ms;

	IF host IS NULL AND NOT (held AND age_ms BETWEEN -10 AND tick_ms + 10) THEN
		RETURN NULL;
	ELSIF host = '{}' AND abs(age_ms) > 86400000 THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'the device''s ids are over a day from the present in this database''s layout',
			HINT = 'Let the server read /sys/class/misc/snowflake, which has the host''s layout.';
	ELSIF NOT held THEN
		RAISE sequence_generator_limit_exceeded USING
			MESSAGE = format('the present time is outside the years of the layout "%s"', c ->> 'layout'),
			DETAIL = format('The host has "%s".', host ->> 'layout'),
			HINT = 'Check its epoch_ms and time_bits, and the clock.';
	END IF;
	RETURN (tick << time_shift) | (id & ~(-1::bigint << time_shift));
END $$;

-- The counter holds the tick and the sequence of the last id. If machine is NULL, it is a hash
-- of the session's process id. random() would disturb a test that calls setseed().
CREATE OR REPLACE FUNCTION @schema@._snowflake_stand_in(c jsonb, tick numeric, counter regclass, machine bigint)
RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	bits CONSTANT int := c -> 'sequence_bits';
	sequence_max CONSTANT bigint := c -> 'sequence_max';
	last_tick CONSTANT bigint := c -> 'last_tick';
	first CONSTANT bigint := CASE WHEN machine IS NULL THEN uuid_hash_extended(gen_random_uuid(), 0) ELSE 0 END;
	n bigint;
BEGIN
	-- Rolling this block back frees the lock at once, and leaves the counter as it is.
	BEGIN
		PERFORM pg_advisory_xact_lock(x'736e6f77'::int, 0);
		n := nextval(counter);
		IF n >> bits < tick AND tick <= last_tick THEN
			n := setval(counter, (tick::bigint << bits) | (first & sequence_max));
		END IF;
		RAISE no_data_found;
	EXCEPTION WHEN no_data_found THEN
	END;
	IF tick < 0 OR greatest(tick, n >> bits) > last_tick THEN
		RAISE sequence_generator_limit_exceeded USING
			MESSAGE = format('the present time is outside the years of the layout "%s"', c ->> 'layout'),
			DETAIL = 'This is the stand-in.', HINT = 'Check its epoch_ms and time_bits, and the clock.';
	END IF;
	machine := coalesce(machine, hashint8extended(pg_backend_pid(), timestamp_hash(pg_postmaster_start_time() AT TIME ZONE 'UTC')));
	RETURN (n >> bits << (c -> 'time_shift')::int) | ((n & sequence_max) << (c -> 'sequence_shift')::int) |
	       ((machine & (c -> 'machine_max')::bigint) << (c -> 'machine_shift')::int);
END $$;

-- The value n in its place as the field "machine" or "sequence". NULL is an error too.
CREATE OR REPLACE FUNCTION @schema@._snowflake_field(c jsonb, field text, argument text, n bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF n IS NULL OR n NOT BETWEEN 0 AND (c -> (field || '_max'))::bigint THEN
		RAISE numeric_value_out_of_range USING
			MESSAGE = format('%s %L is not from 0 to %s', argument, n, c -> (field || '_max'));
	END IF;
	RETURN n << (c -> (field || '_shift'))::int;
END $$;

-- The tick of the time t in its place, if the layout holds it.
CREATE OR REPLACE FUNCTION @schema@._snowflake_held(c jsonb, t timestamptz, tick numeric) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF tick NOT BETWEEN 0 AND (c -> 'last_tick')::bigint THEN
		RAISE datetime_field_overflow USING
			MESSAGE = format('%s is %s of the layout', t, CASE WHEN tick < 0 THEN 'before the epoch' ELSE 'after the end' END),
			HINT = 'Ids hold times from snowflake_time(0) to snowflake_time(snowflake_max_id(''infinity'')).';
	END IF;
	RETURN tick::bigint << (c -> 'time_shift')::int;
END $$;

-- The tick that holds the time t.
CREATE OR REPLACE FUNCTION @schema@._snowflake_tick(t timestamptz) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN floor((extract(epoch FROM t AT TIME ZONE 'UTC') * 1000 - (@c@ -> 'epoch_ms')::bigint) / (@c@ -> 'tick_ms')::int);

CREATE OR REPLACE FUNCTION @schema@.snowflake_layout() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN @c@ ->> 'layout';

CREATE OR REPLACE FUNCTION @schema@.snowflake_time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (timestamp 'epoch' + ((id >> (@c@ -> 'time_shift')::int) * (@c@ -> 'tick_ms')::int +
			     (@c@ -> 'epoch_ms')::bigint) * interval '1 millisecond') AT TIME ZONE 'UTC';

CREATE OR REPLACE FUNCTION @schema@.snowflake_machine(id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (id >> (@c@ -> 'machine_shift')::int) & (@c@ -> 'machine_max')::bigint;

CREATE OR REPLACE FUNCTION @schema@.snowflake_sequence(id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (id >> (@c@ -> 'sequence_shift')::int) & (@c@ -> 'sequence_max')::bigint;

-- Outside the layout's years these two are clamped, so that a range wholly outside is empty.
CREATE OR REPLACE FUNCTION @schema@.snowflake_min_id(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @schema@._snowflake_tick(t) > (@c@ -> 'last_tick')::bigint THEN 9223372036854775807
	    ELSE greatest(@schema@._snowflake_tick(t), 0)::bigint << (@c@ -> 'time_shift')::int END;

CREATE OR REPLACE FUNCTION @schema@.snowflake_max_id(t timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @schema@._snowflake_tick(t) < 0 THEN -1
	    ELSE ~(~ least(@schema@._snowflake_tick(t), (@c@ -> 'last_tick')::bigint)::bigint
		   << (@c@ -> 'time_shift')::int) END;

CREATE OR REPLACE FUNCTION @schema@.snowflake_compose(t timestamptz, machine bigint, sequence bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN @schema@._snowflake_field(@c@, 'machine', 'machine', machine) |
       @schema@._snowflake_field(@c@, 'sequence', 'sequence', sequence) |
       @schema@._snowflake_held(@c@, t, @schema@._snowflake_tick(t));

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
	-- 0.3 spelled the layout in snowflake_layout(). Before that, three functions held its numbers.
	WITH old AS (
		SELECT jsonb_object_agg(name, regexp_replace(pg_get_functiondef(oid), '::[a-z]+|[''() ]', '', 'g')) AS bare,
		       jsonb_object_agg(name, nullif(split_part(prosrc, '''', 2), '')) AS quoted
		  FROM unnest('{_snowflake_constants(), snowflake_layout(), snowflake_time(bigint),
				snowflake_min_id(timestamptz), snowflake_next(bigint)}'::text[]) name
		  JOIN pg_proc ON oid = to_regprocedure(home || '.' || name))
	SELECT coalesce((quoted ->> '_snowflake_constants()')::jsonb ->> 'layout', quoted ->> 'snowflake_layout()',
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
	END IF;

	EXECUTE replace(replace(functions, '@c@', '@schema@._snowflake_constants()'), '@schema@', home);

	IF stand_in THEN
		RAISE WARNING 'snowflake_next() is a stand-in for tests: its ids are unique only in this database';
		IF to_regclass(counter) IS NULL THEN
			EXECUTE format('CREATE SEQUENCE %s', counter);
		ELSIF stored IS NULL THEN
			EXECUTE format('ALTER SEQUENCE %s RESTART', counter);
		END IF;
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %1$s.snowflake_next() RETURNS bigint LANGUAGE sql SECURITY DEFINER
			RETURN %1$s._snowflake_stand_in(%1$s._snowflake_constants(), %1$s._snowflake_tick(clock_timestamp()),
							%2$L::regclass, %3$L::bigint)
		$$, home, counter, machine);
	ELSE
		-- It reads the device and the host's layout with its owner's rights, and nothing else.
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %1$s.snowflake_next() RETURNS bigint LANGUAGE sql SECURITY DEFINER PARALLEL SAFE
			RETURN coalesce(%1$s._snowflake_draw(%1$s._snowflake_constants(), NULL::jsonb),
					%1$s._snowflake_draw(%1$s._snowflake_constants(), %1$s._snowflake_host(%1$s._snowflake_constants())))
		$$, home);
	END IF;
	-- SET keeps the first from being inlined into a plan that another role might run.
	EXECUTE format($$
		CREATE OR REPLACE FUNCTION %1$s.snowflake_next(shard bigint) RETURNS bigint
		LANGUAGE sql PARALLEL %3$s SET search_path = ''
		RETURN %1$s._snowflake_field(%1$s._snowflake_constants(), 'machine', 'shard', shard) |
		       (%1$s.snowflake_next() & ~((%1$s._snowflake_constants() -> 'machine_max')::bigint
						  << (%1$s._snowflake_constants() -> 'machine_shift')::int));

		CREATE OR REPLACE FUNCTION %1$s.snowflake_set_layout(layout text DEFAULT NULL) RETURNS text LANGUAGE sql
		RETURN (SELECT %1$s._snowflake_store(%1$L::text, %1$s._snowflake_constants(), c,
						     CASE WHEN NOT %2$L THEN %1$s._snowflake_host(c) END)
			  FROM %1$s._snowflake_parse(coalesce(layout,
				CASE WHEN NOT %2$L THEN %1$s._snowflake_host(NULL::jsonb) ->> 'layout' END)) c)
	$$, home, stand_in, CASE WHEN stand_in THEN 'UNSAFE' ELSE 'SAFE' END);

	-- The extension would take these grants for a superuser's, once a superuser is the owner.
	FOR item IN
		SELECT DISTINCT grantee::regrole FROM pg_proc p, aclexplode(proacl), pg_roles former
		 WHERE p.oid = shard::regprocedure AND grantee NOT IN (0, proowner)
		   AND former.oid = proowner AND NOT rolsuper AND rolname <> current_user
	LOOP
		EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', shard, item);
		RAISE WARNING '% has lost its grant on %, which no superuser gave', item, shard;
	END LOOP;
	-- Replacing a function keeps its owner, who could change it again. A role that may call
	-- a function needs its helpers too, whatever the default privileges are.
	FOREACH item IN ARRAY signatures LOOP
		EXECUTE format('ALTER FUNCTION %s.%s OWNER TO CURRENT_USER', home, item);
		IF starts_with(item, '_') THEN
			EXECUTE format('GRANT EXECUTE ON FUNCTION %s.%s TO PUBLIC', home, item);
		END IF;
	END LOOP;

	EXECUTE format('SELECT %s.snowflake_set_layout($1)', home)
		USING coalesce(nullif(current_setting('devsnowflake.layout', true), ''), stored);
	EXECUTE format($$SELECT %1$s._snowflake_parse($1) -> 'ids' = %1$s._snowflake_constants() -> 'ids',
				%1$s._snowflake_field(%1$s._snowflake_constants(), 'machine', 'stand_in_machine', $2)$$, home)
		INTO fits USING stored, CASE WHEN stand_in THEN coalesce(machine, 0) ELSE 0 END;
	IF NOT fits THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'this database already has another snowflake layout',
			DETAIL = format('It has "%s".', stored),
			HINT = 'Stored ids would change their meaning. If there are none, use snowflake_set_layout().';
	END IF;
	PERFORM set_config('search_path', path, true);
END
$script$;

\if :{?layout} \\ RESET devsnowflake.layout; \endif
\if :{?stand_in} \\ RESET devsnowflake.stand_in; \endif
\if :{?stand_in_machine} \\ RESET devsnowflake.stand_in_machine; \endif
