// SPDX-License-Identifier: MIT
/* Finding the columns of id, time and machine id, and reading them. */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../snowflake/id.h"
#include "../../util/message.h"
#include "../../util/text.h"
#include "../input/column.h"
#include "match.h"

#define NO_COLUMN (-1)
#define COLUMNS_OPTION "--column ID,TIME[,MACHINE]"

/* In the order of --column. A pair can be in one column, as 5:100, or in two. */
enum role {
	ID,
	TIME,
	MACHINE,
	WORKER,
	ROLES
};

struct reader {
	struct table table;
	int columns[ROLES];
	const struct zone *zone;
};

static bool is_taken(const struct reader *reader, int column)
{
	for (int role = 0; role < ROLES; role++) {
		if (reader->columns[role] == column)
			return true;
	}
	return false;
}

/* The first free column with one of @words in its name. */
static int find_named(const struct reader *reader, const char *const *words)
{
	for (; *words; words++) {
		for (int i = 0; i < reader->table.width; i++) {
			const char *name = reader->table.names[i];

			if (name && !is_taken(reader, i) && strcasestr(name, *words))
				return i;
		}
	}
	return NO_COLUMN;
}

/* The third column has, if it holds numbers and is either the last or has no name. */
static bool has_machine_ids(struct table *table)
{
	const int column = MACHINE;
	const char *cell = table_peek(table, table->next) ? table_cell(table, column) : "";

	return column < table->width && !cell[strspn(cell, "0123456789:")] && strlen(cell) < 10 &&
	       (column == table->width - 1 || !table->names[column]);
}

static void choose_machine_columns(struct reader *reader)
{
	static const char *const wholes[] = { "machine", "node", "shard", NULL };
	static const char *const highs[] = { "datacenter", "data_center", "datacentre", NULL };
	static const char *const workers[] = { "worker", NULL };
	static const char *const processes[] = { "process", NULL };
	int *columns = reader->columns;

	columns[MACHINE] = find_named(reader, highs);
	columns[WORKER] = find_named(reader, workers);
	if (columns[MACHINE] != NO_COLUMN && columns[WORKER] == NO_COLUMN)
		columns[WORKER] = find_named(reader, wholes);
	if (columns[MACHINE] != NO_COLUMN)
		return;

	columns[MACHINE] = find_named(reader, wholes);
	if (columns[MACHINE] != NO_COLUMN) {
		columns[WORKER] = NO_COLUMN;
	} else if (columns[WORKER] != NO_COLUMN) {
		columns[MACHINE] = columns[WORKER];
		columns[WORKER] = find_named(reader, processes);
	} else if (!is_taken(reader, MACHINE) && has_machine_ids(&reader->table)) {
		columns[MACHINE] = MACHINE;
	}
}

/* Ids can be as short as Unix times, and then only their place tells them apart. */
static bool begins_with_id_and_time(struct table *table)
{
	const char *name = table->names[0];
	size_t digits;

	if ((name && strcasecmp(name, "id") != 0) || !table_peek(table, table->next))
		return false;
	digits = strspn(table_cell(table, 0), "0123456789");
	return digits > 10 && digits <= 13 &&
	       time_type.judge(&time_type, table_cell(table, 1)) == LIKE_SURE;
}

static void open_table(struct reader *reader, char *given)
{
	static const char *const roles[] = { "id", "time", "machine id", "its lower part" };
	const char *wanted[ROLES] = { 0 };
	struct table *table = &reader->table;
	struct value_type ids = id_type(format_find("dec"));
	char told[ROLES * 96] = "";

	for (int role = 0; role < ROLES; role++) {
		reader->columns[role] = NO_COLUMN;
		wanted[role] = given ? text_tidy(strsep(&given, ",")) : NULL;
	}
	if (given)
		die(EXIT_USAGE, "--column takes at most ID,TIME,DATACENTER,WORKER");

	table_open(table, 0, NULL, stdin, &ids, wanted[ID]);
	if (table->next == table->sampled)
		die(EXIT_FAILURE,
		    "there are no rows; give some as 'id, time[, machine id]' on standard input");
	if (table->width < 2)
		die(EXIT_FAILURE, "each row needs an id and its time, as 'id, time[, machine id]'");

	/* Often only a row or two, added by hand, has a machine id. */
	table->width = MAX(table->width, MACHINE + 1);

	if (!wanted[ID] && begins_with_id_and_time(table)) {
		reader->columns[ID] = 0;
		reader->columns[TIME] = 1;
	} else {
		reader->columns[ID] = column_choose(table, &ids, wanted[ID], COLUMNS_OPTION);
		reader->columns[TIME] =
			column_choose(table, &time_type, wanted[TIME], COLUMNS_OPTION);
	}
	for (int role = MACHINE; role < ROLES && wanted[role]; role++)
		reader->columns[role] = column_choose(table, &ids, wanted[role], COLUMNS_OPTION);
	if (!wanted[TIME])
		choose_machine_columns(reader);

	for (int role = 0; role < ROLES && reader->columns[role] != NO_COLUMN; role++)
		snprintf(strchr(told, '\0'), sizeof(told) / ROLES, "%s%s in %s", role ? ", " : "",
			 roles[role], column_label(table, reader->columns[role]).text);
	say("columns: %s", told);
	if (reader->columns[MACHINE] == NO_COLUMN && table->width > 2 && !wanted[TIME])
		say("if another column has the machine id, name it: " COLUMNS_OPTION);
}

