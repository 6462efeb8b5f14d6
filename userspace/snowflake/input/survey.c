// SPDX-License-Identifier: MIT
/* Opening a table: finding its dialect, its heading and its columns from a sample. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "table.h"

/* How much of JSON is held to find its rows. */
#define JSON_SAMPLE_BYTES 1048576

static enum likeness judge_row(const struct cells *row, const struct kind *kind)
{
	enum likeness best = LIKE_TEXT;

	for (int i = 0; i < row->count; i++) {
		enum likeness likeness = kind->judge(kind, row->cell[i]);

		best = MAX(best, likeness);
	}
	return best;
}

static void set_dialect(struct table *table, char dialect)
{
	cells_free(&table->row);
	cells_init(&table->row, dialect);
}

static bool names_column(const struct cells *row, const struct kind *kind, const char *name)
{
	for (int i = 0; i < row->count; i++) {
		if (kind->is_name(row->cell[i]) ||
		    (name && !isdigit((unsigned char)*name) && !strcasecmp(row->cell[i], name)))
			return true;
	}
	return false;
}

/* How well the present dialect reads the sample; 0 for not at all. Sets the width. */
static int try_dialect(struct table *table, const struct kind *kind)
{
	struct cells *row = &table->row;
	int votes[CELLS_MAX + 1] = { 0 }, score = 0;
	bool promising = false;

	table->width = 1;
	for (int i = 0; i < table->sampled; i++) {
		const char *text = table->sample[i].text;
		enum likeness best;

		table_peek(table, i);
		best = judge_row(row, kind);
		promising |= best > LIKE_TEXT || names_column(row, kind, NULL);
		/* Digits and spaces alone may be one id with a gap in it. */
		if (row->dialect == DIALECT_SPACES)
			score += best == LIKE_SURE && text[strspn(text, "0123456789 ")] ? 4 : 0;
		else
			score += (best == LIKE_SURE  ? 4 :
				  best == LIKE_VALID ? 2 :
						       0) +
				 (cells_filled(row) > 1);

		/* Titles do not vote, and a heading counts for less than a row. */
		votes[row->count] += best > LIKE_TEXT ? 2 : row->count > 1;
		if (row->count &&
		    votes[row->count] - (row->count > table->width) >= votes[table->width])
			table->width = row->count;
	}
	if (table->width == 1 && row->dialect != DIALECT_LIST)
		return 0;
	return promising ? score : 0;
}

static void choose_dialect(struct table *table, const struct kind *kind)
{
	/* A tie goes to the earlier. */
	static const char dialects[] = { DIALECT_LIST, '\t', '|', ';', ',', DIALECT_SPACES, 0 };
	char best = DIALECT_LIST;
	int most = 0;

	for (const char *dialect = dialects; *dialect; dialect++) {
		int score;

		/* Spaces stand in the cells of every other dialect. */
		if (*dialect == DIALECT_SPACES && best != DIALECT_LIST)
			break;
		set_dialect(table, *dialect);
		score = try_dialect(table, kind);
		if (score > most) {
			most = score;
			best = *dialect;
		}
	}
	set_dialect(table, best);
	try_dialect(table, kind);
}

/*
 * Finds the heading, above which all is title. It holds nothing that could be a value,
 * however damaged, and lies above the first row that does. One that names the kind is
 * sure; failing that, it is the last line of text. Returns whether it is sure.
 */
static bool find_heading(struct table *table, const struct kind *kind, const char *name)
{
	const struct cells *row = &table->row;
	bool sure = false, values = false, closed = false;

	table->heading = -1;
	for (int i = 0; i < table->sampled; i++) {
		enum likeness best;

		table_peek(table, i);
		best = judge_row(row, kind);
		values |= best > LIKE_TEXT;
		/* "Exported,2024-01-31" can stand above a heading, but a lone value cannot. */
		if (best >= LIKE_DAMAGED ||
		    (best > LIKE_TEXT && cells_filled(row) == 1 && table->width == 1))
			break;

		if (best > LIKE_TEXT) {
			closed = table->heading >= 0;
		} else if (names_column(row, kind, name) && !(sure && closed)) {
			table->heading = i;
			sure = true;
		} else if (!sure && !closed && (cells_filled(row) || row->fault)) {
			table->heading = i;
		}
	}
	/* Text alone is no table. */
	if (!sure && !values)
		table->heading = -1;
	return sure;
}

