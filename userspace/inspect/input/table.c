// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "table.h"

/* How much of JSON is held to find its rows. */
#define JSON_SAMPLE_BYTES 1048576

/* A rule, a bracket, a code fence or a count of rows. */
static bool is_decoration(const char *line)
{
	static const char *const patterns[] = {
		"```*",
		"[][]",
		"([0-9]* row)",
		"([0-9]* rows)",
		"[0-9]* row in set*",
		"[0-9]* rows in set*",
		NULL,
	};

	if (!line[strspn(line, "-+=|: \t")])
		return strstr(line, "--") || strstr(line, "==");
	if (!strchr("`[](", *line) && !strstr(line, " in set"))
		return false;
	for (const char *const *pattern = patterns; *pattern; pattern++) {
		if (!fnmatch(*pattern, line, 0))
			return true;
	}
	return false;
}

static bool is_bracket(const char *line)
{
	line += strspn(line, " \t");
	return *line == '[' && !line[1 + strspn(line + 1, " \t")];
}

/* mysql and Markdown put a bar at each end of a row. The first row with a bar tells. */
static char *unframe(struct table *table, char *line)
{
	char *first = line + strspn(line, " "), *last = strrchr(line, '|');
	bool framed = *first == '|' && last > first && !last[1 + strspn(last + 1, " \t")];

	if (last && table->frame == TABLE_FRAME_UNKNOWN)
		table->frame = framed ? TABLE_FRAMED : TABLE_UNFRAMED;
	if (!framed || table->frame != TABLE_FRAMED)
		return line;
	*last = '\0';
	return first + 1;
}

/* The next line that is not blank or decoration, or its first piece. */
static char *read_piece(struct table *table, bool keep_bracket)
{
	char *line;

	while ((line = list_next_piece(&table->list))) {
		/* All that a clean list pays. */
		if (*line && !line[strspn(line, "0123456789")])
			return line;
		if (!strncmp(line, "\ufeff", strlen("\ufeff")))
			line += strlen("\ufeff");
		if (table->list.unfinished || (keep_bracket && is_bracket(line)))
			return line;
		box_redraw(&table->box, line);
		if (line[strspn(line, " \t")] && !is_decoration(line))
			return unframe(table, line);
	}
	return NULL;
}

/* Within a quoted cell, any line is text. */
static char *read_line(struct table *table, bool within_cell)
{
	char *line;

	do
		line = within_cell ? list_next_piece(&table->list) : read_piece(table, false);
	while (line && list_refuse_long(&table->list));
	return line;
}

bool table_peek(struct table *table, int index)
{
	if (!cells_feed(&table->row, table->sample[index].text))
		cells_cut_short(&table->row);
	return !table->row.fault &&
	       (table->row.dialect == DIALECT_JSON ||
		(table->row.count > 1 && cells_filled(&table->row) <= table->width));
}

/* Feeds the JSON parser one piece. Returns false at the end of the input. */
static bool read_json(struct table *table)
{
	struct json *json = &table->json;
	struct list *list = &table->list;
	const char *piece;

	if (json->abandoned)
		return false;
	piece = json->depth || list->unfinished ? list_next_piece(list) : read_piece(table, true);
	if (piece)
		json_feed(json, list->number, piece);
	else
		json_finish(json);
	json->abandoned |= !piece;
	return piece;
}

/* The next row among the records that have been read, or NULL. */
static struct json_record *take_record(struct table *table)
{
	do {
		free(table->record);
		table->record = json_take(&table->json);
	} while (table->record && !page_has(&table->page, table->record));
	return table->record;
}

static enum likeness judge_row(const struct cells *row, const struct value_type *type)
{
	enum likeness best = LIKE_TEXT;

	for (int i = 0; i < row->count; i++) {
		enum likeness likeness = type->judge(type, row->cell[i]);

		best = MAX(best, likeness);
	}
	return best;
}

static void set_dialect(struct table *table, char dialect)
{
	cells_free(&table->row);
	cells_init(&table->row, dialect);
}

