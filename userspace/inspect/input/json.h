/* SPDX-License-Identifier: MIT */
/*
 * Turning a stream of JSON into records, exactly and in constant memory.
 *
 * Each outermost value is a record, and so is each element of an array that lies in no
 * other array. page.h decides which of the two sorts are the table's rows.
 *
 * json-c would hold a whole document, and clamps a large integer in silence. So it is given
 * one string, number or word at a time, and an integer's value is the digits that it took.
 */
#ifndef INSPECT_JSON_H
#define INSPECT_JSON_H

#include <json-c/json.h>

#include "../../util/list.h"

#define JSON_RECORD_MAX 262144
#define JSON_KEY_MAX 128
#define JSON_DEPTH_MAX 2048

/* No id or time is longer, so the rest of a value is dropped. */
#define JSON_VALUE_MAX 1024

/* Ends each key and each value in a record's text. */
#define JSON_END "\x1f"

struct json_record {
	struct json_record *next;
	uint64_t line;
	/* The key of its array, which is "" for an outermost one; NULL for an outermost value. */
	const char *array;
	/* Keys, as "data.user.id", and values in turn. One that was too large has no JSON_END. */
	char text[];
};

struct json_draft {
	uint64_t line;
	size_t used;
	char text[JSON_RECORD_MAX];
};

struct json {
	/* The records that have not been taken, and the memory that they hold. */
	struct json_record *first, **end;
	size_t held;
	/* How many outermost values have begun, and whether the last to end was on one line. */
	uint64_t values;
	bool one_line;
	/* Was there an array without records, and what was its key? */
	bool saw_empty;
	char empty_array[JSON_KEY_MAX];
	/* After some faults, nothing shows where the next value begins. */
	bool abandoned;
	/* That of the present value. It is 0 between outermost values. */
	int depth;

	/* The rest is private. */
	struct list *list;
	uint64_t line, bad_line;
	enum {
		JSON_WANTS_VALUE,
		JSON_WANTS_KEY,
		JSON_WANTS_COLON,
		JSON_WANTS_COMMA
	} wants;
	/* The scalar that json-c is reading: its length so far, and how it begins. */
	struct json_tokener *tokener;
	size_t scalar_length;
	char scalar[JSON_VALUE_MAX + 2];
	struct json_level {
		bool array;
		unsigned int elements;
		size_t key_length;
	} levels[JSON_DEPTH_MAX + 1];
	/* The depths of the array of records, and of one that is skipped. */
	int records_at, skipped_at;
	char key[JSON_KEY_MAX];
	size_t key_length;
	bool objectid;
	struct json_draft outer, element;
};

/* Does @line begin an object or an array? @below, which may be NULL, is the next line. */
bool json_begins(const char *line, const char *below);

/* Faults are reported through @list. @json must be zeroed. */
void json_init(struct json *json, struct list *list);
void json_free(struct json *json);

/* Reads line @number, or the next piece of it. */
void json_feed(struct json *json, uint64_t number, const char *text);

/* Reports a value that the input has left unfinished. */
void json_finish(struct json *json);

/* The oldest record, to be freed by the caller, or NULL. */
struct json_record *json_take(struct json *json);

/* Cuts the next key and its value off *@text, and returns false if there is none. */
bool json_next_pair(char **text, char **key, char **value);

#endif /* INSPECT_JSON_H */
