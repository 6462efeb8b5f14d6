// SPDX-License-Identifier: MIT
/*
 * A row's time is about epoch + (id >> shift) * tick. A tick and a shift make a slope,
 * and rows that lie far enough apart agree with only one. Any one row then gives the
 * epoch, though only as exactly as its time is its id's. People choose round epochs,
 * or copy a famous one, so the nearest such is taken if it is too near to be chance.
 * That also picks among the slopes when the rows lie close together. But an epoch can
 * be a few seconds off a round one, so only rows that are exact make it sure.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "match.h"

#define SHIFT_LEAST 4
#define SHIFT_MOST 44

/* Between rows that are closer than this, an hour's difference is a wrong slope. */
#define SUMMER_TIME_AFTER_MS (7LL * MS_PER_DAY)

#define MS_PER_YEAR (365LL * MS_PER_DAY)

/* About this many rows stand for each part of rows that may be of two layouts. */
#define PART_ROWS 32

/* How far a row's time may be from its id's, besides what each is rounded to. */
#define SLACK_MS MS_PER_MINUTE

/* The same, for rows that are to prove an epoch. */
#define EXACT_MS (2 * MS_PER_S)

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

#define LAG_HINT "If the library's ids lag their rows, give both --epoch and --tick-ms"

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

/* Is it too coarse to show an offset from UTC? */
static bool is_coarse(const struct match_row *row)
{
	return row->time.unit_ms >= ZONE_STEP_MS;
}

/* How far the middle of @row's time can be from the middle of its id's tick, without slack. */
static int64_t blur(const struct match_row *row, const struct time_field *field)
{
	return (row->time.unit_ms + field->tick_ms) / 2 +
	       (is_coarse(row) && !row->time.zoned ? ZONE_MOST_MS : 0);
}

/* The epoch that would put @row's id right at its time. */
static int64_t implied_epoch(const struct match_row *row, const struct time_field *field)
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

/* Counts @row in @so_far, and returns whether it agrees with @field. */
static bool add_row(const struct search *search, const struct time_field *field, int64_t slack_ms,
		    const struct match_row *row, struct agreement *so_far)
{
	int64_t gap_ms = implied_epoch(row, field) - field->epoch_ms;
	bool local = !row->time.zoned && !is_coarse(row);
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

static struct agreement compare(const struct search *search, const struct time_field *field,
				int64_t slack_ms)
{
	struct agreement agreement = { 0 };

	foreach (row, search->rows)
		add_row(search, field, slack_ms, row, &agreement);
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
	gap_ms = implied_epoch(anchor, &best->field) - epoch_ms;
	if (epoch_ms < 0 || llabs(gap_ms) > ZONE_MOST_MS + SLACK_MS + blur(anchor, &best->field))
		return;
	agreement = compare(search, &candidate.field, SLACK_MS);
	if (agreement.misfits)
		return;

	if (!anchor->time.zoned && !is_coarse(anchor))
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
	field->epoch_ms = implied_epoch(search->anchor, field);
	/* The anchor can be as far off as any other row, and the other way. */
	if (field->epoch_ms < -2 * MS_PER_DAY ||
	    compare(search, field, 2 * SLACK_MS + blur(search->anchor, field)).misfits)
		return false;

	if (search->known->epoch_ms >= 0) {
		try_epoch(search, candidate, search->known->epoch_ms, 1000 * MS_PER_YEAR);
		return candidate->chance < 1;
	}

	try_round_epochs(search, candidate);
	if (candidate->chance > CHANCE_MOST) {
		candidate->chance = 1;
		field->epoch_ms = implied_epoch(search->anchor, field);
	}
	return field->epoch_ms >= 0;
}

/* Steps through the slopes, from a zeroed @field. */
static bool next_slope(const struct search *search, struct time_field *field)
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
	if (row->time.zoned != than->time.zoned && !is_coarse(row) && !is_coarse(than))
		return row->time.zoned;
	return row->time.unit_ms < than->time.unit_ms;
}

