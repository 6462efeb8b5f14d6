// SPDX-License-Identifier: MIT

#include <inttypes.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/message.h"
#include "table.h"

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

bool table_is_bracket(const char *line)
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

char *table_read_piece(struct table *table, bool keep_bracket)
{
	char *line;

	while ((line = list_next_piece(&table->list))) {
		/* All that a clean list pays. */
		if (*line && !line[strspn(line, "0123456789")])
			return line;
		if (!strncmp(line, "\ufeff", strlen("\ufeff")))
			line += strlen("\ufeff");
		if (table->list.unfinished || (keep_bracket && table_is_bracket(line)))
			return line;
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
		line = within_cell ? list_next_piece(&table->list) : table_read_piece(table, false);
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

bool table_read_json(struct table *table)
{
	struct json *json = &table->json;
	struct list *list = &table->list;
	const char *piece;

	if (json->abandoned)
		return false;
	piece = json->parser || list->unfinished ? list_next_piece(list) :
						   table_read_piece(table, true);
	if (piece)
		json_feed(json, list->number, piece);
	else
		json_finish(json);
	json->abandoned |= !piece;
	return piece;
}

struct json_record *table_take_record(struct table *table)
{
	do {
		free(table->record);
		table->record = json_take(&table->json);
	} while (table->record && !page_has(&table->page, table->record));
	return table->record;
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
		while (!table_take_record(table)) {
			if (!table_read_json(table))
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
