// SPDX-License-Identifier: MIT
/* What the extension's script cannot do in SQL, when it takes over from snowflake.sql. */

#include "postgres.h"

#include "commands/extension.h"
#include "executor/spi.h"
#include "utils/builtins.h"

/*
 * Runs a GRANT or a REVOKE as if after CREATE EXTENSION. Within the script it would
 * count among the extension's initial privileges, which pg_dump leaves out.
 */
PG_FUNCTION_INFO_V1(devsnowflake_run_outside);
Datum devsnowflake_run_outside(PG_FUNCTION_ARGS)
{
	const char *sql = text_to_cstring(PG_GETARG_TEXT_PP(0));
	bool creating = creating_extension;

	/* After an error, CREATE EXTENSION clears this anyway. */
	creating_extension = false;
	SPI_connect();
	if (SPI_execute(sql, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	SPI_finish();
	creating_extension = creating;
	PG_RETURN_VOID();
}