/* Fills in the rest of @search, given its rows and what is known. */
static void search_slopes(struct search *search)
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
	while (next_slope(search, &candidate.field)) {
		if (!try_slope(search, &candidate))
			continue;
		search->slopes++;
		if (candidate.chance < search->best.chance)
			search->best = candidate;
	}
}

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
		if (add_row(whole, field, 2 * SLACK_MS, row, &agreement) == agree &&
		    seen++ % (count / PART_ROWS + 1) == 0)
			rows.row[rows.count++] = *row;
	}
	search_slopes(&part);
	*found = part.best.field;
	return is_convincing(&part);
}

static struct layout_text format_field(const struct time_field *field)
{
	const struct snowflake_layout *preset = match_preset(field);
	struct layout_text words;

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

	while (next_slope(search, &field)) {
		field.epoch_ms = implied_epoch(rows->row, &field);
		split = compare(search, &field, 2 * SLACK_MS);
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

/*
 * A library that makes ids in advance gives a row an older id. With the epoch and the
 * tick known, the shift is then the least that puts no id after its row. Returns how
 * far the freshest id lags, or -1 if the rows do not fit.
 */
static int64_t fit_lagging(const struct match_rows *rows, struct time_field *field)
{
	if (field->epoch_ms < 0 || !field->tick_ms)
		return -1;

	for (field->shift = SHIFT_LEAST; field->shift <= SHIFT_MOST; field->shift++) {
		int64_t least_ms = INT64_MAX;
		bool near = false;

		foreach (row, rows) {
			int64_t lag_ms = implied_epoch(row, field) - field->epoch_ms;

			least_ms = MIN(least_ms, lag_ms);
			/* With a bit too many, each id lags by half the time since the epoch. */
			near |= lag_ms < (row->time.period.first_ms - field->epoch_ms) / 4;
		}
		if (least_ms >= -SLACK_MS)
			return near ? MAX(least_ms, 0) : -1;
	}
	return -1;
}

static bool explain_lag(int64_t lag_ms)
{
	if (lag_ms <= SLACK_MS)
		say("assumed: some ids lag their rows, and the others fit the epoch given");
	else
		say("open: every id lags its row by %" PRId64
		    " s or more, as it would if the epoch given were too early; a row from just after a writer's start would settle it",
		    lag_ms / MS_PER_S);
	return lag_ms <= SLACK_MS;
}

/* Names a row that keeps the others from agreeing, if there is such a one. */
static _Noreturn void fail_to_fit(const struct search *search)
{
	const struct match_rows *rows = search->rows;
	struct agreement best = { .misfits = rows->count };
	struct time_field field = { 0 };

	while (next_slope(search, &field)) {
		for (int half = 0; half <= 2; half++) {
			struct agreement agreement;

			field.epoch_ms =
				implied_epoch(&rows->row[(rows->count - 1) * half / 2], &field);
			agreement = compare(search, &field, 2 * SLACK_MS);
			if (field.epoch_ms >= -MS_PER_DAY && agreement.misfits < best.misfits)
				best = agreement;
		}
	}

	if (!best.misfits && search->known->epoch_ms >= 0)
		die(EXIT_FAILURE, "the rows do not fit the epoch given; try without it. " LAG_HINT);
	if (best.misfit && 2 * best.misfits < rows->count)
		die(EXIT_FAILURE,
		    "no layout fits: %d of the %d rows agree, but not line %" PRIu64
		    "; leave out rows whose time is over a minute from when their id was made, or that are of another layout. " LAG_HINT,
		    rows->count - best.misfits, rows->count, best.misfit->line);
	die(EXIT_FAILURE,
	    "no layout fits these times to within a minute. Either they are not when the ids were made, or the rows are of several layouts, or the time is not the highest field (as in Seata), or the tick is unusual and needs --tick-ms. " LAG_HINT);
}

/* An epoch at a local midnight cannot be told from times in another zone. */
static bool explain_zone(const struct search *search, const struct agreement *agreement)
{
	const struct candidate *best = &search->best;
	bool shifted = agreement->least_offset_ms || agreement->most_offset_ms;
	bool summer = agreement->least_offset_ms != agreement->most_offset_ms;
	int minutes = agreement->least_offset_ms / MS_PER_MINUTE;
	bool settled = match_preset(&best->field);
	char zone[48] = "UTC";

	if (!agreement->unzoned)
		return true;
	if (shifted)
		snprintf(zone, sizeof(zone), "UTC%c%02d:%02d%s", minutes < 0 ? '-' : '+',
			 abs(minutes) / 60, abs(minutes) % 60,
			 summer ? " and its summer time" : "");

	if (search->anchor->time.zoned || search->known->epoch_ms >= 0 ||
	    (best->chance < 1 && best->field.epoch_ms % ZONE_STEP_MS)) {
		if (shifted)
			say("the times without a zone are local, in %s", zone);
		return true;
	}

	say("%s: the times have no zone, and are read as %s. If they are in another, the epoch is off by the difference; --zone, or one row whose time has an offset, would settle it",
	    settled ? "assumed" : "open", zone);
	return settled;
}

/* Do the rows put the epoch within about EXACT_MS of the best one? */
static bool is_exact(const struct search *search)
{
	const struct time_field *field = &search->best.field;

	return blur(search->anchor, field) <= MS_PER_S && !compare(search, field, EXACT_MS).misfits;
}

/* Can move the epoch of @found from a round one to where the rows put it. */
static bool explain(const struct search *search, struct time_field *found)
{
	const struct candidate *best = &search->best;
	struct agreement agreement = compare(search, &best->field, 2 * SLACK_MS);
	int64_t gap_ms = implied_epoch(search->anchor, found) - found->epoch_ms;
	bool settled;

	say("%d %s a tick of %u ms above %u bits and the epoch %s, to within %.3f s",
	    search->rows->count, search->rows->count == 1 ? "row fits" : "rows fit",
	    best->field.tick_ms, best->field.shift, date_format(best->field.epoch_ms).text,
	    (double)agreement.worst_ms / MS_PER_S);
	settled = explain_zone(search, &agreement);

	if (match_preset(&best->field) || search->known->epoch_ms >= 0) {
		if (!is_exact(search))
			say("assumed: the epoch is %s, though the rows do not put it within 2 s",
			    search->known->epoch_ms >= 0 ? "the one given" : "the preset's");
		return settled;
	}

	if (search->slopes > 1)
		say("assumed: the rows lie so close in time that %d other ticks and widths fit too, but none with so round an epoch; a row from another week would settle it",
		    search->slopes - 1);
	if (best->chance <= CHANCE_SURE && is_exact(search)) {
		say("assumed: the epoch is that round or well-known time, and the rest is the rows' error");
		return settled;
	}

	if (blur(search->anchor, found) <= MS_PER_S)
		found->epoch_ms = MAX(found->epoch_ms + gap_ms - round_to(gap_ms, ZONE_STEP_MS), 0);
	say("open: %s, so the one printed is an estimate; the constant in the old code, as --epoch, would settle it",
	    best->chance == 1 ? "no round epoch fits" :
	    is_exact(search)  ? "a round epoch could be this near by chance" :
				"the rows do not put the epoch within 2 s of that round one");
	return false;
}

bool match_time(const struct match_rows *rows, const struct time_field *known,
		struct time_field *found)
{
	struct search search = { .rows = rows, .known = known };

	search_slopes(&search);
	if (!is_convincing(&search))
		fail_if_mixed(&search);
	if (!search.slopes) {
		int64_t lag_ms;

		*found = *known;
		lag_ms = fit_lagging(rows, found);
		if (lag_ms < 0)
			fail_to_fit(&search);
		return explain_lag(lag_ms);
	}
	if (!is_decided(&search))
		die(EXIT_FAILURE,
		    "open: %d ticks and widths fit, since the rows lie too close in time; a row from %s or more before or after %s would settle it",
		    search.slopes, is_coarse(search.anchor) ? "a year" : "a week",
		    date_format_day(search.first_ms).text);

	*found = search.best.field;
	return explain(&search, found);
}
