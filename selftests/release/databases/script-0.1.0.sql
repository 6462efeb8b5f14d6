-- SPDX-License-Identifier: MIT
-- What else the script of 0.1.0 made.
CREATE FUNCTION public.snowflake_next() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ BEGIN RETURN pg_read_file('/dev/snowflake')::bigint; END $$;
