// SPDX-License-Identifier: MIT
/*
 * Lets COPY insert its rows in batches.
 *
 * COPY FROM inserts row by row if a default is volatile, in case that default reads
 * the table, and excepts only nextval(). Ours reads no table either. So for COPY
 * alone the planner is handed a variant of snowflake_next() that is marked stable, and
 * COPY still calls it for every row. Anywhere else the mark could give many rows one
 * id, so the variant takes an argument of type internal, which SQL cannot supply. It
 * is declared costly, or the planner would copy it into each place where an inlined SQL
 * function uses its argument, and that function would mix the fields of two ids.
 */

#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/memnodes.h"
#include "nodes/supportnodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#define VARIANT "snowflake_next_in_copy"

/*
 * BeginCopyFrom() plans the defaults outside any query, in its own memory context.
 * If that ever changes, COPY becomes slower and stays right.
 */
static bool plans_copy_default(const SupportRequestSimplify *request)
{
	return !request->root && strcmp(CurrentMemoryContext->name, "COPY") == 0;
}

/* The executor will check only the variant's privileges, which are everyone's. */
static bool may_execute(Oid function)
{
	return DatumGetBool(DirectFunctionCall2(has_function_privilege_id,
						ObjectIdGetDatum(function),
						CStringGetTextDatum("EXECUTE")));
}

/* The variant is strict, but a shard of NULL must be an error. */
static bool is_value(const Node *argument)
{
	return IsA(argument, Const) && !((const Const *)argument)->constisnull;
}

/* By the catalog, since a role may use a default without the right to its schema. */
static Oid find_variant(const FuncExpr *call)
{
	static const Oid types[] = { INT8OID, INTERNALOID };
	oidvector *signature = call->args ? buildoidvector(types, 2) : buildoidvector(types + 1, 1);

	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(VARIANT),
			       PointerGetDatum(signature),
			       ObjectIdGetDatum(get_func_namespace(call->funcid)));
}

/* The planner's support function for both forms of snowflake_next(). */
PG_FUNCTION_INFO_V1(devsnowflake_next_support);
Datum devsnowflake_next_support(PG_FUNCTION_ARGS)
{
	const SupportRequestSimplify *request = (SupportRequestSimplify *)PG_GETARG_POINTER(0);
	const FuncExpr *call;
	Const *token;
	Oid variant;

	if (!IsA(request, SupportRequestSimplify) || !plans_copy_default(request))
		PG_RETURN_POINTER(NULL);

	call = request->fcall;
	variant = find_variant(call);
	if (!variant || (call->args && !is_value(linitial(call->args))) ||
	    !may_execute(call->funcid))
		PG_RETURN_POINTER(NULL);

	token = makeConst(INTERNALOID, -1, InvalidOid, sizeof(Datum), 0, false, true);
	PG_RETURN_POINTER(makeFuncExpr(variant, INT8OID, lappend(list_copy(call->args), token),
				       InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
}
