// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <string.h>

#include "../../snowflake/date.h"
#include "../../snowflake/id.h"
#include "../../util/message.h"
#include "../../util/text.h"
#include "cells.h"

#define BLANKS " \t"
#define LINE_CELLS_MAX 1024

void cells_init(struct cells *cells, char dialect)
{
	cells->dialect = dialect;
	cells->learning = true;
	if (dialect == DIALECT_JSON && !hcreate_r(2 * CELLS_MAX, &cells->columns))
		allocated(NULL);
	cells->unfinished = false;
	csv_init(&cells->csv, 0);
	csv_set_delim(&cells->csv, dialect);
	/* Databases draw their tables with bars, and quote nothing. */
	if (dialect == '|')
		csv_set_quote(&cells->csv, '\0');
}

void cells_free(struct cells *cells)
{
	csv_free(&cells->csv);
	if (cells->dialect == DIALECT_JSON)
		hdestroy_r(&cells->columns);
	while (cells->key_count)
		free(cells->keys[--cells->key_count]);
}

static void put(struct cells *cells, int column, const char *text, size_t length)
{
	char *copy = cells->text + cells->used;

	if ((column >= LINE_CELLS_MAX && cells->dialect != DIALECT_JSON) ||
	    length >= sizeof(cells->text) - cells->used) {
		cells->fault = "begins a row of over 1024 cells or 65536 bytes";
		return;
	}

	*(char *)mempcpy(copy, text, length) = '\0';
	cells->used += length + 1;
	while (cells->count <= column)
		cells->cell[cells->count++] = "";
	cells->cell[column] = text_tidy(copy);
}

static void end_csv_cell(void *text, size_t length, void *context)
{
	struct cells *cells = context;

	put(cells, cells->count, text ?: "", length);
}

static void end_csv_row(int terminator __attribute__((unused)), void *context)
{
	struct cells *cells = context;

	cells->unfinished = false;
}

/* 1,75929E+17 and 175,928,847 are damaged ids, and no rows of small ones. */
static bool is_one_number(const char *text)
{
	size_t digits = strspn(text, DIGITS), groups = 0;

	if (digits == 1 && is_scientific(text))
		return true;
	for (text += digits; *text == ',' && strspn(text + 1, DIGITS) == 3; text += 4)
		groups++;
	return digits && digits <= 3 && groups >= 2 && !*text;
}

static void split_csv(struct cells *cells, const char *line)
{
	size_t length = strlen(line);

	cells->unfinished = true;
	cells->fed += length + 1;
	if (csv_parse(&cells->csv, line, length, end_csv_cell, end_csv_row, cells) != length ||
	    csv_parse(&cells->csv, "\n", 1, end_csv_cell, end_csv_row, cells) != 1)
		die(EXIT_FAILURE, "%s", csv_strerror(csv_error(&cells->csv)));
	if (cells->unfinished && cells->fed > LIST_LINE_MAX)
		cells_cut_short(cells);
}

void cells_cut_short(struct cells *cells)
{
	csv_fini(&cells->csv, end_csv_cell, end_csv_row, cells);
	cells->unfinished = false;
	cells->fault = "opens a quote that is not closed, which hides the lines after it";
}

/* Does @word go on with the date or time before it, as 11:18, +0200 and UTC do? */
static bool continues_date(const char *start, const char *word)
{
	size_t digits = strspn(word, DIGITS), length = strcspn(word, BLANKS);

	if (digits)
		return word[digits] == ':' && !memchr(start, ':', word - start);
	return *word == '+' || *word == '-' || memchr(word, '/', length) ||
	       !strncmp(word, "UTC", 3) || !strncmp(word, "GMT", 3) ||
	       (length == 2 && (!strncasecmp(word, "AM", 2) || !strncasecmp(word, "PM", 2)));
}

static void split_spaces(struct cells *cells, const char *line)
{
	while (*(line += strspn(line, BLANKS))) {
		size_t named = date_named_length(line);
		const char *end = line + named + strcspn(line + named, BLANKS);
		bool dated = named || (strspn(line, DIGITS) == 4 && strspn(line + 4, "-/"));

		while (dated && *end == ' ' && continues_date(line, end + 1))
			end += 1 + strcspn(end + 1, BLANKS);
		put(cells, cells->count, line, end - line);
		line = end;
	}
}

/* The column of @key, or -1. */
static int find_key(struct cells *cells, char *key)
{
	char **slot = &cells->keys[cells->key_count];
	ENTRY *found;

	if (hsearch_r((ENTRY){ .key = key }, FIND, &found, &cells->columns))
		return (char **)found->data - cells->keys;
	if (!cells->learning || cells->key_count == CELLS_MAX)
		return -1;

	*slot = allocated(strdup(key));
	hsearch_r((ENTRY){ *slot, slot }, ENTER, &found, &cells->columns);
	return cells->key_count++;
}

static void split_json(struct cells *cells, const char *record)
{
	char *copy = allocated(strdup(record)), *text = copy, *key, *value;

	if (*record && !strchr(record, *JSON_END)) {
		put(cells, 0, record, strlen(record));
		cells->fault = "begins a row whose keys and values are over 262144 bytes";
	}
	while (json_next_pair(&text, &key, &value)) {
		int column = find_key(cells, key);

		if (column >= 0)
			put(cells, column, value, strlen(value));
	}
	free(copy);
}

bool cells_feed(struct cells *cells, const char *line)
{
	if (!cells->unfinished) {
		cells->count = cells->fed = cells->used = 0;
		cells->fault = NULL;
	}

	if (cells->dialect == DIALECT_JSON)
		split_json(cells, line);
	else if (cells->dialect == DIALECT_SPACES)
		split_spaces(cells, line);
	else if (cells->unfinished || (cells->dialect != DIALECT_LIST && !is_one_number(line)))
		split_csv(cells, line);
	else
		put(cells, 0, line, strlen(line));
	return !cells->unfinished;
}

int cells_filled(const struct cells *cells)
{
	int count = cells->count;

	while (count && !*cells->cell[count - 1])
		count--;
	return count;
}
