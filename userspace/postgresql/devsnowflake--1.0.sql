-- SPDX-License-Identifier: MIT

\echo Use "CREATE EXTENSION devsnowflake" to load this file. \quit

-- The extension is trusted: this runs as a superuser, in a schema that others may
-- have prepared. It resolves no name there, and calls nothing that it did not make.
SET LOCAL search_path = pg_catalog, pg_temp;

-- A database that has run snowflake.sql keeps that layout. Its functions are adopted
-- and then replaced in place, so whatever uses them stays. Their helpers are dropped last.
DO $$
DECLARE
	parser CONSTANT regprocedure := to_regprocedure('@extschema@._snowflake_parse(text)');
	layout CONSTANT text := nullif(split_part(prosrc, '''', 2), '') FROM pg_proc
		WHERE oid = to_regprocedure('@extschema@.snowflake_layout()');
	shard CONSTANT regprocedure := to_regprocedure('@extschema@.snowflake_next(bigint)');
	old CONSTANT regprocedure[] := ARRAY(SELECT to_regprocedure('@extschema@.snowflake_' || unnest(ARRAY[
		'next()', 'next(bigint)', 'time(bigint)', 'machine(bigint)', 'sequence(bigint)', 'min_id(timestamptz)',
		'max_id(timestamptz)', 'compose(timestamptz, bigint, bigint)', 'layout()', 'set_layout(text)'])));
	helpers CONSTANT regprocedure[] := ARRAY(SELECT oid FROM pg_proc WHERE pronamespace = '@extschema@'::regnamespace
		AND proname ~ '^_snowflake_(parse|host|same|draw|stand_in|shard|single)$');
	creator CONSTANT oid := extowner FROM pg_extension WHERE extname = 'devsnowflake';
	f regprocedure;
	former regrole;
	grantee regrole;
BEGIN
	PERFORM set_config('devsnowflake.adopted', coalesce(layout, ''), true),
		set_config('devsnowflake.adopted_helpers', array_to_string(helpers, ', '), true),
		set_config('devsnowflake.adopted_stand_in', (pg_get_functiondef(old[1]) ~ '_stand_in' IS TRUE)::text, true);
	IF (layout IS NULL OR num_nulls(VARIADIC old || parser) > 0) AND num_nonnulls(VARIADIC old) > 0 THEN
		RAISE duplicate_function USING
			MESSAGE = format('%s already exists, but not with all that this version of snowflake.sql makes',
					 (array_remove(old, NULL))[1]),
			HINT = 'Run this version of snowflake.sql first, or create the extension in another schema.';
	ELSIF layout IS NULL THEN
		RETURN;
	END IF;

	FOREACH f IN ARRAY old || helpers LOOP
		former := proowner FROM pg_proc WHERE oid = f;
		IF NOT pg_has_role(creator, former, 'USAGE') THEN
			RAISE insufficient_privilege USING
				MESSAGE = format('must be owner of function %s', f),
				HINT = 'Create the extension as the role that ran snowflake.sql.';
		END IF;
		EXECUTE format('ALTER FUNCTION %s OWNER TO CURRENT_USER', f);
		-- Only a superuser can give the shard privilege, so another owner's grants end here.
		IF f = shard AND NOT (SELECT rolsuper FROM pg_roles WHERE oid = former) THEN
			FOR grantee IN SELECT a.grantee FROM pg_proc, aclexplode(proacl) a
					WHERE oid = f AND a.grantee NOT IN (0, proowner) LOOP
				EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', f, grantee);
				RAISE WARNING '% may no longer call %, until a superuser grants it', grantee, f;
			END LOOP;
		END IF;
		EXECUTE format('ALTER EXTENSION devsnowflake ADD FUNCTION %s', f);
	END LOOP;

	IF has_function_privilege('public', shard, 'EXECUTE') AND EXISTS (
		SELECT FROM pg_depend WHERE (refclassid, refobjid) = ('pg_proc'::regclass, shard)
	) THEN
		RAISE WARNING USING
			MESSAGE = 'snowflake_next(shard) is in use, and now needs a privilege',
			HINT = format('GRANT EXECUTE ON FUNCTION %s TO the roles that insert.', shard);
	END IF;
END
$$;

-- The layout and its copy, which database.c explains.
CREATE OR REPLACE FUNCTION @extschema@.snowflake_layout() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS 'SELECT NULL::text';
ALTER FUNCTION @extschema@.snowflake_layout() DEPENDS ON EXTENSION devsnowflake;

CREATE FUNCTION @extschema@.snowflake_guard_layout() RETURNS event_trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'devsnowflake_guard_layout';
COMMENT ON FUNCTION @extschema@.snowflake_guard_layout() IS 'SELECT NULL::text';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_set_layout(layout text DEFAULT NULL) RETURNS text
LANGUAGE c VOLATILE AS 'MODULE_PATHNAME', 'devsnowflake_set_layout';

SELECT @extschema@.snowflake_set_layout(layout) FROM current_setting('devsnowflake.adopted') layout WHERE layout <> '';

ALTER EXTENSION devsnowflake DROP FUNCTION @extschema@.snowflake_layout();
ALTER FUNCTION @extschema@.snowflake_layout() OWNER TO @extowner@;

-- Drawing. copy.c explains the first three.
CREATE FUNCTION @extschema@.snowflake_next_support(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'devsnowflake_next_support';

CREATE FUNCTION @extschema@.snowflake_next_in_copy(internal) RETURNS bigint
LANGUAGE c STABLE STRICT COST 100 AS 'MODULE_PATHNAME', 'devsnowflake_next';

CREATE FUNCTION @extschema@.snowflake_next_in_copy(bigint, internal) RETURNS bigint
LANGUAGE c STABLE STRICT COST 100 AS 'MODULE_PATHNAME', 'devsnowflake_next_in_shard';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_next() RETURNS bigint
LANGUAGE c VOLATILE PARALLEL SAFE SUPPORT @extschema@.snowflake_next_support
AS 'MODULE_PATHNAME', 'devsnowflake_next';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_next(shard bigint) RETURNS bigint
LANGUAGE c VOLATILE PARALLEL SAFE SUPPORT @extschema@.snowflake_next_support
AS 'MODULE_PATHNAME', 'devsnowflake_next_in_shard';

-- A database in which the script's stand-in worked must still be able to draw.
DO $$
BEGIN
	IF current_setting('devsnowflake.adopted_stand_in')::boolean THEN
		PERFORM @extschema@.snowflake_next();
	END IF;
EXCEPTION WHEN system_error OR insufficient_privilege OR object_not_in_prerequisite_state THEN
	RAISE object_not_in_prerequisite_state USING
		MESSAGE = 'the extension would replace the stand-in of snowflake.sql, and could not draw ids',
		DETAIL = SQLERRM,
		HINT = 'For tests, have a superuser turn on devsnowflake.stand_in first. Otherwise load the module.';
END
$$;

-- Arithmetic, which needs no module.
CREATE OR REPLACE FUNCTION @extschema@.snowflake_time(id bigint) RETURNS timestamptz
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_time';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_machine(id bigint) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_machine';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_sequence(id bigint) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_sequence';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_min_id(t timestamptz) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_min_id';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_max_id(t timestamptz) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_max_id';

CREATE OR REPLACE FUNCTION @extschema@.snowflake_compose(t timestamptz, machine bigint, sequence bigint)
RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'devsnowflake_compose';

-- Any role may call anything but the form that makes other machines' ids. What was
-- granted or revoked on adopted functions is undone, and done again outside the
-- extension so that it is dumped.
CREATE FUNCTION @extschema@.snowflake_run_outside(text) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'devsnowflake_run_outside';

DO $$
DECLARE
	shard CONSTANT regprocedure := '@extschema@.snowflake_next(bigint)';
	f regprocedure;
	item record;
	again text;
BEGIN
	IF current_setting('devsnowflake.adopted') <> '' THEN
		EXECUTE 'DROP FUNCTION ' || current_setting('devsnowflake.adopted_helpers');
	END IF;
	FOR f IN
		SELECT objid FROM pg_depend, pg_extension e
		 WHERE (refclassid, refobjid, deptype) = (e.tableoid, e.oid, 'e')
		   AND classid = 'pg_proc'::regclass AND extname = 'devsnowflake'
	LOOP
		again := '';
		FOR item IN
			SELECT grantee::regrole, is_grantable FROM pg_proc, aclexplode(proacl)
			 WHERE oid = f AND grantee NOT IN (0, proowner)
		LOOP
			EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', f, item.grantee);
			again := again || format('GRANT ALL ON FUNCTION %s TO %s %s;', f, item.grantee,
						 CASE WHEN item.is_grantable THEN 'WITH GRANT OPTION' END);
		END LOOP;

		IF f = shard THEN
			EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', f);
			-- A new function has only what ALTER DEFAULT PRIVILEGES gave.
			CONTINUE WHEN current_setting('devsnowflake.adopted') = '';
		ELSIF NOT has_function_privilege('public', f, 'EXECUTE') THEN
			EXECUTE format('GRANT ALL ON FUNCTION %s TO PUBLIC', f);
			again := again || format('REVOKE ALL ON FUNCTION %s FROM PUBLIC;', f);
		END IF;
		PERFORM @extschema@.snowflake_run_outside(nullif(again, ''));
	END LOOP;
END
$$;

DROP FUNCTION @extschema@.snowflake_run_outside(text);

CREATE EVENT TRIGGER snowflake_guard_layout ON ddl_command_start
WHEN TAG IN ('CREATE FUNCTION') EXECUTE FUNCTION @extschema@.snowflake_guard_layout();
-- Also under session_replication_role = replica, which some restores set.
ALTER EVENT TRIGGER snowflake_guard_layout ENABLE ALWAYS;
