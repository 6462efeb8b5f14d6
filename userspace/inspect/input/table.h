/* SPDX-License-Identifier: MIT */
/*
 * The rows of a list, of CSV, of a table that a database has drawn or of JSON, in
 * constant memory.
 *
 * Input that begins with a lone value is a list, and streams from its first line. Of
 * any other, the first lines are held as a sample, which shows the dialect, the
 * heading and the columns.
 */
#ifndef INSPECT_TABLE_H
#define INSPECT_TABLE_H

#include "box.h"
#include "cells.h"
#include "page.h"

#define TABLE_SAMPLE 64

struct table_line {
	char *text;
	uint64_t number;
};

struct table {
	/* The present row, and the line on which it begins. */
	struct cells row;
	uint64_t number;
	/* The columns. Their names are NULL where there is no heading. */
	int width;
	char *names[CELLS_MAX];
	/* The rows of the sample are from @next to @sampled. */
	struct table_line sample[TABLE_SAMPLE];
	int next, sampled;
	struct page page;

	/* The rest is private. */
	struct list list;
	struct box box;
	enum {
		TABLE_FRAME_UNKNOWN,
		TABLE_FRAMED,
		TABLE_UNFRAMED
	} frame;
	int heading;
	uint64_t rows;
	struct json json;
	struct json_record *record;
};

/*
 * Reads the arguments @words as a list, or @file if there is no word, or only "-".
 * @type is what the rows must hold. @name, which may be NULL, is the name of a column,
 * if there is a heading. @table must be zeroed.
 */
void table_open(struct table *table, int count, char **words, FILE *file,
		const struct value_type *type, const char *name);

/* Moves to the next row. One that cannot be cut into the table's columns is refused. */
bool table_next(struct table *table);

/* Shows line @index of the sample as the present row. Returns whether it is a whole one. */
bool table_peek(struct table *table, int index);

static inline const char *table_cell(const struct table *table, int column)
{
	return column < table->row.count ? table->row.cell[column] : "";
}

/* Says "line 3: 'CELL' @words" of the present row. */
void table_remark(const struct table *table, int column, const char *words);

/* The same, as the reason why it is refused. */
void table_refuse(struct table *table, int column, const char *cause);

/* Returns the exit status: a failure if anything was refused. */
int table_close(struct table *table);

#endif /* INSPECT_TABLE_H */
