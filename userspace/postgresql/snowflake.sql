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
-- It makes snowflake_set_layout(), which makes the other functions. The layout is written
-- into them, so that those that do not draw are immutable and need no module.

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

	stand_in CONSTANT boolean := nullif(current_setting('devsnowflake.stand_in', true), '');
	machine CONSTANT bigint := nullif(current_setting('devsnowflake.stand_in_machine', true), '');
	layout CONSTANT pg_catalog.text := coalesce(
		nullif(current_setting('devsnowflake.layout', true), ''),
		(SELECT substring(prosrc, '''(.*)''') FROM pg_proc
		  WHERE oid = to_regprocedure(home || '.snowflake_layout()')));
	shard CONSTANT pg_catalog.text := home || '.snowflake_next(bigint)';
	item pg_catalog.text;

	set_layout CONSTANT pg_catalog.text := $set_layout$
DECLARE
	-- A layout is an array of the first six. The last two change no id.
	keys CONSTANT text[] := '{epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits, machine_low,
				  worker_bits, not_before_ms}';
	lowest CONSTANT bigint[] := '{0, 1, 1, 0, 1, 0, 0, 0}';
	highest CONSTANT bigint[] := '{9000000000000, 60000, 63, 61, 62, 1, 61, 9223372036854775807}';
	spelling CONSTANT text := array_to_string(keys[1:6], '=%s ') || '=%s';
	-- presets: names CONSTANT text := '@names@';
	names CONSTANT text := 'twitter, discord, instagram, sonyflake, sonyflake2, js53, mastodon, tsid, pgedge or yitter';
	-- end of presets

	-- An expression for the host's layout. Its elements are NULL without the module.
	read_host CONSTANT text := format($$ARRAY(
		SELECT CASE key WHEN 'machine_shift' THEN (n = 0)::int ELSE n END
		  FROM unnest(%L::pg_catalog.text[]) WITH ORDINALITY AS k(key, i),
		       CAST(pg_read_file('/sys/class/misc/snowflake/' || key, 0, 32, true) AS bigint) n
		 ORDER BY i)$$, keys[1:5] || '{machine_shift}');

	host bigint[];
	fields bigint[];
	given numeric[] := array_fill(NULL::numeric, '{8}');
	preset text;
	word text;
	why text;
	i int;
