/* SPDX-License-Identifier: MIT */
/* Dates and times as text. Neither the host's time zone nor the locale has a say. */
#ifndef CLI_DATE_H
#define CLI_DATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../util/clock.h"
#include "zone.h"

/* Clocks differ, so a time is in the future only if it is this far ahead. */
#define SKEW_MS MS_PER_MINUTE

/* Unix times, both included. */
struct period {
	int64_t first_ms;
	int64_t last_ms;
};

struct date {
	/* A year, a month or a day is the whole of it; anything else is one millisecond. */
	struct period period;
	/* The length of the smallest unit that was written. */
	int64_t unit_ms;
	/* Did the text or the caller give a zone? If not, it was read as UTC. */
	bool zoned;
	/* Is its day counted from the present, as that of "yesterday" or "9:00" is? */
	bool relative;
	/* Did the zone's clocks show this time twice? It is then the first. */
	bool repeated;
};

/* A string that can be returned, and so be made among printf()'s arguments. */
struct date_text {
	char text[48];
};

static inline int64_t date_now(void)
{
	return clock_now_ms(CLOCK_REALTIME);
}

/* As 2016-04-30T11:18:25.796Z. A year that is not four digits has a sign. */
struct date_text date_format(int64_t unix_ms);

/* As 2016-04-30. */
struct date_text date_format_day(int64_t unix_ms);

/*
 * @zone, which may be NULL, is for a text that names none. Returns NULL, or what is
 * wrong in words that follow the text in a message.
 */
const char *date_parse(const char *text, const struct zone *zone, struct date *date);

/* The same for a table's cell, which can also be Unix seconds or milliseconds. */
const char *date_parse_cell(const char *text, const struct zone *zone, struct date *date);

/* If @text begins with a date whose month has a name, its length up to the year's end; or 0. */
size_t date_named_length(const char *text);

#endif /* CLI_DATE_H */
