// SPDX-License-Identifier: MIT
/*
 * The record of a database's layout: the body of the function snowflake_layout().
 *
 * A table would not do. Its row would be missing from a dump of the schema, and be
 * restored after the generated columns and constraints that need it. A function is
 * restored before any row. It is not a member of the extension, or pg_dump would
 * leave it out, so a restore finds in its way the one that CREATE EXTENSION has just
 * made. An event trigger removes that one, and guards every other replacement too.
 *
 * The record belongs to whoever made the extension, so its body is only ever parsed, never
 * run. That role can also drop, rename or move it, and "pg_restore --clean" must be able to.
 * So the last body that passed the check is kept where only a superuser can change it: the
 * seal, a comment on the trigger's function. A new layout is checked against the seal, and
 * no function works while the record differs from it. A database that an older library
 * set up has no seal until its layout is next set.
 */

#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/comment.h"
#include "commands/event_trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "extension.h"

#define RECORD "snowflake_layout"
#define GUARD "snowflake_guard_layout"
/* Dumps hold these two forms of the body. */
#define BODY_NONE "SELECT NULL::text"
#define BODY_FORMAT "SELECT '%s'"

/*
 * Names an object that uses the extension. The catalog does not record what a function
 * calls if its body is a string, so the bodies that an index could use are searched: the
 * immutable ones, and all others too once an index or a column calls a user's function.
 */
static const char find_dependent[] =
	"WITH members AS (SELECT classid, objid FROM pg_depend, pg_extension e"
	"                  WHERE (refclassid, refobjid, deptype) = (e.tableoid, e.oid, 'e')"
	"                    AND extname = 'devsnowflake' AND classid <> 'pg_class'::regclass)"
	"SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend"
	" WHERE (refclassid, refobjid) IN (TABLE members)"
	"   AND (classid, objid) NOT IN (TABLE members) UNION ALL "
	"SELECT pg_describe_object(tableoid, oid, 0) FROM pg_proc"
	" WHERE (provolatile = 'i' OR EXISTS (SELECT FROM pg_depend d"
	"         WHERE refclassid = 'pg_proc'::regclass AND (classid = 'pg_class'::regclass OR"
	"           EXISTS (SELECT FROM pg_attrdef a JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)"
	"                    WHERE (a.tableoid, a.oid) = (d.classid, d.objid) AND attgenerated <> ''))))"
	"   AND proname !~ '^_?snowflake_(next|time|machine|sequence|m.._id|compose|set_layout|held)$'"
	"   AND prosrc ~* '[[:<:]]snowflake_(time|machine|sequence|m.._id|compose)[[:>:]]' LIMIT 1";

/*
 * Names a table that has had rows. Temporary tables and those of extensions may have some
 * before a restore, so they count only if they store the result of an expression.
 */
static const char find_rows[] =
	"SELECT pg_describe_object(tableoid, oid, 0) FROM pg_class c"
	" WHERE relkind IN ('r', 'm')"
	"   AND relnamespace NOT IN ('pg_catalog'::regnamespace, to_regnamespace('information_schema'))"
	"   AND (relpersistence <> 't' AND NOT EXISTS (SELECT FROM pg_depend"
	"                    WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e'))"
	"        OR oid IN (SELECT indrelid FROM pg_index WHERE num_nonnulls(indexprs, indpred) > 0)"
	"        OR oid IN (SELECT attrelid FROM pg_attribute WHERE attgenerated <> ''))"
	"   AND pg_relation_size(oid) > 0 LIMIT 1";

/*
 * Runs @sql where no user's object can stand in for ours, and on all that is committed, even
 * under REPEATABLE READ. Returns its first value, if any.
 */
static char *run(const char *sql)
{
	MemoryContext caller = CurrentMemoryContext;
	int level = NewGUCNestLevel();
	char *value = NULL;

	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
			  GUC_ACTION_SAVE, true, 0, false);
	SPI_connect();
	if (SPI_execute_snapshot(SPI_prepare(sql, 0, NULL), NULL, NULL, GetLatestSnapshot(),
				 InvalidSnapshot, false, true, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	if (SPI_processed)
		value = MemoryContextStrdup(
			caller, SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1));
	SPI_finish();
	AtEOXact_GUC(true, level);
	return value;
}

