/* SPDX-License-Identifier: MIT */
/* Tables that are drawn with box characters, as by sqlite3, DuckDB, ClickHouse and psql. */
#ifndef INSPECT_BOX_H
#define INSPECT_BOX_H

#include <stdbool.h>

/* Begins zeroed. */
struct box {
	/* Set when a heading turns out to have had a second line, as for DuckDB's types. */
	bool had_subheading;

	/* The rest is private. */
	bool seen, below_top;
	unsigned int rows_since_rule;
};

/* Redraws @line in place with ASCII bars, and makes it blank if it is only a rule or a count. */
void box_redraw(struct box *box, char *line);

#endif /* INSPECT_BOX_H */
