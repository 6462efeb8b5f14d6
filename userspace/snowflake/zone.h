/* SPDX-License-Identifier: MIT */
/*
 * Time zones. A wall time is what a clock in the zone shows, counted in milliseconds
 * as if it were UTC.
 */
#ifndef CLI_ZONE_H
#define CLI_ZONE_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS 1000000
#define MS_PER_S 1000
#define MS_PER_MINUTE (60 * MS_PER_S)
#define MS_PER_HOUR (60 * MS_PER_MINUTE)
#define MS_PER_DAY (24 * MS_PER_HOUR)

#define DATE_UNKNOWN \
	"is not a date; write 2016-04-30, 2016-04-30T11:18:25.796+02:00, @UNIX_MS or now"

static inline int64_t round_down(int64_t value, int64_t step)
{
	return value - (value % step + step) % step;
}

struct zone {
	/* One of the system's, such as Europe/Berlin, or NULL for a fixed offset. */
	const char *name;
	int offset_ms;
};

/*
 * Reads Z, UTC, an offset or a name, at which @zone then points. Returns NULL, or
 * what is wrong in words that follow the text in a message.
 */
const char *zone_parse(const char *text, struct zone *zone);

#define ZONE_HELP \
	"  --zone Z       of times that name none, as Europe/Berlin or +02:00; UTC by default\n"

/* The value of --zone, good until the next call, or the end of the program. */
const struct zone *zone_option(const char *text);

int64_t zone_wall_time(const struct zone *zone, int64_t unix_ms);

/*
 * Returns how often the zone's clocks showed @wall_ms: 0 if they skipped it, and 2
 * if they were set back over it. The time stored is the first, or when it was due.
 */
int zone_unix_time(const struct zone *zone, int64_t wall_ms, int64_t *unix_ms);

#endif /* CLI_ZONE_H */
