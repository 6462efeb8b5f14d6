// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "slope.h"

#define SHIFT_LEAST 4
#define SHIFT_MOST 44

/* Between rows that are closer than this, an hour's difference is a wrong slope. */
#define SUMMER_TIME_AFTER_MS (7LL * MS_PER_DAY)

#define MS_PER_YEAR (365LL * MS_PER_DAY)

/* Doubling a tick and adding one to the shift gives the same slope, so these are all. */
static const unsigned int usual_ticks[] = { 1, 10, 100, 1000, 10000, 60000, 0 };

const struct snowflake_layout *match_preset(const struct time_field *time)
{
	const struct snowflake_layout *preset;

	for (unsigned int i = 0; (preset = snowflake_preset(i)); i++) {
		if ((int64_t)preset->epoch_ms == time->epoch_ms &&
		    preset->tick_ms == time->tick_ms && snowflake_time_shift(preset) == time->shift)
			break;
	}
	return preset;
}

static int64_t round_to(int64_t value, int64_t step)
{
	return round_down(value + step / 2, step);
}

static bool is_zone_offset(int64_t offset_ms)
{
	/* Those that are no whole hours, in minutes. */
	static const int odd[] = { -570, -210, -150, 210, 270, 330, 345,
				   390,	 525,  570,  630, 765, 825, 0 };

	for (const int *minutes = odd; *minutes; minutes++) {
		if (offset_ms == *minutes * MS_PER_MINUTE)
			return true;
	}
	return !(offset_ms % MS_PER_HOUR) && offset_ms >= -12 * MS_PER_HOUR &&
	       offset_ms <= ZONE_MOST_MS;
}

bool slope_is_coarse(const struct match_row *row)
{
	return row->time.unit_ms >= ZONE_STEP_MS;
}

/* How far the middle of @row's time can be from the middle of its id's tick, without slack. */
static int64_t blur(const struct match_row *row, const struct time_field *field)
{
	return (row->time.unit_ms + field->tick_ms) / 2 +
	       (slope_is_coarse(row) && !row->time.zoned ? ZONE_MOST_MS : 0);
}

int64_t slope_implied_epoch(const struct match_row *row, const struct time_field *field)
{
	uint64_t ticks = MIN(row->id >> field->shift, 2 * SNOWFLAKE_UNIX_MS_MAX / field->tick_ms);

	return row->time.period.first_ms + row->time.unit_ms / 2 - (int64_t)ticks * field->tick_ms -
	       field->tick_ms / 2;
}

/* Rows without a zone share one, but for summer time. */
static bool note_offset(const struct search *search, struct agreement *so_far, int64_t offset_ms)
{
	int64_t least = so_far->unzoned ? MIN(so_far->least_offset_ms, offset_ms) : offset_ms;
	int64_t most = so_far->unzoned ? MAX(so_far->most_offset_ms, offset_ms) : offset_ms;

	if (!is_zone_offset(offset_ms) ||
	    (most != least && (most - least != MS_PER_HOUR || !search->spans_seasons)))
		return false;

	so_far->unzoned = true;
	so_far->least_offset_ms = least;
	so_far->most_offset_ms = most;
	return true;
}

bool slope_add_row(const struct search *search, const struct time_field *field, int64_t slack_ms,
		   const struct match_row *row, struct agreement *so_far)
{
	int64_t gap_ms = slope_implied_epoch(row, field) - field->epoch_ms;
	bool local = !row->time.zoned && !slope_is_coarse(row);
	int64_t offset_ms = local ? round_to(gap_ms, ZONE_STEP_MS) : 0;

	gap_ms = llabs(gap_ms - offset_ms);
	if (gap_ms <= slack_ms + blur(row, field) &&
	    (!local || note_offset(search, so_far, offset_ms))) {
		so_far->worst_ms = MAX(so_far->worst_ms, gap_ms);
		return true;
	}
	so_far->misfits++;
	so_far->misfit = so_far->misfit ?: row;
	return false;
}

struct agreement slope_compare(const struct search *search, const struct time_field *field,
			       int64_t slack_ms)
{
	struct agreement agreement = { 0 };

	foreach (row, search->rows)
		slope_add_row(search, field, slack_ms, row, &agreement);
	return agreement;
}

