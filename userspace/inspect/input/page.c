// SPDX-License-Identifier: MIT

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "page.h"

/* What a record's keys and values say of it. */
struct signs {
	/* How well its best key fits the name that was asked for. */
	int fit;
	/* How many values are surely of the type, and whether any could be. */
	int sure;
	bool valid;
	/* Has it a key of its own, such as "id", for the type? */
	bool own;
};

int page_key_depth(const char *key)
{
	int depth = 0;

	for (; *key; key++)
		depth += *key == '.';
	return depth;
}

int page_key_fit(const char *key, const char *name)
{
	size_t length = strlen(key), start = length - strlen(name);

	if (start > length || (start && key[start - 1] != '.') ||
	    strcasecmp(key + start, name) != 0)
		return 0;
	return JSON_KEY_MAX - page_key_depth(key);
}

/* These keys describe a page or its request, even where their values are ids. */
static bool is_about_page(const char *key)
{
	static const char *const patterns[] = {
		"*cursor*", "*meta*.*", "*paging*", "*pagination*", "next*",	"prev*",
		"first*",   "last*",	"max_id*",  "since_id*",    "request*", NULL,
	};

	return matches_any(key, patterns);
}

static struct signs read_signs(const struct json_record *record, const struct value_type *type,
			       const char *name)
{
	char *copy = allocated(strdup(record->text)), *text = copy, *key, *value;
	size_t skip = record->array && *record->array ? strlen(record->array) + 1 : 0;
	struct signs signs = { 0 };

	while (json_next_pair(&text, &key, &value)) {
		enum likeness likeness = type->judge(type, value);

		if (name && (record->array || !strcasecmp(key, name)))
			signs.fit = MAX(signs.fit, page_key_fit(key, name));
		signs.sure += likeness >= LIKE_DAMAGED && (record->array || !is_about_page(key));
		signs.valid |= likeness >= LIKE_VALID;
		signs.own |= strlen(key) > skip && matches_any(key + skip, type->own_keys);
	}
	free(copy);
	return signs;
}

/* Of arrays that are alike, the one nearest the top is best: "data" before "includes.users". */
static int merit_of(const struct json_record *record, const struct signs *signs)
{
	int rank = signs->fit ? 2 + signs->fit : signs->sure ? 2 : signs->valid;

	return rank ? rank * JSON_KEY_MAX - page_key_depth(record->array) : 0;
}

bool page_choose(struct page *page, const struct json *json, const struct value_type *type,
		 const char *name)
{
	const char *array = NULL, *rival = NULL;
	struct signs outer = { 0 }, best = { 0 };
	bool alone = json->values == 1, list = false, flat = true;
	int most = 0;

	for (const struct json_record *record = json->first; record; record = record->next) {
		struct signs signs = read_signs(record, type, name);
		int merit = record->array ? merit_of(record, &signs) : 0;

		if (!record->array) {
			outer = (struct signs){ MAX(outer.fit, signs.fit),
						MAX(outer.sure, signs.sure),
						outer.valid || signs.valid,
						outer.own || signs.own };
		} else if (!*record->array) {
			/* Only a scalar in an outermost array has an empty key. */
			flat &= list || *record->text == *JSON_END;
			list = true;
		} else if (merit > most) {
			most = merit;
			best = signs;
			array = record->array;
			rival = NULL;
		} else if (array && merit == most && strcmp(array, record->array) != 0) {
			rival = record->array;
		}
	}

	/* [7, ID] is a row. [ID, ID] is a list, unless more arrays follow. */
	if (list) {
		page->elements = !flat || (alone && !(json->one_line && (name || outer.sure == 1)));
		return true;
	}
	/* A page whose array is empty has no rows. */
	if (!array) {
		page->elements = json->saw_empty && !outer.fit && !outer.own && !outer.sure;
		memcpy(page->array, json->empty_array, sizeof(page->array));
		return true;
	}
	if (outer.fit || (!best.fit && (outer.own || (outer.sure && !(alone && best.own))))) {
		if (alone && best.sure && !outer.fit)
			say("the array under " QUOTED
			    " is not read; for that, name its key with --column",
			    array);
		return true;
	}
	if (rival) {
		say("the %s could be under " QUOTED " or " QUOTED
		    "; give their whole key with --column, as '%s.KEY'",
		    type->plural, array, rival, array);
		return false;
	}

	say("the rows are those under " QUOTED, array);
	page->elements = true;
	snprintf(page->array, sizeof(page->array), "%s", array);
	return true;
}

/* An outermost value has its arrays among its keys, and an array has the key 1 unless empty. */
static bool holds_array(const struct json_record *record, const char *array)
{
	char key[JSON_KEY_MAX + 2];
	int length = snprintf(key, sizeof(key), JSON_END "%s" JSON_END, *array ? array : "1");

	return !strchr(record->text, *JSON_END) || strstr(record->text, key) ||
	       !strncmp(record->text, key + 1, length - 1);
}

bool page_has(const struct page *page, const struct json_record *record)
{
	if (record->array)
		return page->elements && !strcmp(record->array, page->array);
	if (page->elements && !holds_array(record, page->array))
		say("line %" PRIu64 ": this value lacks the array of rows, and is skipped",
		    record->line);
	return !page->elements;
}
