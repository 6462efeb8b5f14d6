-- SPDX-License-Identifier: MIT
-- What else the script of 0.2.0 made.
CREATE FUNCTION public.snowflake_next() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
			BEGIN
				IF has_function_privilege('pg_read_file(text)'::regprocedure, 'EXECUTE') THEN
					RETURN pg_read_file('/dev/snowflake')::bigint;
				END IF;
				RAISE insufficient_privilege USING
					MESSAGE = format('snowflake_next() belongs to %I, who may not read /dev/snowflake', current_user),
					HINT = 'Have a superuser run snowflake.sql in this database again.';
			END
		$$;
