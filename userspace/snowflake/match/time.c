// SPDX-License-Identifier: MIT
/* Saying what the search of slope.h has found, or why it has found nothing. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../util/message.h"
#include "slope.h"

/* About this many rows stand for each part of rows that may be of two layouts. */
#define PART_ROWS 32

static bool is_decided(const struct search *search)
{
	return search->slopes == 1 ||
	       (search->slopes && search->best.chance * search->slopes <= CHANCE_SURE);
}

/* A very shallow slope fits any rows that lie close in time, so that alone proves nothing. */
static bool is_convincing(const struct search *search)
{
	return is_decided(search) && (search->best.chance <= CHANCE_SURE || search->spans_seasons);
}

/* Searches among the @count rows that agree with @field, or among those that do not. */
static bool decide_part(const struct search *whole, const struct time_field *field, bool agree,
			int count, struct time_field *found)
{
	static struct match_rows rows;
	struct time_field known = { .epoch_ms = -1, .tick_ms = whole->known->tick_ms };
	struct search part = { .rows = &rows, .known = &known };
	struct agreement agreement = { 0 };
	int seen = 0;

	rows.count = 0;
	foreach (row, whole->rows) {
		if (slope_add_row(whole, field, 2 * SLACK_MS, row, &agreement) == agree &&
		    seen++ % (count / PART_ROWS + 1) == 0)
			rows.row[rows.count++] = *row;
	}
	slope_search(&part);
	*found = part.best.field;
	return is_convincing(&part);
}

struct field_text {
	char text[128];
};

static struct field_text format_field(const struct time_field *field)
{
	const struct snowflake_layout *preset = match_preset(field);
	struct field_text words;

	if (preset)
		snprintf(words.text, sizeof(words.text), "layout %s", preset->name);
	else
		snprintf(words.text, sizeof(words.text),
			 "a tick of %u ms above %u bits and the epoch %s", field->tick_ms,
			 field->shift, date_format(field->epoch_ms).text);
	return words;
}

/* Ends the program if some rows agree with the first, and all the others with each other. */
static void fail_if_mixed(const struct search *search)
{
	const struct match_rows *rows = search->rows;
	struct time_field field = { 0 }, first, second;
	struct agreement tried = { 0 }, split;

	while (slope_next(search, &field)) {
		field.epoch_ms = slope_implied_epoch(rows->row, &field);
		split = slope_compare(search, &field, 2 * SLACK_MS);
		if (!split.misfits ||
		    (split.misfits == tried.misfits && split.misfit == tried.misfit))
			continue;
		tried = split;
		if (!decide_part(search, &field, true, rows->count - split.misfits, &first) ||
		    !decide_part(search, &field, false, split.misfits, &second) ||
		    (first.tick_ms == second.tick_ms && first.shift == second.shift &&
		     llabs(first.epoch_ms - second.epoch_ms) <= 4 * SLACK_MS))
			continue;

		die(EXIT_FAILURE,
		    "the rows are of two layouts: %s for %d of them, from line %" PRIu64
		    ", and %s for %d, from line %" PRIu64
		    "; match each writer's rows by themselves",
		    format_field(&first).text, rows->count - split.misfits, rows->row->line,
		    format_field(&second).text, split.misfits, split.misfit->line);
	}
}

/* Names a row that keeps the others from agreeing, if there is such a one. */
static _Noreturn void fail_to_fit(const struct search *search)
{
	const struct match_rows *rows = search->rows;
	struct agreement best = { .misfits = rows->count };
	struct time_field field = { 0 };

	while (slope_next(search, &field)) {
		for (int half = 0; half <= 2; half++) {
			struct agreement agreement;

			field.epoch_ms = slope_implied_epoch(
				&rows->row[(rows->count - 1) * half / 2], &field);
			agreement = slope_compare(search, &field, 2 * SLACK_MS);
			if (field.epoch_ms >= -MS_PER_DAY && agreement.misfits < best.misfits)
				best = agreement;
		}
	}

	if (!best.misfits && search->known->epoch_ms >= 0)
		die(EXIT_FAILURE, "the rows do not fit the epoch given; try without it");
	if (best.misfit && 2 * best.misfits < rows->count)
		die(EXIT_FAILURE,
		    "no layout fits: %d of the %d rows agree, but not line %" PRIu64
		    "; leave out rows whose time is over a minute from when their id was made, or that are of another layout",
		    rows->count - best.misfits, rows->count, best.misfit->line);
	die(EXIT_FAILURE,
	    "no layout fits these times to within a minute. Either they are not when the ids were made, or the rows are of several layouts, or the time is not the highest field (as in Seata), or the tick is unusual and needs --tick-ms");
}