static bool names_column(const struct cells *row, const struct value_type *type, const char *name)
{
	for (int i = 0; i < row->count; i++) {
		if (type->is_name(row->cell[i]) ||
		    (name && !isdigit((unsigned char)*name) && !strcasecmp(row->cell[i], name)))
			return true;
	}
	return false;
}

/* How well the present dialect reads the sample; 0 for not at all. Sets the width. */
static int try_dialect(struct table *table, const struct value_type *type)
{
	struct cells *row = &table->row;
	int votes[CELLS_MAX + 1] = { 0 }, score = 0;
	bool promising = false;

	table->width = 1;
	for (int i = 0; i < table->sampled; i++) {
		const char *text = table->sample[i].text;
		enum likeness best;

		table_peek(table, i);
		best = judge_row(row, type);
		promising |= best > LIKE_TEXT || names_column(row, type, NULL);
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

static void choose_dialect(struct table *table, const struct value_type *type)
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
		score = try_dialect(table, type);
		if (score > most) {
			most = score;
			best = *dialect;
		}
	}
	set_dialect(table, best);
	try_dialect(table, type);
}

/*
 * Finds the heading, above which all is title. It holds nothing that could be a value,
 * however damaged, and lies above the first row that does. One that names the type is
 * sure; failing that, it is the last line of text. Returns whether it is sure.
 */
