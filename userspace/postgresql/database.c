// SPDX-License-Identifier: MIT
/*
 * A database's layout, which is stated once. It is the body of the function snowflake_layout().
 *
 * A table would not do. Its row would be missing from a dump of the schema, and be
 * restored after the generated columns and constraints that need it. A function is
 * restored before any row. It is not a member of the extension, or pg_dump would
 * leave it out, so a restore finds in its way the one that CREATE EXTENSION has just
 * made. An event trigger removes that one, and checks every other replacement too.
 *
 * The function belongs to whoever made the extension, so its body is only ever parsed, never
 * run. That role can also drop or rename it, and "pg_restore --clean" must be able to. So a
 * copy of the body is kept where only a superuser can change it, in a comment on the trigger's
 * function. A database of 0.2.0 has no copy until its layout is stated again.
 */

#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/comment.h"
#include "commands/event_trigger.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "extension.h"

#define FUNCTION "snowflake_layout"
#define GUARD "snowflake_guard_layout"
/* Dumps hold these two forms of the body. */
#define BODY_NONE "SELECT NULL::text"
#define BODY_FORMAT "SELECT '%s'"

#define HOW_TO_STATE                                                                         \
	"Add this after CREATE EXTENSION, with the layout of your ids in place of twitter: " \
	"SELECT snowflake_set_layout('twitter');"

/* Runs @sql where no user's object can stand in for ours. */
static void run(const char *sql)
{
	int level = NewGUCNestLevel();

	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
			  GUC_ACTION_SAVE, true, 0, false);
	SPI_connect();
	if (SPI_execute(sql, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	SPI_finish();
	AtEOXact_GUC(true, level);
}

/*
 * For the extension's script: runs a GRANT or a REVOKE as if after CREATE EXTENSION. Within the
 * script it would count among the extension's initial privileges, which pg_dump leaves out.
 */
PG_FUNCTION_INFO_V1(devsnowflake_run_outside);
Datum devsnowflake_run_outside(PG_FUNCTION_ARGS)
{
	bool creating = creating_extension;

	/* After an error, CREATE EXTENSION clears this anyway. */
	creating_extension = false;
	run(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	creating_extension = creating;
	PG_RETURN_VOID();
}

static Oid our_schema(FunctionCallInfo fcinfo)
{
	return get_func_namespace(fcinfo->flinfo->fn_oid);
}

static char *function_name(Oid schema)
{
	return quote_qualified_identifier(get_namespace_name(schema), FUNCTION);
}

static Oid find_function(Oid schema, const char *name)
{
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
			       PointerGetDatum(buildoidvector(NULL, 0)), ObjectIdGetDatum(schema));
}

/* NULL if the function is missing. */
static char *read_body(Oid schema)
{
	HeapTuple tuple =
		SearchSysCache1(PROCOID, ObjectIdGetDatum(find_function(schema, FUNCTION)));
	char *body;
	bool null;

	if (!tuple)
		return NULL;
	body = TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &null));
	ReleaseSysCache(tuple);
	return body;
}

/* The copy of the body, or else the body. NULL if both are missing. */
static char *read_stated(Oid schema)
{
	return GetComment(find_function(schema, GUARD), ProcedureRelationId, 0) ?:
										  read_body(schema);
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
			errmsg("this body of " FUNCTION "() does not state a layout"),
			errhint("The extension devsnowflake keeps that function. Use snowflake_set_layout()."));
	*layout = layout_parse(words);
	return true;
}

static bool body_agrees(const char *body, const struct snowflake_layout *layout)
{
	struct snowflake_layout other;

	return parse_body(body, &other) && layout_agrees(layout, &other);
}

/* Counts changes to any function, from 1. It is 0 until they are reported to us. */
static uint64 changes;

static void function_changed(Datum unused, int cache, uint32 hash)
{
	changes++;
}

