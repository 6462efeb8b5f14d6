-- SPDX-License-Identifier: MIT
-- What else the script of 0.3.0 made, less snowflake_compose() and the 340 lines of snowflake_set_layout().
CREATE FUNCTION public.snowflake_layout() RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$SELECT 'epoch_ms=1409529600000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1'$$;
CREATE FUNCTION public.snowflake_machine(id bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN ((id >> 0) & (65535)::bigint);
CREATE FUNCTION public.snowflake_next() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER PARALLEL SAFE
    SET search_path TO ''
    AS $$
				DECLARE
					id bigint;
				BEGIN
					IF NOT has_function_privilege('pg_read_file(pg_catalog.text)'::pg_catalog.regprocedure, 'EXECUTE') THEN
						RAISE insufficient_privilege USING
							MESSAGE = format('snowflake_next() belongs to %I, who may not read /dev/snowflake', current_user),
							HINT = 'Have a superuser run snowflake.sql in this database again.';
					END IF;
					id := pg_read_file('/dev/snowflake')::bigint;
					IF id >> 24 BETWEEN 0 AND 549755813887 AND to_timestamp(1409529599.990) = date_bin(
						'30 ms', clock_timestamp() - (id >> 24) * interval '10 ms', to_timestamp(1409529599.990))
					THEN
						RETURN id;
					END IF;
					DECLARE
						host CONSTANT bigint[] := ARRAY(
		SELECT CASE key WHEN 'machine_shift' THEN (n = 0)::int ELSE n END
		  FROM unnest('{epoch_ms,tick_ms,time_bits,machine_bits,sequence_bits,machine_shift}'::pg_catalog.text[]) WITH ORDINALITY AS k(key, i),
		       CAST(pg_read_file('/sys/class/misc/snowflake/' || key, 0, 32, true) AS bigint) n
		 ORDER BY i);
						tick CONSTANT bigint := (id >> 24) + coalesce((host[1] - 1409529600000) / 10, 0);
					BEGIN
						IF host[1] IS NULL AND abs(extract(epoch FROM clock_timestamp()) - 1409529599.990 - (id >> 24) * 0.001 * 10) > 86400 THEN
							RAISE object_not_in_prerequisite_state USING
								MESSAGE = 'the device''s ids are over a day from the present in this database''s layout',
								HINT = 'Let the server read /sys/class/misc/snowflake, which has the host''s layout.';
						END IF;
						
			DECLARE
				stated CONSTANT bigint[] := '{1409529600000,10,39,16,8,1}';
				differs CONSTANT pg_catalog.text := string_agg(('{epoch_ms,tick_ms,time_bits,machine_bits,sequence_bits,machine_low}'::pg_catalog.text[])[i], ' and ') FROM generate_series(1, 6) i
					WHERE CASE i WHEN 1 THEN host[2] = stated[2] AND mod(host[1] - stated[1], host[2]) <> 0
						     WHEN 3 THEN false
						     ELSE host[i] <> stated[i] AND (i < 6 OR host[4] > 0) END;
			BEGIN
				IF differs IS NOT NULL THEN
					RAISE object_not_in_prerequisite_state USING
						MESSAGE = 'the loaded module has another layout, which differs in ' || differs,
						DETAIL = format('The host has "epoch_ms=%s tick_ms=%s time_bits=%s machine_bits=%s sequence_bits=%s machine_low=%s", and the database "epoch_ms=1409529600000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1".', VARIADIC host),
						HINT = 'Load the module with the layout of the database.';
				END IF;
			END;
						
			IF tick NOT BETWEEN 0 AND 549755813887 THEN
				RAISE sequence_generator_limit_exceeded USING
					MESSAGE = 'the present time is outside the years of the layout "epoch_ms=1409529600000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1"',
					DETAIL = format('The host has "epoch_ms=%s tick_ms=%s time_bits=%s machine_bits=%s sequence_bits=%s machine_low=%s".', VARIADIC host), HINT = 'Check its epoch_ms and time_bits, and the clock.';
			END IF;
						RETURN (tick << 24) | (id & ~(-1::bigint << 24));
					END;
				END
			$$;
CREATE FUNCTION public.snowflake_sequence(id bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN ((id >> 16) & (255)::bigint);