struct offset_text {
	char text[32];
};

static struct offset_text format_offset(int64_t offset_ms)
{
	int minutes = llabs(offset_ms) / MS_PER_MINUTE;
	struct offset_text offset;

	snprintf(offset.text, sizeof(offset.text), "UTC%c%02d:%02d", offset_ms < 0 ? '-' : '+',
		 minutes / 60, minutes % 60);
	return offset;
}

/* An epoch at a local midnight cannot be told from times in another zone. */
static bool explain_zone(const struct search *search, const struct agreement *agreement)
{
	const struct candidate *best = &search->best;
	bool shifted = agreement->least_offset_ms || agreement->most_offset_ms;
	bool summer = agreement->least_offset_ms != agreement->most_offset_ms;
	struct offset_text offset = format_offset(agreement->least_offset_ms);
	bool settled = match_preset(&best->field);

	if (!agreement->unzoned)
		return true;
	if (search->anchor->time.zoned || search->known->epoch_ms >= 0 ||
	    (best->chance < 1 && best->field.epoch_ms % ZONE_STEP_MS)) {
		if (shifted)
			say("the times without a zone are local, in %s%s", offset.text,
			    summer ? " and its summer time" : "");
		return true;
	}

	say("%s: the times have no zone, and are read as %s%s. If they are in another, the epoch is off by the difference; --zone, or one row whose time has an offset, would settle it",
	    settled ? "assumed" : "open", shifted ? offset.text : "UTC",
	    summer ? " and its summer time" : "");
	return settled;
}

static bool explain(const struct search *search)
{
	const struct candidate *best = &search->best;
	struct agreement agreement = slope_compare(search, &best->field, 2 * SLACK_MS);
	bool settled;

	say("%d %s a tick of %u ms above %u bits and the epoch %s, to within %.3f s",
	    search->rows->count, search->rows->count == 1 ? "row fits" : "rows fit",
	    best->field.tick_ms, best->field.shift, date_format(best->field.epoch_ms).text,
	    (double)agreement.worst_ms / MS_PER_S);
	settled = explain_zone(search, &agreement);

	if (match_preset(&best->field) || search->known->epoch_ms >= 0)
		return settled;

	if (search->slopes > 1)
		say("assumed: the rows lie so close in time that %d other ticks and widths fit too, but none with so round an epoch; a row from another week would settle it",
		    search->slopes - 1);
	if (best->chance <= CHANCE_SURE) {
		say("assumed: the epoch is that round or well-known time, and the rest is the rows' error");
		return settled;
	}

	say("open: %s. A row whose time is exactly its id's, or the constant in the old code as --epoch, would settle it",
	    best->chance < 1 ? "a round epoch could be this near by chance" :
			       "no round epoch fits, so this one is an estimate");
	return false;
}

bool match_time(const struct match_rows *rows, const struct time_field *known,
		struct time_field *found)
{
	struct search search = { .rows = rows, .known = known };

	slope_search(&search);
	if (!is_convincing(&search))
		fail_if_mixed(&search);
	if (!search.slopes)
		fail_to_fit(&search);
	if (!is_decided(&search))
		die(EXIT_FAILURE,
		    "open: %d ticks and widths fit, since the rows lie too close in time; a row from %s or more before or after %s would settle it",
		    search.slopes, slope_is_coarse(search.anchor) ? "a year" : "a week",
		    date_format_day(search.first_ms).text);

	*found = search.best.field;
	return explain(&search);
}