/* A rollback or DROP EXTENSION can take a layout away, so a session may see several. */
static pg_noinline uint64 load(FunctionCallInfo fcinfo, struct snowflake_layout *layout)
{
	Oid schema = our_schema(fcinfo);
	uint64 before;

	if (!changes) {
		CacheRegisterSyscacheCallback(PROCOID, function_changed, 0);
		changes = 1;
	}

	device_close();
	before = changes;
	if (!parse_body(read_stated(schema), layout))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this database has no snowflake layout"), errhint(HOW_TO_STATE));
	/* A dump would not have the layout. */
	if (!body_agrees(read_body(schema), layout))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the function " FUNCTION "() was dropped, renamed or moved"),
			errhint("Put it back with SELECT snowflake_set_layout('%s').",
				layout_name(layout)));
	return before;
}

const struct snowflake_layout *database_layout(FunctionCallInfo fcinfo)
{
	static struct snowflake_layout layout;
	static uint64 loaded_at = PG_UINT64_MAX;

	if (unlikely(loaded_at != changes))
		loaded_at = load(fcinfo, &layout);
	return &layout;
}

/* Checks and copies @body, which the function is about to get. */
static void admit(Oid schema, const char *body)
{
	Oid guard = find_function(schema, GUARD);
	struct snowflake_layout layout;
	const char *stated;

	/* Of two sessions that state a layout at once, the second must see the first one's. */
	LockDatabaseObject(ProcedureRelationId, guard, 0, ExclusiveLock);
	stated = read_stated(schema);
	if (!stated && !superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(FUNCTION "() is missing, and only a superuser may put it back"));

	if (!parse_body(stated, &layout)) {
		parse_body(body, &layout);
		/* A rollback must discard the plans that hold results of this layout. */
		CacheInvalidateCatalog(ProcedureRelationId);
	} else if (!body_agrees(body, &layout)) {
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
			errmsg("cannot change this database's snowflake layout from \"%s\"",
			       layout_name(&layout)),
			errhint("Stored ids would change their meaning, and could repeat. If there are none, drop the extension and create it again."));
	}
	CreateComments(guard, ProcedureRelationId, 0, body);
	CommandCounterIncrement();
}

PG_FUNCTION_INFO_V1(devsnowflake_set_layout);
Datum devsnowflake_set_layout(PG_FUNCTION_ARGS)
{
	const char *name = function_name(our_schema(fcinfo)), *body;
	struct snowflake_layout layout;

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("no snowflake layout was named"), errhint(HOW_TO_STATE));

	layout = layout_parse(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	if (snowflake_looks_like_seconds(layout.epoch_ms))
		ereport(WARNING, errmsg("epoch_ms=%llu is in 1970 and looks like seconds",
					(unsigned long long)layout.epoch_ms));

	body = psprintf(BODY_FORMAT, layout_spell(&layout));
	admit(our_schema(fcinfo), body);
	run(psprintf("CREATE OR REPLACE FUNCTION %s() RETURNS text"
		     " LANGUAGE sql STABLE PARALLEL SAFE AS $$%s$$;"
		     "ALTER FUNCTION %s() DEPENDS ON EXTENSION devsnowflake",
		     name, body, name));
	PG_RETURN_TEXT_P(cstring_to_text(layout_spell(&layout)));
}

static bool creates_layout(const CreateFunctionStmt *statement, Oid schema)
{
	ListCell *cell;
	char *name;

	/* An OUT parameter makes no other function of it. */
	foreach (cell, statement->parameters) {
		if (lfirst_node(FunctionParameter, cell)->mode != FUNC_PARAM_OUT)
			return false;
	}
	return strcmp(strVal(llast(statement->funcname)), FUNCTION) == 0 &&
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
	if (!IsA(statement, CreateFunctionStmt) || !creates_layout(statement, schema))
		PG_RETURN_VOID();

	admit(schema, new_body(statement));
	if (!statement->replace && find_function(schema, FUNCTION))
		run(psprintf("DROP FUNCTION %s()", function_name(schema)));
	PG_RETURN_VOID();
}
