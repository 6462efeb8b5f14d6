// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "json.h"

#define BLANKS " \t"

/* json-c holds a string or a number whole until it ends. */
#define SCALAR_MAX 1048576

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

static void end_value(struct json *json)
{
	json->wants = JSON_WANTS_COMMA;
	json->objectid = false;
	if (!json->depth) {
		json->one_line = json->outer.line == json->line;
		add_record(json, &json->outer, NULL);
	} else if (json->depth == json->records_at) {
		set_key(json, "", 0);
		add_record(json, &json->element, json->key);
	}
}

static void take_text(struct json *json, const char *text, size_t length)
{
	char value[JSON_VALUE_MAX + 32];
	int kept = strnlen(text, MIN(length, JSON_VALUE_MAX));

	/* The dots keep what is left from passing for an id. */
	snprintf(value, sizeof(value), json->objectid ? "ObjectId(%.*s%s)" : "%.*s%s", kept, text,
		 (size_t)kept < length ? "..." : "");
	begin_value(json, value);
	add_value(json, value);
	end_value(json);
}

/* An integer keeps its digits. Any other number is at best a Unix time, and never an id. */
static void take_scalar(struct json *json, struct json_object *scalar)
{
	char text[64] = "";

	if (json_object_is_type(scalar, json_type_double)) {
		double real = json_object_get_double(scalar);

		snprintf(text, sizeof(text), real < 1e13 ? "%.3f" : "%.1f", real);
	}
	if (json_object_is_type(scalar, json_type_string))
		take_text(json, json_object_get_string(scalar), json_object_get_string_len(scalar));
	else if (json_object_is_type(scalar, json_type_int))
		take_text(json, json->scalar, strspn(json->scalar, "-0123456789"));
	else
		take_text(json, text, strlen(text));
}

/* MongoDB wraps a value in its type: {"$oid": ...}, {"$date": {"$numberLong": ...}}. */
static void take_key(struct json *json, const char *key)
{
	bool wrapper;

	json->objectid = !strcmp(key, "$oid");
	wrapper = json->objectid || !strcmp(key, "$date") || !strcmp(key, "$uuid") ||
		  !strncmp(key, "$number", strlen("$number"));
	set_key(json, key, wrapper && json->levels[json->depth].key_length ? 0 : strlen(key));
	json->wants = JSON_WANTS_COLON;
}

static void descend(struct json *json, bool array)
{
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
	json->wants = array ? JSON_WANTS_VALUE : JSON_WANTS_KEY;
}

static void ascend(struct json *json)
{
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
	end_value(json);
}

/* Like the two below, this moves *@text past what it reads, and returns NULL or what is wrong. */
static const char *read_scalar(struct json *json, const char **text, const char *end)
{
	struct json_object *scalar = json_tokener_parse_ex(json->tokener, *text, end - *text);
	enum json_tokener_error error = json_tokener_get_error(json->tokener);
	size_t used = json_tokener_get_parse_end(json->tokener), room;
	const char *fault = NULL;

	if (json->scalar_length < sizeof(json->scalar) - 1) {
		room = sizeof(json->scalar) - 1 - json->scalar_length;
		*(char *)mempcpy(json->scalar + json->scalar_length, *text, MIN(used, room)) = '\0';
	}
	json->scalar_length += used;
	*text += used;
	if (error == json_tokener_continue)
		return json->scalar_length > SCALAR_MAX ? "it has a string of over 1 MiB" : NULL;
	if (error)
		return json_tokener_error_desc(error);

	/* The 17 of 17x45 is no id. json-c has skipped any blanks. */
	if (*text < end && !strchr(",:]}", **text))
		fault = "a comma, a colon or a closing bracket is missing";
	else if (json->wants == JSON_WANTS_KEY)
		take_key(json, json_object_get_string(scalar));
	else
		take_scalar(json, scalar);
	json_object_put(scalar);
	json->scalar_length = 0;
	return fault;
}