static Oid our_schema(FunctionCallInfo fcinfo)
{
	return get_func_namespace(fcinfo->flinfo->fn_oid);
}

static char *record_name(Oid schema)
{
	return quote_qualified_identifier(get_namespace_name(schema), RECORD);
}

static Oid find_function(Oid schema, const char *name)
{
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
			       PointerGetDatum(buildoidvector(NULL, 0)), ObjectIdGetDatum(schema));
}

/* NULL if the function is missing. */
static char *read_body(Oid schema)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(find_function(schema, RECORD)));
	char *body;
	bool null;

	if (!tuple)
		return NULL;
	body = TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &null));
	ReleaseSysCache(tuple);
	return body;
}

/* NULL if there is none. */
static char *read_seal(Oid schema)
{
	return GetComment(find_function(schema, GUARD), ProcedureRelationId, 0);
}

static bool same_body(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

/* False if there is no layout yet. */
static bool parse_body(const char *body, struct snowflake_layout *layout)
{
	char words[256];
	int end = 0;

	if (!body || strcmp(body, BODY_NONE) == 0)
		return false;
	if (sscanf(body, "SELECT '%255[^']'%n", words, &end) != 1 || !end || body[end])
		ereport(ERROR, errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
			errmsg("this body of " RECORD "() does not record a layout"),
			errhint("The extension devsnowflake keeps that function. Use snowflake_set_layout()."));
	*layout = layout_parse(words);
	return true;
}

/* Counts changes to any function, from 1. It is 0 until they are reported to us. */
static uint64 changes;

static void function_changed(Datum unused, int cache, uint32 hash)
{
	changes++;
}

static pg_noinline uint64 load(FunctionCallInfo fcinfo, struct snowflake_layout *layout)
{
	Oid schema = our_schema(fcinfo);
	const char *seal, *body;
	uint64 before;

	if (!changes) {
		CacheRegisterSyscacheCallback(PROCOID, function_changed, 0);
		changes = 1;
	}

	device_close();
	/* Another session may commit a change of both between the two reads. */
	do {
		before = changes;
		body = read_body(schema);
		seal = read_seal(schema);
		AcceptInvalidationMessages();
	} while (seal && !same_body(seal, body) && before != changes);

	if (!parse_body(seal ? seal : body, layout))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this database has no snowflake layout"),
			errdetail(
				"/dev/snowflake could not be opened when the extension was created."),
			errhint("Take the loaded module's with SELECT snowflake_set_layout(), or name one, as in snowflake_set_layout('twitter')."));
	if (seal && !same_body(seal, body))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the function " RECORD "() was dropped, renamed or moved"),
			errhint("Put it back with SELECT snowflake_set_layout('%s').",
				layout_name(layout)));
	return before;
}

const struct snowflake_layout *record_layout(FunctionCallInfo fcinfo)
{
	static struct snowflake_layout layout;
	static uint64 loaded_at = PG_UINT64_MAX;

	if (unlikely(loaded_at != changes))
		loaded_at = load(fcinfo, &layout);
	return &layout;
}

/* A database has one layout, so any fixed object will do as its lock. */
static void lock_layout(LOCKMODE mode)
{
	LockDatabaseObject(ProcedureRelationId, InvalidOid, 0, mode);
}

const struct snowflake_layout *record_hold_layout(FunctionCallInfo fcinfo)
{
	/* No other session can see an index that this transaction is still building. */
	if (unlikely(!fcinfo->flinfo->fn_extra)) {
		if (GetTopTransactionIdIfAny())
			lock_layout(RowShareLock);
		fcinfo->flinfo->fn_extra = &changes;
	}
	return record_layout(fcinfo);
}

/*
 * Immutable functions read the layout, so it may change only while the extension
 * could as well be dropped and made anew. A restore may have made some tables by
 * now, but has filled none: for it, the database must be without rows instead.
 */
