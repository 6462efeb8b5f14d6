// SPDX-License-Identifier: MIT
/* A layout as one line of text, in the words of the module's parameters. */

#include <errno.h>
#include <linux/snowflake_layout.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "snowflake.h"

#define SPACE " \t\n\v\f\r"
#define NO_BREAK_SPACE "\xc2\xa0"
#define DIGITS_MAX 18
/* Longer than any word that is right. */
#define WORD_MAX 40

enum key {
	NAME,
	EPOCH,
	TICK,
	TIME,
	MACHINE,
	SEQUENCE,
	LOW,
	WORKER,
	NOT_BEFORE,
	KEYS
};

static const struct {
	const char *name;
	unsigned long long min, max;
} keys[KEYS] = {
	[NAME] = { "layout", 0, 0 },
	[EPOCH] = { "epoch_ms", 0, SNOWFLAKE_UNIX_MS_MAX },
	[TICK] = { "tick_ms", 1, SNOWFLAKE_TICK_MS_MAX },
	[TIME] = { "time_bits", 1, 63 },
	[MACHINE] = { "machine_bits", 0, 61 },
	[SEQUENCE] = { "sequence_bits", 1, 62 },
	[LOW] = { "machine_low", 0, 1 },
	[WORKER] = { "worker_bits", 0, 61 },
	/* "snowflake match" prints this too. It is for the module, and changes no layout. */
	[NOT_BEFORE] = { "not_before_ms", 0, INT64_MAX },
};

struct reading {
	struct snowflake_layout preset;
	uint64_t value[KEYS];
	bool given[KEYS];
	char *why;
	size_t size;
};

#define refuse(r, ...) (snprintf((r)->why, (r)->size, __VA_ARGS__), -EINVAL)

static int read_word(struct reading *r, const char *word)
{
	size_t length = strcspn(word, "=");
	const char *value = word + length + 1;
	int key = 0;

	while (key < KEYS &&
	       (strncmp(word, keys[key].name, length) != 0 || keys[key].name[length] != '\0'))
		key++;
	if (!word[length]) {
		value = key == LOW ? "1" : word;
		key = key == KEYS ? NAME : key;
	}

	if (key == KEYS)
		return refuse(
			r,
			"'%s' is not part of a layout, which has layout, epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits, machine_low and worker_bits",
			word);
	if (key == NAME && snowflake_layout_find(value, &r->preset))
		return refuse(r, "'%s' is not one of " SNOWFLAKE_PRESET_NAMES, value);
	if (key != NAME && strlen(value) > DIGITS_MAX)
		return refuse(r, "'%s' needs a decimal number of up to %d digits", word,
			      DIGITS_MAX);
	if (key != NAME && (snowflake_parse(SNOWFLAKE_DEC, value, &r->value[key]) ||
			    r->value[key] < keys[key].min || r->value[key] > keys[key].max))
		return refuse(r, "'%s' needs a decimal number from %llu to %llu", word,
			      keys[key].min, keys[key].max);
	if (r->given[key])
		return refuse(r, "'%s' gives %s a second time", word, keys[key].name);
	r->given[key] = true;
	return 0;
}

static uint64_t given_or(const struct reading *r, enum key key, uint64_t otherwise)
{
	return r->given[key] ? r->value[key] : otherwise;
}

/* How many bytes the space at @text has. One that is copied from a web page may not break. */
static size_t space_at(const char *text)
{
	return strncmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : *text && strchr(SPACE, *text);
}

static const char *skip_spaces(const char *text)
{
	while (space_at(text))
		text += space_at(text);
	return text;
}

int snowflake_layout_parse(const char *text, struct snowflake_layout *layout, char *why,
			   size_t size)
{
	struct reading r = { .preset = *snowflake_preset(0), .size = why ? size : 0 };
	struct snowflake_layout l;

	r.why = why;
	text = skip_spaces(text);
	if (!*text)
		return refuse(&r, "the layout is empty; name one of " SNOWFLAKE_PRESET_NAMES);

	for (; *text; text = skip_spaces(text)) {
		char word[WORD_MAX + 1] = "";
		size_t length = 0;

		while (text[length] && !space_at(text + length))
			length++;
		if (length > WORD_MAX)
			return refuse(&r, "'%.*s...' is too long for a word of a layout", WORD_MAX,
				      text);
		memcpy(word, text, length);
		if (read_word(&r, word))
			return -EINVAL;
		text += length;
	}

	l = r.preset;
	l.epoch_ms = given_or(&r, EPOCH, l.epoch_ms);
	l.tick_ms = given_or(&r, TICK, l.tick_ms);
	l.time_bits = given_or(&r, TIME, l.time_bits);
	l.machine_bits = given_or(&r, MACHINE, l.machine_bits);
	l.sequence_bits = given_or(&r, SEQUENCE, l.sequence_bits);
	l.flags = given_or(&r, LOW, l.flags) ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
	snowflake_layout_derive(&l, &r.preset, r.given[WORKER] ? (int)r.value[WORKER] : -1);

	if (l.worker_bits > l.machine_bits)
		return refuse(&r, "worker_bits=%u is more than machine_bits=%u", l.worker_bits,
			      l.machine_bits);
	if (!snowflake_layout_valid(&l))
		return refuse(
			&r,
			"time_bits=%u machine_bits=%u sequence_bits=%u do not fit: an id has 64 bits, and the last two may share 62",
			l.time_bits, l.machine_bits, l.sequence_bits);
	*layout = l;
	return 0;
}

/* By its fields, since a caller that changes one may leave the name as it was. */
static const char *preset_name(const struct snowflake_layout *layout)
{
	const struct snowflake_layout *preset;

	for (unsigned int i = 0; (preset = snowflake_preset(i)); i++) {
		if (snowflake_layout_equal(layout, preset) &&
		    layout->worker_bits == preset->worker_bits)
			return preset->name;
	}
	return NULL;
}

int snowflake_layout_format(const struct snowflake_layout *layout, char *text, size_t size)
{
	const char *name = preset_name(layout);
	char line[SNOWFLAKE_LAYOUT_TEXT_SIZE];
	size_t length;

	if (!snowflake_layout_valid(layout))
		return -EINVAL;

	if (name)
		length = snprintf(line, sizeof(line), "layout=%s", name);
	else
		length = snprintf(
			line, sizeof(line),
			"epoch_ms=%llu tick_ms=%u time_bits=%u machine_bits=%u sequence_bits=%u machine_low=%u worker_bits=%u",
			(unsigned long long)layout->epoch_ms, layout->tick_ms, layout->time_bits,
			layout->machine_bits, layout->sequence_bits, layout->flags,
			layout->worker_bits);
	if (length >= size)
		return -ENOSPC;
	memcpy(text, line, length + 1);
	return length;
}
