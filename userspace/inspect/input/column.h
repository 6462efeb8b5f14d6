/* SPDX-License-Identifier: MIT */
/* Choosing among the columns of a table, before its first row is read. */
#ifndef INSPECT_COLUMN_H
#define INSPECT_COLUMN_H

#include "table.h"

#define COLUMN_HELP "  --column C     the column or key to read, by its name or its number from 1\n"

#define COLUMN_OPTION "--column NAME|N"

struct column_text {
	char text[64];
};

/* As "2 (created_at)", or "2" if it has no name. */
struct column_text column_label(const struct table *table, int column);

/*
 * The column that @wanted names or numbers or, if that is NULL, the only one that
 * holds @type. Anything else ends the program, with the advice to give @option.
 */
int column_choose(struct table *table, const struct value_type *type, const char *wanted,
		  const char *option);

#endif /* INSPECT_COLUMN_H */