/* A comma may follow the last element, as in a list that was edited by hand. */
static const char *read_punctuation(struct json *json, const char **text)
{
	static const char *const complaints[] = {
		[JSON_WANTS_VALUE] = "a value is missing",
		[JSON_WANTS_KEY] = "a key in double quotes is missing",
		[JSON_WANTS_COLON] = "a colon is missing",
		[JSON_WANTS_COMMA] = "a comma or a closing bracket is missing",
	};
	bool array = json->levels[json->depth].array;
	unsigned int first = array ? JSON_WANTS_VALUE : JSON_WANTS_KEY;
	char c = *(*text)++;

	if ((c == '[' || c == '{') && json->wants == JSON_WANTS_VALUE) {
		if (json->depth == JSON_DEPTH_MAX)
			return "it is nested over 2048 deep";
		descend(json, c == '[');
	} else if (c == (array ? ']' : '}') &&
		   (json->wants == JSON_WANTS_COMMA || json->wants == first)) {
		ascend(json);
	} else if (c == ',' && json->wants == JSON_WANTS_COMMA) {
		json->wants = first;
	} else if (c == ':' && json->wants == JSON_WANTS_COLON) {
		json->wants = JSON_WANTS_VALUE;
	} else if (!isspace((unsigned char)c)) {
		return complaints[json->wants];
	}
	return NULL;
}

/* Reads until the outermost value ends, or the text does. */
static const char *parse(struct json *json, const char **text, const char *end)
{
	const char *fault;

	do {
		if (json->scalar_length || (json->wants == JSON_WANTS_KEY && **text == '"') ||
		    (json->wants == JSON_WANTS_VALUE && strchr("\"-0123456789tfn", **text)))
			fault = read_scalar(json, text, end);
		else
			fault = read_punctuation(json, text);
	} while (!fault && json->depth && *text < end);
	return fault;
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
	const char *start = skip_filler(line), *rest = start;
	struct json *trial;
	bool sound;

	if (*start != '{' && *start != '[')
		return false;

	/* Not {UUID}, "[1] 17245..." as R prints, or a table whose first cell is JSON. */
	trial = allocated(calloc(1, sizeof(*trial)));
	json_init(trial, NULL);
	if (parse(trial, &rest, strchr(rest, '\0')))
		sound = start[strspn(start, "[{" BLANKS)] == '"' || !strncmp(start, "[{", 2) ||
			trial->depth == JSON_DEPTH_MAX;
	else
		sound = strchr("{[", *skip_filler(rest)) &&
			(!below || !parse(trial, &below, strchr(below, '\0')));
	json_free(trial);
	free(trial);
	return sound;
}

void json_init(struct json *json, struct list *list)
{
	json->list = list;
	json->end = &json->first;
	json->tokener = allocated(json_tokener_new());
}

/* Makes ready for the next outermost value. */
static void restart(struct json *json)
{
	json_tokener_reset(json->tokener);
	json->wants = JSON_WANTS_VALUE;
	json->depth = json->records_at = json->skipped_at = 0;
	json->scalar_length = json->key_length = json->outer.used = 0;
	*json->key = '\0';
}

void json_free(struct json *json)
{
	if (json->tokener)
		json_tokener_free(json->tokener);
	json->tokener = NULL;
	while (json->first)
		free(json_take(json));
}

/* Reading goes on at the next line, unless the value began on an earlier one. */
static void refuse(struct json *json, const char *cause)
{
	json->abandoned = json->depth && json->outer.line != json->line;
	say("line %" PRIu64 ": not valid JSON: %s%s", json->line, cause,
	    json->abandoned ? "; the rest is not read" : "");
	json->list->failed = true;
	json->bad_line = json->line;
	restart(json);
}

void json_finish(struct json *json)
{
	if (!json->depth)
		return;
	say("line %" PRIu64 ": not valid JSON: the value that begins here is cut short",
	    json->outer.line);
	json->list->failed = true;
	restart(json);
}

/* A number ends at the end of its line only if more follows. Else it may be half an id. */
static void end_line(struct json *json)
{
	const char *text = "\n", *fault = read_scalar(json, &text, text + 1);

	if (fault || json->scalar_length)
		refuse(json, fault ?: "a string is not closed on its line");
}

void json_feed(struct json *json, uint64_t number, const char *text)
{
	const char *end = strchr(text, '\0'), *fault;

	/* Among JSON lines, one that is cut short must not swallow the next. */
	if (json->one_line && number != json->line && json->outer.line == json->line &&
	    *text == '{')
		json_finish(json);
	if (json->scalar_length && number != json->line)
		end_line(json);
	json->line = number;

	while (text < end && number != json->bad_line && !json->abandoned) {
		if (json->depth) {
			fault = parse(json, &text, end);
			if (fault)
				refuse(json, fault);
			continue;
		}
		text = skip_filler(text);
		if (*text == '{' || *text == '[') {
			restart(json);
			json->outer.line = number;
			json->values++;
			descend(json, *text++ == '[');
		} else if (*text) {
			refuse(json, "it has text outside any object or array");
		}
	}
}
