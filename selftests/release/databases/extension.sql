-- SPDX-License-Identifier: MIT
-- The same from the extensions of 0.2.0 and 0.3.0.
CREATE EXTENSION IF NOT EXISTS devsnowflake WITH SCHEMA public;
COMMENT ON EXTENSION devsnowflake IS 'unique, time-ordered 64-bit ids from /dev/snowflake';
CREATE FUNCTION public.snowflake_layout() RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$SELECT 'epoch_ms=1409529600000 tick_ms=10 time_bits=39 machine_bits=16 sequence_bits=8 machine_low=1'$$;
ALTER FUNCTION public.snowflake_layout() DEPENDS ON EXTENSION devsnowflake;