static void check_change(const char *old, bool restoring)
{
	const char *obstacle = run(restoring ? find_rows : find_dependent);

	if (!obstacle) {
		lock_layout(ExclusiveLock);
		obstacle = run(restoring ? find_rows : find_dependent);
	}
	if (obstacle)
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
			errmsg("cannot change this database's snowflake layout from %s", old),
			restoring ? errdetail("There are rows in %s.", obstacle) :
				    errdetail("The extension is used by %s.", obstacle),
			errhint("Stored ids would change their meaning. Use another database for another layout."));

	/* Cached plans hold results of the old layout. */
	CacheInvalidateCatalog(ProcedureRelationId);
}

/* Checks and seals @body, which the record is about to get. */
static void admit(Oid schema, const char *body, bool restoring)
{
	const char *seal = read_seal(schema), *present = seal ? seal : read_body(schema);
	struct snowflake_layout old, new;
	bool has_new = parse_body(body, &new);

	if (!present && !superuser())
		check_change("the one that " RECORD "() had, which only a superuser may put back",
			     restoring);
	if (parse_body(present, &old) && !(has_new && layout_agrees(&old, &new)))
		check_change(psprintf("\"%s\"", layout_name(&old)), restoring);
	if (!same_body(seal, body))
		CreateComments(find_function(schema, GUARD), ProcedureRelationId, 0, body);
	CommandCounterIncrement();
}

PG_FUNCTION_INFO_V1(devsnowflake_set_layout);
Datum devsnowflake_set_layout(PG_FUNCTION_ARGS)
{
	const char *name = record_name(our_schema(fcinfo)), *body;
	struct snowflake_layout layout;

	if (PG_ARGISNULL(0))
		layout = stand_in_is_on ? *snowflake_preset(0) : device_layout();
	else
		layout = layout_parse(text_to_cstring(PG_GETARG_TEXT_PP(0)));

	if (snowflake_looks_like_seconds(layout.epoch_ms))
		ereport(WARNING, errmsg("epoch_ms=%llu is in 1970 and looks like seconds",
					(unsigned long long)layout.epoch_ms));

	body = psprintf(BODY_FORMAT, layout_spell(&layout));
	admit(our_schema(fcinfo), body, false);
	run(psprintf("CREATE OR REPLACE FUNCTION %s() RETURNS text"
		     " LANGUAGE sql STABLE PARALLEL SAFE AS $$%s$$;"
		     "ALTER FUNCTION %s() DEPENDS ON EXTENSION devsnowflake",
		     name, body, name));
	PG_RETURN_TEXT_P(cstring_to_text(layout_spell(&layout)));
}

static bool creates_record(const CreateFunctionStmt *statement, Oid schema)
{
	ListCell *cell;
	char *name;

	/* An OUT parameter makes no other function of it. */
	foreach (cell, statement->parameters) {
		if (lfirst_node(FunctionParameter, cell)->mode != FUNC_PARAM_OUT)
			return false;
	}
	return strcmp(strVal(llast(statement->funcname)), RECORD) == 0 &&
	       QualifiedNameGetCreationNamespace(statement->funcname, &name) == schema;
}

static const char *new_body(const CreateFunctionStmt *statement)
{
	ListCell *cell;

	foreach (cell, statement->options) {
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "as") == 0)
			return strVal(linitial(castNode(List, option->arg)));
	}
	return "";
}

/* The event trigger, at the start of every CREATE FUNCTION. */
PG_FUNCTION_INFO_V1(devsnowflake_guard_layout);
Datum devsnowflake_guard_layout(PG_FUNCTION_ARGS)
{
	const CreateFunctionStmt *statement;
	Oid schema = our_schema(fcinfo);

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not called as an event trigger");
	statement = (CreateFunctionStmt *)((EventTriggerData *)fcinfo->context)->parsetree;
	if (!IsA(statement, CreateFunctionStmt) || !creates_record(statement, schema))
		PG_RETURN_VOID();

	admit(schema, new_body(statement), !statement->replace);
	if (!statement->replace && find_function(schema, RECORD))
		run(psprintf("DROP FUNCTION %s()", record_name(schema)));
	PG_RETURN_VOID();
}
