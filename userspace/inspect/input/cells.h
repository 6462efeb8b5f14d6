/* SPDX-License-Identifier: MIT */
/* Cutting the lines of a table into cells. */
#ifndef INSPECT_CELLS_H
#define INSPECT_CELLS_H

#include <csv.h>
#include <search.h>
#include <stdbool.h>

#include "json.h"

/* More keys than a line of JSON has room for. */
#define CELLS_MAX 8192

/* Any other dialect is CSV, and is the character between its cells. */
#define DIALECT_LIST '\n'
#define DIALECT_JSON '{'
#define DIALECT_SPACES ' '

/* One row at a time, in fixed memory. */
struct cells {
	char dialect;
	int count;
	/* Tidied. In JSON, each key has its own place, and one that a row lacks is "". */
	const char *cell[CELLS_MAX];
	/* What is wrong with the row, in words that follow its text in a message, or NULL. */
	const char *fault;

	/* The keys of JSON so far, as "user.id". New ones are added while @learning is set. */
	char *keys[CELLS_MAX];
	int key_count;
	bool learning;

	/* The rest is private. */
	struct csv_parser csv;
	struct hsearch_data columns;
	bool unfinished;
	size_t fed, used;
	char text[JSON_RECORD_MAX];
};

/* @cells is zeroed or has been freed. */
void cells_init(struct cells *cells, char dialect);
void cells_free(struct cells *cells);

/*
 * Begins a row, or goes on with one. Returns false if it goes on in the next line.
 * In JSON, @line is the text of a record.
 */
bool cells_feed(struct cells *cells, const char *line);

/* Ends a row that would go on, and gives it a fault. */
void cells_cut_short(struct cells *cells);

/* The number of cells, without the empty ones at the end. */
int cells_filled(const struct cells *cells);

#endif /* INSPECT_CELLS_H */
