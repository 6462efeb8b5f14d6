// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "column.h"

struct column_text column_label(const struct table *table, int column)
{
	struct column_text label;

	if (table->names[column])
		snprintf(label.text, sizeof(label.text), "%d (%.40s)", column + 1,
			 table->names[column]);
	else
		snprintf(label.text, sizeof(label.text), "%d", column + 1);
	return label;
}

/* The labels of the columns whose rank is @rank, as far as they fit in a message. */
static const char *list_columns(const struct table *table, const int *ranks, int rank)
{
	static char text[640];
	size_t used = 0;

	for (int i = 0; i < table->width && used < sizeof(text); i++) {
		if (ranks[i] == rank)
			used += snprintf(text + used, sizeof(text) - used, "%s%s", used ? ", " : "",
					 column_label(table, i).text);
	}
	return text;
}

/* Ranks 1 each column that is @wanted. The exact name is better than one in another case. */
static void rank_by_name(const struct table *table, const char *wanted, int *ranks)
{
	uint64_t number;

	if (!snowflake_parse(SNOWFLAKE_DEC, wanted, &number) &&
	    number - 1 < (uint64_t)table->width) {
		ranks[number - 1] = 1;
		return;
	}
	for (int i = 0; i < table->width; i++) {
		if (table->names[i])
			ranks[i] = !strcasecmp(table->names[i], wanted) +
				   !strcmp(table->names[i], wanted);
		/* The keys of a page's rows all begin alike, so the end of one will do. */
		if (table->names[i] && table->page.elements)
			ranks[i] += 2 * page_key_fit(table->names[i], wanted);
	}
}

/* A damaged value counts as a whole one, so that its neighbour is never taken instead. */
static void rank_by_look(struct table *table, const struct value_type *type, int *ranks)
{
	for (int line = table->next; line < table->sampled; line++) {
		if (!table_peek(table, line))
			continue;
		for (int i = 0; i < table->width; i++) {
			const char *cell = table_cell(table, i);
			enum likeness likeness = *cell ? type->judge(type, cell) : LIKE_TEXT;
			int rank = likeness >= LIKE_DAMAGED ? 3 : likeness > LIKE_TEXT ? 2 : 0;

			ranks[i] = MAX(ranks[i], rank);
		}
	}
	for (int i = 0; i < table->width; i++) {
		if (!ranks[i] && table->names[i] && type->is_name(table->names[i]))
			ranks[i] = 2;
	}
}

/*
 * The objects of an export or of an API nearly always refer to others. Of the columns
 * that rank as @best does, this is the object's own, or -1.
 */
static int find_own(const struct table *table, const struct value_type *type, const int *ranks,
		    int best)
{
	int least = JSON_KEY_MAX;

	for (int i = 0; i < table->width; i++) {
		if (ranks[i] == ranks[best])
			least = MIN(least, page_key_depth(table->names[i]));
	}
	for (const char *const *key = type->own_keys; *key; key++) {
		int own = -1, count = 0;

		for (int i = 0; i < table->width; i++) {
			if (ranks[i] == ranks[best] && page_key_depth(table->names[i]) == least &&
			    page_key_fit(table->names[i], *key)) {
				own = i;
				count++;
			}
		}
		if (count)
			return count == 1 ? own : -1;
	}
	return -1;
}

int column_choose(struct table *table, const struct value_type *type, const char *wanted,
		  const char *option)
{
	int ranks[CELLS_MAX] = { 0 }, best = 0, equals = 0, own;

	if (table->next == table->sampled && table->list.file)
		return 0;
	if (wanted)
		rank_by_name(table, wanted, ranks);
	else if (table->width > 1)
		rank_by_look(table, type, ranks);
	else
		return 0;

	for (int i = 0; i < table->width; i++)
		best = ranks[i] > ranks[best] ? i : best;
	for (int i = 0; i < table->width; i++)
		equals += ranks[i] == ranks[best];

	if (!ranks[best] && wanted)
		die(EXIT_USAGE, "there is no column " QUOTED ", only %s", wanted,
		    list_columns(table, ranks, 0));
	if (!ranks[best])
		die(EXIT_FAILURE, "no column seems to hold %s: %s; choose with %s", type->plural,
		    list_columns(table, ranks, 0), option);
	if (equals == 1)
		return best;

	own = !wanted && table->page.elements ? find_own(table, type, ranks, best) : -1;
	if (own < 0)
		die(EXIT_FAILURE, "several columns could hold the %s: %s; choose with %s",
		    type->plural, list_columns(table, ranks, ranks[best]), option);
	say("the %s are read from column %s; choose another with %s", type->plural,
	    column_label(table, own).text, option);
	return own;
}