/* Makes @epoch_ms that of @best, if the rows agree. One as round comes every @period_ms. */
static void try_epoch(const struct search *search, struct candidate *best, int64_t epoch_ms,
		      int64_t period_ms)
{
	struct candidate candidate = *best;
	const struct match_row *anchor = search->anchor;
	struct agreement agreement;
	int64_t gap_ms;

	candidate.field.epoch_ms = epoch_ms;
	gap_ms = slope_implied_epoch(anchor, &best->field) - epoch_ms;
	if (epoch_ms < 0 || llabs(gap_ms) > ZONE_MOST_MS + SLACK_MS + blur(anchor, &best->field))
		return;
	agreement = slope_compare(search, &candidate.field, SLACK_MS);
	if (agreement.misfits)
		return;

	if (!anchor->time.zoned && !slope_is_coarse(anchor))
		gap_ms -= round_to(gap_ms, ZONE_STEP_MS);
	gap_ms = MAX(llabs(gap_ms), MAX(blur(anchor, &best->field), MS_PER_S));
	candidate.chance = 2.0 * gap_ms / period_ms;
	if (agreement.least_offset_ms || agreement.most_offset_ms)
		candidate.chance *= ZONES;
	if (match_preset(&candidate.field) || search->known->epoch_ms >= 0)
		candidate.chance /= 1000;
	if (candidate.chance < best->chance)
		*best = candidate;
}

/* How often a midnight as round as this one comes. */
static int64_t roundness(int64_t midnight_ms)
{
	struct date_text day = date_format_day(midnight_ms);
	const char *end = strchr(day.text, '\0');

	if (!strcmp(end - 6, "-01-01"))
		return MS_PER_YEAR;
	return strcmp(end - 3, "-01") ? MS_PER_DAY : MS_PER_YEAR / 12;
}

static void try_round_epochs(const struct search *search, struct candidate *best)
{
	int64_t estimate_ms = best->field.epoch_ms, day_ms = round_down(estimate_ms, MS_PER_DAY);
	int64_t quarter_ms = round_to(estimate_ms, ZONE_STEP_MS);
	const struct snowflake_layout *preset;

	for (unsigned int i = 0; (preset = snowflake_preset(i)); i++)
		try_epoch(search, best, preset->epoch_ms, MS_PER_YEAR);

	for (int64_t midnight_ms = day_ms; midnight_ms <= day_ms + MS_PER_DAY;
	     midnight_ms += MS_PER_DAY) {
		try_epoch(search, best, midnight_ms, roundness(midnight_ms));
		if (search->anchor->time.zoned && is_zone_offset(midnight_ms - quarter_ms))
			try_epoch(search, best, quarter_ms, roundness(midnight_ms) / ZONES);
	}
}

/* Returns whether the rows agree with the slope of @candidate, and finds its epoch. */
static bool try_slope(const struct search *search, struct candidate *candidate)
{
	struct time_field *field = &candidate->field;

	candidate->chance = 1;
	field->epoch_ms = slope_implied_epoch(search->anchor, field);
	/* The anchor can be as far off as any other row, and the other way. */
	if (field->epoch_ms < -2 * MS_PER_DAY ||
	    slope_compare(search, field, 2 * SLACK_MS + blur(search->anchor, field)).misfits)
		return false;

	if (search->known->epoch_ms >= 0) {
		try_epoch(search, candidate, search->known->epoch_ms, 1000 * MS_PER_YEAR);
		return candidate->chance < 1;
	}

	try_round_epochs(search, candidate);
	if (candidate->chance > CHANCE_MOST) {
		candidate->chance = 1;
		field->epoch_ms = slope_implied_epoch(search->anchor, field);
	}
	return field->epoch_ms >= 0;
}

bool slope_next(const struct search *search, struct time_field *field)
{
	const unsigned int *tick = usual_ticks;

	if (field->tick_ms && field->shift < SHIFT_MOST) {
		field->shift++;
		return true;
	}

	while (*tick && *tick <= field->tick_ms)
		tick++;
	if (search->known->tick_ms)
		field->tick_ms = field->tick_ms ? 0 : search->known->tick_ms;
	else
		field->tick_ms = *tick;
	field->shift = SHIFT_LEAST;
	return field->tick_ms;
}

static bool is_more_exact(const struct match_row *row, const struct match_row *than)
{
	if (row->time.zoned != than->time.zoned && !slope_is_coarse(row) && !slope_is_coarse(than))
		return row->time.zoned;
	return row->time.unit_ms < than->time.unit_ms;
}

void slope_search(struct search *search)
{
	struct period span = search->rows->row->time.period;
	struct candidate candidate = { 0 };

	search->anchor = search->rows->row;
	foreach (row, search->rows) {
		span.first_ms = MIN(span.first_ms, row->time.period.first_ms);
		span.last_ms = MAX(span.last_ms, row->time.period.first_ms);
		if (is_more_exact(row, search->anchor))
			search->anchor = row;
	}
	search->first_ms = span.first_ms;
	search->spans_seasons = span.last_ms - span.first_ms > SUMMER_TIME_AFTER_MS;

	search->best.chance = 2;
	while (slope_next(search, &candidate.field)) {
		if (!try_slope(search, &candidate))
			continue;
		search->slopes++;
		if (candidate.chance < search->best.chance)
			search->best = candidate;
	}
}