BEGIN
	IF NOT stand_in THEN
		BEGIN
			EXECUTE 'SELECT ' || read_host INTO host;
		EXCEPTION WHEN insufficient_privilege THEN
			NULL;
		END;
	END IF;
	IF layout IS NULL AND host[1] IS NULL THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = 'no layout was named, and none can be taken from the module',
			HINT = 'Name one, as in psql -v layout=twitter. Or load the module, and run this as a superuser and without stand_in.';
	END IF;
	layout := coalesce(layout, format(spelling, VARIADIC host));

	IF layout !~ '[^[:space:]]' THEN
		why := 'the layout is empty';
	END IF;
	FOR word IN SELECT m[1] FROM regexp_matches(layout, '[^[:space:]]+', 'g') m LOOP
		i := array_position(keys, split_part(word, '=', 1));
		IF length(word) > 40 THEN
			why := format('''%s...'' is too long for a word of a layout', left(word, 40));
		ELSIF given[i] IS NOT NULL OR (i IS NULL AND preset IS NOT NULL AND word ~ '^layout=|^[^=]*$') THEN
			why := format('''%s'' gives %s a second time', word, coalesce(keys[i], 'layout'));
		ELSIF i IS NOT NULL THEN
			given[i] := CASE word WHEN 'machine_low' THEN '1' ELSE substring(word, '^[a-z_]+=([0-9]+)$') END;
			IF (given[i] BETWEEN lowest[i] AND highest[i]) IS NOT TRUE THEN
				why := format('''%s'' needs a decimal number from %s to %s', word, lowest[i], highest[i]);
			END IF;
		ELSIF word ~ '^layout=|^[^=]*$' THEN
			preset := regexp_replace(word, '^layout=', '');
		ELSE
			why := format('''%s'' is not part of a layout, which has layout, %s', word,
				      array_to_string(keys[1:7], ', '));
		END IF;
		EXIT WHEN why IS NOT NULL;
	END LOOP;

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
	IF fields[1] BETWEEN 1e8 AND 9e9 THEN
		RAISE WARNING 'epoch_ms=% is in 1970 and looks like seconds', fields[1];
	END IF;

	-- Makes the functions. The extension's script reads the layout back from their source.
	DECLARE
		spelled CONSTANT text := format(spelling, VARIADIC fields);
		epoch_ms CONSTANT bigint := fields[1];
		tick_ms CONSTANT bigint := fields[2];
		machine_bits CONSTANT int := fields[4];
		sequence_bits CONSTANT int := fields[5];
		machine_max CONSTANT bigint := ~(-1::bigint << machine_bits);
		sequence_max CONSTANT bigint := ~(-1::bigint << sequence_bits);
		machine_shift CONSTANT int := CASE WHEN fields[6] = 1 AND machine_bits > 0 THEN 0 ELSE sequence_bits END;
		sequence_shift CONSTANT int := CASE fields[6] WHEN 1 THEN machine_bits ELSE 0 END;
		time_shift CONSTANT int := machine_bits + sequence_bits;
		last_tick CONSTANT bigint := ~(-1::bigint << least(fields[3]::int, 63 - time_shift));
		-- How many ticks later the host's epoch is, for now.
		ticks CONSTANT bigint := coalesce((host[1] - epoch_ms) / tick_ms, 0);

		-- An expression for the tick that holds the time %s.
		tick_at CONSTANT text := format(
			$$floor((extract(epoch FROM %%s AT TIME ZONE 'UTC') * 1000 - %s) / %s)$$, epoch_ms, tick_ms);
		-- A statement that fails unless the argument %1$s is from 0 to %2$s.
		check_field CONSTANT text := $$
			IF %1$s IS NULL OR %1$s NOT BETWEEN 0 AND %2$s THEN
				RAISE numeric_value_out_of_range USING MESSAGE =
					concat('%1$s ', quote_nullable(%1$s), ' is not from 0 to %2$s');
			END IF;$$;
		-- One that fails unless the ids of the layout in the variable host can be translated.
		check_host CONSTANT text := format($$
			DECLARE
				stated CONSTANT bigint[] := %1$L;
				differs CONSTANT pg_catalog.text := string_agg((%2$L::pg_catalog.text[])[i], ' and ') FROM generate_series(1, 6) i
					WHERE CASE i WHEN 1 THEN host[2] = stated[2] AND mod(host[1] - stated[1], host[2]) <> 0
						     WHEN 3 THEN false
						     ELSE host[i] <> stated[i] AND (i < 6 OR host[4] > 0) END;
			BEGIN
				IF differs IS NOT NULL THEN
					RAISE object_not_in_prerequisite_state USING
						MESSAGE = 'the loaded module has another layout, which differs in ' || differs,
						DETAIL = format('The host has "%3$s", and the database "%4$s".', VARIADIC host),
						HINT = 'Load the module with the layout of the database.';
				END IF;
			END;$$, fields, keys[1:6], spelling, spelled);
		-- One that fails unless the variable tick is within the layout's years.
		check_tick CONSTANT text := format($$
			IF tick NOT BETWEEN 0 AND %s THEN
				RAISE sequence_generator_limit_exceeded USING
					MESSAGE = 'the present time is outside the years of the layout "%s"',
					DETAIL = %%s, HINT = 'Check its epoch_ms and time_bits, and the clock.';
			END IF;$$, last_tick, spelled);

		-- What each function that exists has of the layout.
		fingerprints CONSTANT text := $$
			SELECT jsonb_object_agg(oid, coalesce(pg_get_function_sqlbody(oid),
				substring(prosrc, '-- [(][0-9,]*[)]'), substring(prosrc, '& ~[(](0:|[1-9][^)]*)'), prosrc))
			  FROM pg_proc WHERE oid = ANY($1)$$;
		readers CONSTANT oid[] := ARRAY(SELECT to_regprocedure(home || '.snowflake_' || unnest(ARRAY[
			'time(bigint)', 'machine(bigint)', 'sequence(bigint)', 'min_id(timestamptz)', 'max_id(timestamptz)',
			'compose(timestamptz, bigint, bigint)', 'next(bigint)'])));
		counter CONSTANT text := home || '.snowflake_stand_in';
		old jsonb;
		new jsonb;
		obstacle text;
	BEGIN
		EXECUTE format('DO %L', format('DECLARE host CONSTANT bigint[] := %L; BEGIN %s END', host, check_host));
		EXECUTE fingerprints INTO old USING readers;

		IF stand_in THEN
			RAISE WARNING 'snowflake_next() is a stand-in for tests: its ids are unique only in this database';
			IF machine NOT BETWEEN 0 AND machine_max THEN
				RAISE numeric_value_out_of_range USING MESSAGE =
					format('stand_in_machine ''%s'' is not from 0 to %s', machine, machine_max);
			END IF;
			IF to_regclass(counter) IS NULL THEN
				EXECUTE format('CREATE SEQUENCE %s', counter);
			END IF;
			-- The counter holds the tick and the sequence of the last id. Rolling the block
			-- back frees the lock at once, and leaves the counter as it is. A session's machine
			-- id is a hash of its process id. random() would disturb a test that calls setseed().
			EXECUTE format($$
				CREATE OR REPLACE FUNCTION %s.snowflake_next() RETURNS bigint
				LANGUAGE plpgsql VOLATILE SECURITY DEFINER
				SET search_path = pg_catalog, pg_temp AS %L
			$$, home, format($$
				DECLARE
					counter CONSTANT regclass := %1$L;
					tick bigint := %2$s;
					n bigint;
				BEGIN
					%3$s
					PERFORM pg_advisory_xact_lock(x'736e6f77'::int, 0);
					n := nextval(counter);
					IF n >> %4$s < tick THEN
						n := setval(counter, (tick << %4$s) | (%5$s & %6$s));
					END IF;
					RAISE no_data_found;
				EXCEPTION WHEN no_data_found THEN
					tick := n >> %4$s;
					%3$s
					RETURN (tick << %7$s) | ((%8$s & %9$s::bigint) << %10$s) | ((n & %6$s) << %11$s);
				END
			$$, counter, format(tick_at, 'clock_timestamp()'), format(check_tick, '''This is the stand-in.'''),
			    sequence_bits, CASE WHEN machine IS NULL THEN 'uuid_hash_extended(gen_random_uuid(), 0)' ELSE '0' END,
			    sequence_max, time_shift,
			    coalesce(machine::text, 'hashint8extended(pg_backend_pid(), timestamp_hash(pg_postmaster_start_time() AT TIME ZONE ''UTC''))'),
			    machine_max, machine_shift, sequence_shift));
		ELSE
			-- It reads the device and the host's layout with its owner's rights, and can read
			-- nothing else. To read the layout would cost several ids. So it is taken to be as
			-- it is now, as long as that gives an id the present time to within 10 ms.
			-- An empty search path costs less than a named one. It puts the caller's temporary
			-- types first, so this body qualifies each type whose name is no keyword.
			EXECUTE format($$
				CREATE OR REPLACE FUNCTION %s.snowflake_next() RETURNS bigint
				LANGUAGE plpgsql VOLATILE PARALLEL SAFE SECURITY DEFINER
				SET search_path = '' AS %L
			$$, home, format($$
				DECLARE
					id bigint;
				BEGIN
					IF NOT has_function_privilege('pg_read_file(pg_catalog.text)'::pg_catalog.regprocedure, 'EXECUTE') THEN
						RAISE insufficient_privilege USING
							MESSAGE = format('snowflake_next() belongs to %%I, who may not read /dev/snowflake', current_user),
							HINT = 'Have a superuser run snowflake.sql in this database again.';
					END IF;
					id := pg_read_file('/dev/snowflake')::bigint;
					IF id >> %1$s BETWEEN %2$s AND %3$s AND to_timestamp(%5$s) = date_bin(
						'%6$s ms', clock_timestamp() - (id >> %1$s) * interval '%4$s ms', to_timestamp(%5$s))
					THEN
						RETURN id%12$s;
					END IF;

					DECLARE
						host CONSTANT bigint[] := %8$s;
						tick CONSTANT bigint := (id >> %1$s) + coalesce((host[1] - %9$s) / %4$s, %7$s);
					BEGIN
						IF host[1] IS NULL AND abs(extract(epoch FROM clock_timestamp()) - %5$s - (id >> %1$s) * 0.001 * %4$s) > 86400 THEN
							RAISE object_not_in_prerequisite_state USING
								MESSAGE = 'the device''s ids are over a day from the present in this database''s layout',
								HINT = 'Let the server read /sys/class/misc/snowflake, which has the host''s layout.';
						END IF;
						%10$s
						%11$s
						RETURN (tick << %1$s) | (id & ~(-1::bigint << %1$s));
					END;
				END
			$$, time_shift, -ticks, least(last_tick - ticks, highest[1] / tick_ms), tick_ms,
			    round((epoch_ms + ticks * tick_ms - 10) / 1e3, 3), tick_ms + 20, ticks, read_host, epoch_ms, check_host,
			    format(check_tick, format('format(%L, VARIADIC host)', format('The host has "%s".', spelling))),
			    nullif(' + ' || (ticks << time_shift), ' + 0')));
		END IF;

		-- The id with a logical shard in its machine field. Only one host at a time
		-- may own a shard. NULL is an error too, and not an id.
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %s.snowflake_next(shard bigint) RETURNS bigint
			LANGUAGE plpgsql VOLATILE PARALLEL %s
			SET search_path = pg_catalog, pg_temp AS %L
		$$, home, CASE WHEN stand_in THEN 'UNSAFE' ELSE 'SAFE' END, format($$
			BEGIN
				%4$s
				RETURN (%3$s.snowflake_next() & ~(%1$s::bigint << %2$s)) | (shard << %2$s);
			END
		$$, machine_max, machine_shift, home, format(check_field, 'shard', machine_max)));

		-- When an id's tick began, and its other fields.
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %1$s.snowflake_time(id bigint) RETURNS timestamptz
			LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
			RETURN (timestamp 'epoch' +
				((id >> %2$s) * %3$s + %4$s) * interval '1 millisecond') AT TIME ZONE 'UTC';

			CREATE OR REPLACE FUNCTION %1$s.snowflake_machine(id bigint) RETURNS bigint
			LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN (id >> %5$s) & %6$s;

			CREATE OR REPLACE FUNCTION %1$s.snowflake_sequence(id bigint) RETURNS bigint
			LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN (id >> %7$s) & %8$s
		$$, home, time_shift, tick_ms, epoch_ms, machine_shift, machine_max, sequence_shift, sequence_max);

		-- The lowest and the highest id of the tick that holds t. Outside the layout's
		-- years they are clamped, so that a range wholly outside is empty.
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %4$s.snowflake_min_id(t timestamptz) RETURNS bigint
			LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
			RETURN CASE WHEN %1$s > %2$s THEN 9223372036854775807
				    ELSE greatest(%1$s, 0)::bigint << %3$s END;

			CREATE OR REPLACE FUNCTION %4$s.snowflake_max_id(t timestamptz) RETURNS bigint
			LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
			RETURN CASE WHEN %1$s < 0 THEN -1
				    ELSE (least(%1$s, %2$s)::bigint << %3$s) | ~(-1::bigint << %3$s) END
		$$, format(tick_at, 't'), last_tick, time_shift, home);

		-- The comment in its body is its fingerprint.
		EXECUTE format($$
			CREATE OR REPLACE FUNCTION %s.snowflake_compose(t timestamptz, machine bigint, sequence bigint)
			RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
			SET search_path = pg_catalog, pg_temp AS %L
		$$, home, format($$
			-- %s
			DECLARE
				tick CONSTANT numeric := %s;
			BEGIN
				%s
				%s
				IF tick NOT BETWEEN 0 AND %s THEN
					RAISE datetime_field_overflow USING
						MESSAGE = concat(t, CASE WHEN tick < 0 THEN ' is before the epoch' ELSE ' is after the end' END, ' of the layout'),
						HINT = 'Ids hold times from snowflake_time(0) to snowflake_time(snowflake_max_id(''infinity'')).';
				END IF;
				RETURN (tick::bigint << %s) | (machine << %s) | (sequence << %s);
			END
		$$, (epoch_ms, tick_ms, last_tick, machine_bits, sequence_bits, machine_shift), format(tick_at, 't'),
		    format(check_field, 'machine', machine_max), format(check_field, 'sequence', sequence_max),
		    last_tick, time_shift, machine_shift, sequence_shift));

		EXECUTE format('CREATE OR REPLACE FUNCTION %s.snowflake_layout() RETURNS text
				LANGUAGE sql STABLE PARALLEL SAFE AS %L', home, format('SELECT %L', spelled));

		EXECUTE fingerprints INTO new USING readers;
		IF old <> new THEN
			IF current_setting('devsnowflake.installing', true) = 'on' THEN
				RAISE object_not_in_prerequisite_state USING
					MESSAGE = 'this database already has another snowflake layout',
					DETAIL = format('%s would change.', (SELECT min(key::oid::regprocedure::text)
									       FROM jsonb_each(old) WHERE value <> new -> key)),
					HINT = 'Stored ids would change their meaning. If there are none, use snowflake_set_layout().';
			END IF;
			-- The catalog does not record what a function calls if its body is a string.
			SELECT pg_describe_object(classid, objid, objsubid) INTO obstacle FROM pg_depend
				WHERE refclassid = 'pg_proc'::regclass
				  AND refobjid = ANY(readers || to_regprocedure(home || '.snowflake_next()')::oid)
				UNION ALL SELECT pg_describe_object(tableoid, oid, 0) FROM pg_proc
				WHERE (provolatile = 'i' OR EXISTS (SELECT FROM pg_depend d
					WHERE refclassid = 'pg_proc'::regclass AND (classid = 'pg_class'::regclass OR
					  EXISTS (SELECT FROM pg_attrdef a JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
						   WHERE (a.tableoid, a.oid) = (d.classid, d.objid) AND attgenerated <> ''))))
				  AND proname !~ '^snowflake_(next|time|machine|sequence|m.._id|compose|set_layout)$'
				  AND prosrc ~* '[[:<:]]snowflake_(time|machine|sequence|m.._id|compose)[[:>:]]' LIMIT 1;
			IF obstacle IS NOT NULL THEN
				RAISE dependent_objects_still_exist USING
					MESSAGE = 'cannot change this database''s snowflake layout',
					DETAIL = format('It is used by %s.', obstacle),
					HINT = 'Stored ids would change their meaning. Use another database for another layout.';
			END IF;
		END IF;
		IF stand_in AND (old = new) IS NOT TRUE THEN
			EXECUTE format('ALTER SEQUENCE %s RESTART', counter);
		END IF;
		RETURN spelled;
	END;
END
$set_layout$;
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

	EXECUTE format($$
		CREATE OR REPLACE FUNCTION %s.snowflake_set_layout(layout text DEFAULT NULL) RETURNS text
		LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp AS %L
	$$, home, format($$
		DECLARE
			home CONSTANT text := %L;
			stand_in CONSTANT boolean := %L;
			machine CONSTANT bigint := %L;
		BEGIN %s; END
	$$, home, stand_in IS TRUE, nullif(machine, -1), set_layout));

	PERFORM set_config('devsnowflake.installing', 'on', true);
	EXECUTE format('SELECT %s.snowflake_set_layout($1)', home) USING layout;
	PERFORM set_config('devsnowflake.installing', '', true);

	-- The extension would take these grants for a superuser's, once a superuser is the owner.
	FOR item IN
		SELECT DISTINCT grantee::regrole FROM pg_proc p, aclexplode(proacl), pg_roles former
		 WHERE p.oid = shard::regprocedure AND grantee NOT IN (0, proowner)
		   AND former.oid = proowner AND NOT rolsuper AND rolname <> current_user
	LOOP
		EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', shard, item);
		RAISE WARNING '% has lost its grant on %, which no superuser gave', item, shard;
	END LOOP;
	-- Replacing a function keeps its owner, who could change it again.
	FOREACH item IN ARRAY ARRAY[
		'next()', 'next(bigint)', 'time(bigint)', 'machine(bigint)', 'sequence(bigint)', 'min_id(timestamptz)',
		'max_id(timestamptz)', 'compose(timestamptz, bigint, bigint)', 'layout()', 'set_layout(text)']
	LOOP
		EXECUTE format('ALTER FUNCTION %s.snowflake_%s OWNER TO CURRENT_USER', home, item);
	END LOOP;
	PERFORM set_config('search_path', path, true);
END
$script$;

\if :{?layout} \\ RESET devsnowflake.layout; \endif
\if :{?stand_in} \\ RESET devsnowflake.stand_in; \endif
\if :{?stand_in_machine} \\ RESET devsnowflake.stand_in_machine; \endif