/* A data frame writes 7.0 in a column that has gaps. */
static bool parse_whole(const char *text, uint64_t *value)
{
	char *end;
	double number = strtod(text, &end);

	if (!snowflake_parse(SNOWFLAKE_DEC, text, value))
		return true;
	if (*end || !strchr(text, '.') || !(number >= 0 && number < UINT32_MAX))
		return false;
	*value = number;
	return *value == number;
}

static const char *read_machine(const struct reader *reader, struct match_row *row)
{
	const int *columns = reader->columns;
	const char *text = table_cell(&reader->table, columns[MACHINE]);
	const char *low = strchr(text, ':') ? strchr(text, ':') + 1 : NULL;
	char high[SNOWFLAKE_TEXT_SIZE + 1];

	/* The last is ClickHouse's. */
	if (!*text || !strcasecmp(text, "NULL") || !strcmp(text, "\\N") || !strcmp(text, "ᴺᵁᴸᴸ"))
		return NULL;

	snprintf(high, sizeof(high), "%.*s", (int)strcspn(text, ":"), text);
	if (!low && columns[WORKER] != NO_COLUMN)
		low = table_cell(&reader->table, columns[WORKER]);
	row->machine_parts = low ? 2 : 1;
	if (!parse_whole(high, &row->machine[0]) || (low && !parse_whole(low, &row->machine[1])))
		return "does not give a machine id, such as 7 or 3:17";
	return NULL;
}

/* Returns NULL, or what is wrong with the cell that has *@role. */
static const char *read_row(const struct reader *reader, struct match_row *row, enum role *role)
{
	const struct table *table = &reader->table;
	const char *fault;

	*row = (struct match_row){ .line = table->number };
	*role = ID;
	fault = parse_id(SNOWFLAKE_DEC, table_cell(table, reader->columns[ID]), &row->id);
	if (fault || row->id > INT64_MAX)
		return fault ?: "has bit 63 set, so the module could issue no id above it";

	*role = TIME;
	fault = date_parse_cell(table_cell(table, reader->columns[TIME]), reader->zone, &row->time);
	if (fault || (uint64_t)row->time.period.first_ms > SNOWFLAKE_UNIX_MS_MAX)
		return fault ?: "is not between 1970 and 2255";

	*role = MACHINE;
	return reader->columns[MACHINE] == NO_COLUMN ? NULL : read_machine(reader, row);
}

void match_read(struct match_rows *rows, char *columns, const struct zone *zone)
{
	struct id_zeros zeros = { 0 };
	static struct reader reader;

	reader.zone = zone;
	open_table(&reader, columns);
	while (table_next(&reader.table)) {
		const char *fault;
		enum role role;

		if (rows->count == MATCH_ROWS_MAX)
			die(EXIT_FAILURE,
			    "there are over %d rows; a few are enough, with the highest id among them",
			    MATCH_ROWS_MAX);
		fault = read_row(&reader, &rows->row[rows->count++], &role);
		if (fault)
			table_refuse(&reader.table, reader.columns[role], fault);
	}
	/* The row that was lost may be the one with the highest id. */
	if (table_close(&reader.table) != EXIT_SUCCESS || !rows->count)
		die(EXIT_FAILURE, "nothing was matched; mend those rows or leave them out");

	foreach (row, rows)
		id_zeros_add(&zeros, row->id);
	id_zeros_report(&zeros);
}