static bool find_heading(struct table *table, const struct value_type *type, const char *name)
{
	const struct cells *row = &table->row;
	bool sure = false, values = false, closed = false;

	table->heading = -1;
	for (int i = 0; i < table->sampled; i++) {
		enum likeness best;

		table_peek(table, i);
		best = judge_row(row, type);
		values |= best > LIKE_TEXT;
		/* "Exported,2024-01-31" can stand above a heading, but a lone value cannot. */
		if (best >= LIKE_DAMAGED ||
		    (best > LIKE_TEXT && cells_filled(row) == 1 && table->width == 1))
			break;

		if (best > LIKE_TEXT) {
			closed = table->heading >= 0;
		} else if (names_column(row, type, name) && !(sure && closed)) {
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

static void take_heading(struct table *table, const struct value_type *type, const char *name)
{
	bool sure = find_heading(table, type, name);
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

static bool is_title(const char *line, const struct value_type *type)
{
	return !strpbrk(line, "{}[]\"") && type->judge(type, line) == LIKE_TEXT;
}

/* Does JSON begin at @line, which follows the sample? @bracket is the line before, if "[". */
static bool is_json(const struct table *table, const struct value_type *type, const char *line,
		    bool bracket)
{
	const char *start = line + strspn(line, " \t");
	bool titles = true;

	for (int i = 0; i < table->sampled; i++)
		titles &= is_title(table->sample[i].text, type);
	if (titles && bracket && strpbrk(line, ",{[") && json_begins("[", line))
		return true;
	/* No quoted cell of CSV has a line that begins with {"x. */
	return (titles || (!strncmp(start, "{\"", 2) && !strchr("\",;\t", start[2]))) &&
	       json_begins(line, NULL);
}

/* Replaces the sample, which has the lines above @line, with rows of JSON. */
static void open_json(struct table *table, const struct value_type *type, const char *name,
		      const char *line, uint64_t bracket)
{
	struct json *json = &table->json;

	json_init(json, &table->list);
	for (int i = 0; i < table->sampled; i++) {
		if (!is_title(table->sample[i].text, type))
			json_feed(json, table->sample[i].number, table->sample[i].text);
		free(table->sample[i].text);
	}
	table->sampled = 0;
	if (bracket)
		json_feed(json, bracket, "[");
	json_feed(json, table->list.number, line);
	while (json->values < TABLE_SAMPLE && json->held < JSON_SAMPLE_BYTES && read_json(table))
		;

	set_dialect(table, DIALECT_JSON);
	if (!page_choose(&table->page, json, type, name)) {
		json_free(json);
		json->abandoned = table->list.failed = true;
	}
	while (table->sampled < TABLE_SAMPLE && take_record(table)) {
		add_sample(table, table->record->text, table->record->line);
		table_peek(table, table->sampled - 1);
	}
	table->row.learning = false;
	table->width = MAX(table->row.key_count, 1);
	for (int i = 0; i < table->row.key_count; i++)
		table->names[i] = allocated(strdup(table->row.keys[i]));
}

static bool begins_list(struct table *table, const struct value_type *type)
{
	const char *line = table->sample[0].text;
	enum likeness likeness;

	table_peek(table, 0);
	likeness = judge_row(&table->row, type);
	return (likeness == LIKE_SURE || likeness == LIKE_VALID) && !strpbrk(line, ",;\t|{");
}

void table_open(struct table *table, int count, char **words, FILE *file,
		const struct value_type *type, const char *name)
{
	struct list *list = &table->list;
	uint64_t bracket = 0;
	char *line;

	list_init(list, count, words, file);
	cells_init(&table->row, DIALECT_LIST);
	table->width = 1;
	table->heading = -1;

	while (list->file && table->sampled < TABLE_SAMPLE && (line = read_piece(table, true))) {
		if (table->box.had_subheading && table->sampled)
			free(table->sample[--table->sampled].text);
		table->box.had_subheading = false;
		/* A list as Python or Node prints it begins so too, and the next line tells. */
		if (!bracket && is_bracket(line)) {
			bracket = list->number;
			continue;
		}
		if (is_json(table, type, line, bracket)) {
			open_json(table, type, name, line, bracket);
			return;
		}
		bracket = 0;
		if (list_refuse_long(list) || is_bracket(line))
			continue;
		add_sample(table, line, list->number);
		if (table->sampled == 1 && !name && begins_list(table, type))
			return;
	}

	choose_dialect(table, type);
	take_heading(table, type, name);
}

static const char *next_line(struct table *table, bool within_cell)
{
	const char *line;

	if (table->next < table->sampled) {
		if (!within_cell)
			table->number = table->sample[table->next].number;
		return table->sample[table->next++].text;
	}

	if (table->row.dialect == DIALECT_JSON) {
		while (!take_record(table)) {
			if (!read_json(table))
				return NULL;
		}
		table->number = table->record->line;
		return table->record->text;
	}

	line = read_line(table, within_cell);
	if (!within_cell)
		table->number = table->list.number;
	return line;
}

/* As in files that were joined. */
static bool repeats_heading(const struct table *table, const char *line)
{
	return table->heading >= 0 && !strcmp(line, table->sample[table->heading].text);
}

static bool next_argument(struct table *table)
{
	table->row.cell[0] = list_next(&table->list);
	table->row.count = 1;
	table->number = table->list.number;
	return table->row.cell[0];
}

bool table_next(struct table *table)
{
	struct cells *row = &table->row;
	const char *line;

	if (!table->list.file)
		return next_argument(table);

	while ((line = next_line(table, false))) {
		if (repeats_heading(table, line))
			continue;
		table->rows++;
		while (line && !cells_feed(row, line))
			line = next_line(table, true);
		if (!line)
			cells_cut_short(row);

		/* A separator in a cell's text would shift the cells after it. */
		if (!row->fault && row->dialect != DIALECT_SPACES &&
		    cells_filled(row) > table->width)
			row->fault = "begins a row with more cells than the table has columns";
		if (!row->fault && (cells_filled(row) || row->dialect == DIALECT_JSON))
			return true;
		if (row->fault)
			table_refuse(table, 0, row->fault);
	}
	return false;
}

void table_remark(const struct table *table, int column, const char *words)
{
	const char *cell = table_cell(table, column);

	/* A whole array can be on one line. */
	if (table->page.elements)
		say("line %" PRIu64 ": " QUOTED " %s (element %" PRIu64 ")", table->number, cell,
		    words, table->rows);
	else
		list_remark_on(&table->list, table->number, cell, words);
}

void table_refuse(struct table *table, int column, const char *cause)
{
	table_remark(table, column, cause);
	table->list.failed = true;
}

int table_close(struct table *table)
{
	for (int i = 0; i < table->sampled; i++)
		free(table->sample[i].text);
	for (int i = 0; i < CELLS_MAX; i++)
		free(table->names[i]);
	cells_free(&table->row);
	json_free(&table->json);
	free(table->record);
	return table->list.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
