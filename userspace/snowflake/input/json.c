// SPDX-License-Identifier: MIT

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "json.h"

#define BLANKS " \t"

/* No id or time is longer, so the rest of a value is dropped. */
#define VALUE_MAX 1024

/* yajl holds a string or a number whole until it ends. */
#define PENDING_MAX 1048576

static void draft_add(struct json_draft *draft, const char *text)
{
	size_t length = strlen(text);

	if (draft->used + length + 1 >= sizeof(draft->text)) {
		draft->used = sizeof(draft->text);
		return;
	}
	for (; *text; text++)
		draft->text[draft->used++] = *text == *JSON_END ? '?' : *text;
	draft->text[draft->used++] = *JSON_END;
}

static void add_record(struct json *json, struct json_draft *draft, const char *array)
{
	bool whole = draft->used < sizeof(draft->text);
	size_t length = whole ? draft->used : 64;
	struct json_record *record =
		allocated(calloc(1, sizeof(*record) + length + JSON_KEY_MAX + 1));

	memcpy(record->text, draft->text, length);
	for (char *end; !whole && (end = strchr(record->text, *JSON_END));)
		*end = ' ';
	record->line = draft->line;
	if (array)
		record->array = memcpy(record->text + length + 1, array, strlen(array) + 1);

	json->held += sizeof(*record) + JSON_KEY_MAX + length;
	*json->end = record;
	json->end = &record->next;
}

struct json_record *json_take(struct json *json)
{
	struct json_record *record = json->first;

	if (!record)
		return NULL;
	json->held -= sizeof(*record) + JSON_KEY_MAX + strlen(record->text);
	json->first = record->next;
	if (!json->first)
		json->end = &json->first;
	return record;
}

bool json_next_pair(char **text, char **key, char **value)
{
	*key = strsep(text, JSON_END);
	*value = strsep(text, JSON_END);
	return *value;
}

/* Makes the key that of the present object or array, and then @part. It can be too long. */
static void set_key(struct json *json, const char *part, size_t length)
{
	size_t start = json->levels[json->depth].key_length;

	json->key_length = start + (start && length) + length;
	if (json->key_length < JSON_KEY_MAX)
		snprintf(json->key + start, JSON_KEY_MAX - start, "%s%.*s",
			 start && length ? "." : "", (int)length, part);
}

static void add_value(struct json *json, const char *text)
{
	struct json_draft *draft = json->records_at ? &json->element : &json->outer;

	if (!json->skipped_at && json->key_length < JSON_KEY_MAX) {
		draft_add(draft, json->key);
		draft_add(draft, text);
	}
}

/* @text is that of a scalar, and otherwise empty. */
static void begin_value(struct json *json, const char *text)
{
	struct json_level *level = &json->levels[json->depth];
	char place[16];

	json->pending = 0;
	if (json->skipped_at || !level->array)
		return;

	/* An array can be a row, as [7, "ann"] is. Its keys are then 1, 2 and so on. */
	snprintf(place, sizeof(place), "%u", ++level->elements);
	if (json->depth == 1) {
		draft_add(&json->outer, place);
		draft_add(&json->outer, text);
	}
	set_key(json, place, json->depth == json->records_at ? 0 : strlen(place));
	if (json->depth == json->records_at) {
		json->element.line = json->line;
		json->element.used = 0;
	}
}

static int end_value(struct json *json)
{
	json->objectid = false;
	if (!json->depth) {
		json->one_line = json->outer.line == json->line;
		add_record(json, &json->outer, NULL);
	} else if (json->depth == json->records_at) {
		set_key(json, "", 0);
		add_record(json, &json->element, json->key);
	}
	return true;
}

static int take_scalar(struct json *json, const char *text)
{
	begin_value(json, text);
	add_value(json, text);
	return end_value(json);
}

static int on_null(void *json)
{
	return take_scalar(json, "");
}

static int on_boolean(void *json, int value __attribute__((unused)))
{
	return take_scalar(json, "");
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
	struct json *json = context;
	char value[VALUE_MAX + 32];
	int kept = strnlen((const char *)text, MIN(length, VALUE_MAX));

	/* The dots keep what is left from passing for an id. */
	snprintf(value, sizeof(value), json->objectid ? "ObjectId(%.*s%s)" : "%.*s%s", kept, text,
		 (size_t)kept < length ? "..." : "");
	return take_scalar(json, value);
}

/* An integer keeps its digits. Any other number is at best a Unix time, and never an id. */
static int on_number(void *json, const char *text, size_t length)
{
	char value[64];
	double real;

	snprintf(value, sizeof(value), "%.*s", (int)MIN(length, sizeof(value)), text);
	if (strpbrk(value, ".eE")) {
		real = strtod(value, NULL);
		snprintf(value, sizeof(value), real < 1e13 ? "%.3f" : "%.1f", real);
	}
	return take_scalar(json, value);
}

/* MongoDB wraps a value in its type: {"$oid": ...}, {"$date": {"$numberLong": ...}}. */
static int on_key(void *context, const unsigned char *text, size_t length)
{
	struct json *json = context;
	char key[JSON_KEY_MAX];
	bool wrapper;

	snprintf(key, sizeof(key), "%.*s", (int)MIN(length, sizeof(key)), text);
	json->objectid = !strcmp(key, "$oid");
	wrapper = json->objectid || !strcmp(key, "$date") || !strcmp(key, "$uuid") ||
		  !strncmp(key, "$number", strlen("$number"));
	set_key(json, key, wrapper && json->levels[json->depth].key_length ? 0 : length);
	return true;
}