static void take_heading(struct table *table, const struct kind *kind, const char *name)
{
	bool sure = find_heading(table, kind, name);
	const struct table_line *line;

	if (table->heading < 0)
		return;

	line = &table->sample[table->heading];
	table->next = table->heading + 1;
	table_peek(table, table->heading);
	if (!sure)
		list_remark_on(&table->list, line->number, line->text, "is taken for a heading");
	if (!sure && table->row.count < table->width)
		return;

	table->width = MAX(table->width, table->row.count);
	for (int i = 0; i < table->row.count; i++)
		table->names[i] =
			*table->row.cell[i] ? allocated(strdup(table->row.cell[i])) : NULL;
}

static void add_sample(struct table *table, const char *text, uint64_t number)
{
	table->sample[table->sampled++] = (struct table_line){ allocated(strdup(text)), number };
}

static bool is_title(const char *line, const struct kind *kind)
{
	return !strpbrk(line, "{}[]\"") && kind->judge(kind, line) == LIKE_TEXT;
}

/* Does JSON begin at @line, which follows the sample? @bracket is the line before, if "[". */
static bool is_json(const struct table *table, const struct kind *kind, const char *line,
		    bool bracket)
{
	const char *start = line + strspn(line, " \t");
	bool titles = true;

	for (int i = 0; i < table->sampled; i++)
		titles &= is_title(table->sample[i].text, kind);
	if (titles && bracket && strpbrk(line, ",{[") && json_begins("[", line))
		return true;
	/* No quoted cell of CSV has a line that begins with {"x. */
	return (titles || (!strncmp(start, "{\"", 2) && !strchr("\",;\t", start[2]))) &&
	       json_begins(line, NULL);
}

/* Replaces the sample, which has the lines above @line, with rows of JSON. */
static void open_json(struct table *table, const struct kind *kind, const char *name,
		      const char *line, uint64_t bracket)
{
	struct json *json = &table->json;

	json_init(json, &table->list);
	for (int i = 0; i < table->sampled; i++) {
		if (!is_title(table->sample[i].text, kind))
			json_feed(json, table->sample[i].number, table->sample[i].text);
		free(table->sample[i].text);
	}
	table->sampled = 0;
	if (bracket)
		json_feed(json, bracket, "[");
	json_feed(json, table->list.number, line);
	while (json->values < TABLE_SAMPLE && json->held < JSON_SAMPLE_BYTES &&
	       table_read_json(table))
		;

	set_dialect(table, DIALECT_JSON);
	if (!page_choose(&table->page, json, kind, name)) {
		json_free(json);
		json->abandoned = table->list.failed = true;
	}
	while (table->sampled < TABLE_SAMPLE && table_take_record(table)) {
		add_sample(table, table->record->text, table->record->line);
		table_peek(table, table->sampled - 1);
	}
	table->row.learning = false;
	table->width = MAX(table->row.key_count, 1);
	for (int i = 0; i < table->row.key_count; i++)
		table->names[i] = allocated(strdup(table->row.keys[i]));
}

static bool begins_list(struct table *table, const struct kind *kind)
{
	const char *line = table->sample[0].text;
	enum likeness likeness;

	table_peek(table, 0);
	likeness = judge_row(&table->row, kind);
	return (likeness == LIKE_SURE || likeness == LIKE_VALID) && !strpbrk(line, ",;\t|{");
}

void table_open(struct table *table, int count, char **words, FILE *file, const struct kind *kind,
		const char *name)
{
	struct list *list = &table->list;
	uint64_t bracket = 0;
	char *line;

	list_init(list, count, words, file);
	cells_init(&table->row, DIALECT_LIST);
	table->width = 1;
	table->heading = -1;

	while (list->file && table->sampled < TABLE_SAMPLE &&
	       (line = table_read_piece(table, true))) {
		/* A list as Python or Node prints it begins so too, and the next line tells. */
		if (!bracket && table_is_bracket(line)) {
			bracket = list->number;
			continue;
		}
		if (is_json(table, kind, line, bracket)) {
			open_json(table, kind, name, line, bracket);
			return;
		}
		bracket = 0;
		if (list_refuse_long(list) || table_is_bracket(line))
			continue;
		add_sample(table, line, list->number);
		if (table->sampled == 1 && !name && begins_list(table, kind))
			return;
	}

	choose_dialect(table, kind);
	take_heading(table, kind, name);
}
