/* SPDX-License-Identifier: MIT */
/*
 * Working a layout out from rows of id, time and machine id, in two steps. The times
 * show the tick, the epoch and the lowest bit of the time field (time.c). The
 * machine ids show how the bits below that are cut (fields.c).
 */
#ifndef INSPECT_MATCH_H
#define INSPECT_MATCH_H

#include "../../snowflake/layout.h"

#define MATCH_ROWS_MAX 10000

struct match_row {
	uint64_t line;
	uint64_t id;
	struct date time;
	/* How many numbers the machine id was given as: none, one, or a pair. */
	int machine_parts;
	uint64_t machine[2];
};

struct match_rows {
	struct match_row row[MATCH_ROWS_MAX];
	int count;
};

#define foreach(r, rows) \
	for (const struct match_row *(r) = (rows)->row; (r) < (rows)->row + (rows)->count; (r)++)

struct time_field {
	int64_t epoch_ms;
	unsigned int tick_ms;
	unsigned int shift;
};

/* Reads standard input, or ends the program. @columns is the value of --column, or NULL. */
void match_read(struct match_rows *rows, char *columns, const struct zone *zone);

/* Each step says what it assumed, and what is open. It returns whether nothing is open. */

/* @known has what the user gave: a negative epoch and a tick of 0 are unknown. */
bool match_time(const struct match_rows *rows, const struct time_field *known,
		struct time_field *found);

/* Unless @tick_known, machine ids can show that the tick is twice or half as long. */
bool match_fields(const struct match_rows *rows, struct time_field time, bool tick_known,
		  struct snowflake_layout *layout);

/* The preset that has this time field, or NULL. */
const struct snowflake_layout *match_preset(const struct time_field *time);

#endif /* INSPECT_MATCH_H */