static int descend(struct json *json, bool array)
{
	if (json->depth == JSON_DEPTH_MAX)
		return false;

	begin_value(json, "");
	json->objectid = false;
	if (array && !json->skipped_at && !(json->depth && json->depth == json->records_at)) {
		if (json->depth)
			add_value(json, "");
		if (json->records_at || json->key_length >= JSON_KEY_MAX)
			json->skipped_at = json->depth + 1;
		else
			json->records_at = json->depth + 1;
	}
	json->levels[++json->depth] = (struct json_level){ array, 0, json->key_length };
	return true;
}

static int on_object(void *json)
{
	return descend(json, false);
}

static int on_array(void *json)
{
	return descend(json, true);
}

static int on_end(void *context)
{
	struct json *json = context;

	if (json->depth == json->skipped_at)
		json->skipped_at = 0;
	if (json->depth == json->records_at) {
		if (!json->levels[json->depth].elements) {
			json->saw_empty = true;
			memcpy(json->empty_array, json->key, sizeof(json->key));
		}
		json->records_at = 0;
	}
	json->depth--;
	return end_value(json);
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_end,
	.yajl_start_array = on_array,
	.yajl_end_array = on_end,
};

/* It reads one value and stops. Text that is not UTF-8 is no fault, since ids are ASCII. */
static yajl_handle new_parser(struct json *json)
{
	yajl_handle parser = allocated(yajl_alloc(json ? &callbacks : NULL, NULL, json));

	yajl_config(parser, yajl_allow_trailing_garbage, 1);
	yajl_config(parser, yajl_dont_validate_strings, 1);
	return parser;
}

static yajl_status parse(yajl_handle parser, const char *text, size_t length)
{
	return yajl_parse(parser, (const unsigned char *)text, length);
}

/* What can stand between values, and the assignment that makes a Twitter archive a script. */
static const char *skip_filler(const char *text)
{
	text += strspn(text, BLANKS ",;\032");
	if (*text == 'w' && !fnmatch("window.YTD.*=*", text, 0))
		text = strchr(text, '=') + 1;
	return text + strspn(text, BLANKS);
}

bool json_begins(const char *line, const char *below)
{
	yajl_handle parser;
	bool sound;

	line = skip_filler(line);
	if (*line != '{' && *line != '[')
		return false;

	/* Not {UUID}, "[1] 17245..." as R prints, or a table whose first cell is JSON. */
	parser = new_parser(NULL);
	if (parse(parser, line, strlen(line)) != yajl_status_ok)
		sound = line[strspn(line, "[{" BLANKS)] == '"' || !strncmp(line, "[{", 2);
	else
		sound = strchr("{[", *skip_filler(line + yajl_get_bytes_consumed(parser))) &&
			(!below || parse(parser, below, strlen(below)) == yajl_status_ok);
	yajl_free(parser);
	return sound;
}

void json_init(struct json *json, struct list *list)
{
	json->list = list;
	json->end = &json->first;
}

static void stop_parser(struct json *json)
{
	if (json->parser)
		yajl_free(json->parser);
	json->parser = NULL;
	json->depth = json->records_at = json->skipped_at = 0;
	json->pending = json->key_length = json->outer.used = 0;
	*json->key = '\0';
}

void json_free(struct json *json)
{
	stop_parser(json);
	while (json->first)
		free(json_take(json));
}

/* Reading goes on at the next line, unless the value began on an earlier one. */
static void refuse(struct json *json, const char *cause)
{
	json->abandoned = json->parser && json->outer.line != json->line;
	say("line %" PRIu64 ": not valid JSON: %.*s%s", json->line, (int)strcspn(cause, "\n"),
	    cause, json->abandoned ? "; the rest is not read" : "");
	json->list->failed = true;
	json->bad_line = json->line;
	stop_parser(json);
}

void json_finish(struct json *json)
{
	if (!json->parser)
		return;
	say("line %" PRIu64 ": not valid JSON: the value that begins here is cut short",
	    json->outer.line);
	json->list->failed = true;
	stop_parser(json);
}

/* Returns how much of @text belongs to the present value. */
static size_t feed_parser(struct json *json, const char *text, size_t length)
{
	yajl_status status = parse(json->parser, text, length);
	size_t used = yajl_get_bytes_consumed(json->parser);
	unsigned char *error;

	/* A list that was edited by hand can have a comma after its last element. */
	if (status == yajl_status_error && json->depth == 1 && json->records_at && used &&
	    text[used - 1] == ']') {
		on_end(json);
	} else if (status == yajl_status_error) {
		error = allocated(yajl_get_error(json->parser, 0, NULL, 0));
		refuse(json, (char *)error);
		free(error);
	} else if (status == yajl_status_client_canceled) {
		refuse(json, "it is nested over 2048 deep");
	} else if ((json->pending += length) > PENDING_MAX + LIST_LINE_MAX) {
		refuse(json, "it has a string of over 1 MiB");
	}
	if (!json->depth)
		stop_parser(json);
	return used;
}

void json_feed(struct json *json, uint64_t number, const char *text)
{
	const char *end = strchr(text, '\0');

	/* Among JSON lines, one that is cut short must not swallow the next. */
	if (json->one_line && number != json->line && json->outer.line == json->line &&
	    *text == '{')
		json_finish(json);
	/* A number ends at the end of its line only if more follows. Else it may be half an id. */
	if (json->parser && number != json->line)
		feed_parser(json, "\n", 1);
	json->line = number;

	while (text < end && number != json->bad_line && !json->abandoned) {
		if (json->parser) {
			text += feed_parser(json, text, end - text);
			continue;
		}
		text = skip_filler(text);
		if (*text == '{' || *text == '[') {
			json->parser = new_parser(json);
			json->outer.line = number;
			json->values++;
		} else if (*text) {
			refuse(json, "it has text outside any object or array");
		}
	}
}
