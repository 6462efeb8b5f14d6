-- SPDX-License-Identifier: MIT
-- The same from every script, but for indentation.
CREATE FUNCTION public.snowflake_max_id(t timestamp with time zone) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (floor((((EXTRACT(epoch FROM (t AT TIME ZONE 'UTC'::text)) * (1000)::numeric) - ('1409529600000'::bigint)::numeric) / (10)::numeric)) < (0)::numeric) THEN ('-1'::integer)::bigint ELSE (((LEAST(floor((((EXTRACT(epoch FROM (t AT TIME ZONE 'UTC'::text)) * (1000)::numeric) - ('1409529600000'::bigint)::numeric) / (10)::numeric)), ('549755813887'::bigint)::numeric))::bigint << 24) | (~ ((- (1)::bigint) << 24))) END;
CREATE FUNCTION public.snowflake_min_id(t timestamp with time zone) RETURNS bigint
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (floor((((EXTRACT(epoch FROM (t AT TIME ZONE 'UTC'::text)) * (1000)::numeric) - ('1409529600000'::bigint)::numeric) / (10)::numeric)) > ('549755813887'::bigint)::numeric) THEN '9223372036854775807'::bigint ELSE ((GREATEST(floor((((EXTRACT(epoch FROM (t AT TIME ZONE 'UTC'::text)) * (1000)::numeric) - ('1409529600000'::bigint)::numeric) / (10)::numeric)), (0)::numeric))::bigint << 24) END;
CREATE FUNCTION public.snowflake_next(shard bigint) RETURNS bigint
    LANGUAGE plpgsql PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
		BEGIN
			IF shard IS NULL OR shard NOT BETWEEN 0 AND 65535 THEN
				RAISE numeric_value_out_of_range USING MESSAGE =
					concat('shard ', quote_nullable(shard), ' is not from 0 to 65535');
			END IF;
			RETURN (public.snowflake_next() & ~(65535::bigint << 0)) | (shard << 0);
		END
		$$;
CREATE FUNCTION public.snowflake_time(id bigint) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN (('1970-01-01 00:00:00'::timestamp without time zone + (((((id >> 24) * 10) + '1409529600000'::bigint))::double precision * '00:00:00.001'::interval)) AT TIME ZONE 'UTC'::text);
