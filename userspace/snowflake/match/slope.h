/* SPDX-License-Identifier: MIT */
/*
 * A row's time is about epoch + (id >> shift) * tick. A tick and a shift make a slope,
 * and rows that lie far enough apart agree with only one. Any one row then gives the
 * epoch, though only as exactly as its time is its id's. People choose round epochs,
 * or copy a famous one, so the nearest such is taken if it is too near to be chance.
 * That also picks among the slopes when the rows lie close together.
 */
#ifndef CLI_SLOPE_H
#define CLI_SLOPE_H

#include "match.h"

/* How far a row's time may be from its id's, besides what each is rounded to. */
#define SLACK_MS MS_PER_MINUTE

/* Zones are about this many, and lie on quarter hours. */
#define ZONES 40
#define ZONE_STEP_MS (15 * MS_PER_MINUTE)
#define ZONE_MOST_MS (14 * MS_PER_HOUR)

/*
 * How often an epoch as round would be that near by chance. Above the first it is
 * dropped, and above the second it is only a guess.
 */
#define CHANCE_MOST 0.05
#define CHANCE_SURE 0.001

/* How the rows' times differ from their ids'. */
struct agreement {
	int misfits;
	const struct match_row *misfit;
	int64_t worst_ms;
	/* The offsets from UTC of the times that have no zone, if there are any. */
	bool unzoned;
	int64_t least_offset_ms, most_offset_ms;
};

struct candidate {
	struct time_field field;
	/* See above. It is 1 for an epoch that is only an estimate. */
	double chance;
};

struct search {
	const struct match_rows *rows;
	const struct time_field *known;
	/* The row whose time is the most exact. */
	const struct match_row *anchor;
	int64_t first_ms;
	bool spans_seasons;
	/* How many slopes fit, and the one with the roundest epoch. */
	int slopes;
	struct candidate best;
};

/* Is it too coarse to show an offset from UTC? */
bool slope_is_coarse(const struct match_row *row);

/* The epoch that would put @row's id right at its time. */
int64_t slope_implied_epoch(const struct match_row *row, const struct time_field *field);

/* Counts @row in @so_far, and returns whether it agrees with @field. */
bool slope_add_row(const struct search *search, const struct time_field *field, int64_t slack_ms,
		   const struct match_row *row, struct agreement *so_far);

struct agreement slope_compare(const struct search *search, const struct time_field *field,
			       int64_t slack_ms);

/* Steps through the slopes, from a zeroed @field. */
bool slope_next(const struct search *search, struct time_field *field);

/* Fills in the rest of @search, given its rows and what is known. */
void slope_search(struct search *search);

#endif /* CLI_SLOPE_H */
