/* SPDX-License-Identifier: MIT */
/*
 * The rows of a list, of CSV, of a table that a database has drawn or of JSON, in
 * constant memory.
 *
 * Input that begins with a lone value is a list, and streams from its first line. Of
 * any other, the first lines are held as a sample, which shows the dialect, the
 * heading and the columns.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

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
 * @kind is what the rows must hold. @name, which may be NULL, is the name of a column,
 * if there is a heading. @table must be zeroed.
 */
void table_open(struct table *table, int count, char **words, FILE *file, const struct kind *kind,
		const char *name);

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

/* The rest is for table_open(), in survey.c. */

bool table_is_bracket(const char *line);

/* The next line that is not blank or decoration, or its first piece. */
char *table_read_piece(struct table *table, bool keep_bracket);

/* Feeds the JSON parser one piece. Returns false at the end of the input. */
bool table_read_json(struct table *table);

/* The next row among the records that have been read, or NULL. */
struct json_record *table_take_record(struct table *table);

#endif /* CLI_TABLE_H */
