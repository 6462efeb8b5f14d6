// SPDX-License-Identifier: MIT
/*
 * The bits below the time field can be cut in few enough ways to try them all: each
 * order, each width of the machine field and, for pairs, each split of it.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "match.h"

struct evidence {
	/* Has any row a machine id, or a pair? Are they all 0? */
	bool any, pairs, only_zero;
};

/* The cuts that fit the rows. */
struct cuts {
	int count;
	struct snowflake_layout best;
	int best_merit;
	bool any_high, any_low;
	unsigned int least_bits, most_bits;
	unsigned int least_worker_bits, most_worker_bits;
};

static struct evidence gather(const struct match_rows *rows)
{
	struct evidence evidence = { .only_zero = true };

	foreach (row, rows) {
		evidence.any |= row->machine_parts > 0;
		evidence.pairs |= row->machine_parts == 2;
		evidence.only_zero &= !row->machine[0] && !row->machine[1];
	}
	return evidence;
}

static bool row_fits(const struct match_row *row, const struct snowflake_layout *layout)
{
	uint64_t machine = snowflake_machine_of(layout, row->id);

	if (row->machine_parts == 2)
		return machine >> layout->worker_bits == row->machine[0] &&
		       machine % (1ULL << layout->worker_bits) == row->machine[1];
	return !row->machine_parts || machine == row->machine[0];
}

static bool rows_fit(const struct match_rows *rows, const struct snowflake_layout *layout)
{
	foreach (row, rows) {
		if (!row_fits(row, layout))
			return false;
	}
	return true;
}

static bool same_cut(const struct snowflake_layout *a, const struct snowflake_layout *b, bool pairs)
{
	return a->flags == b->flags && a->machine_bits == b->machine_bits &&
	       a->sequence_bits == b->sequence_bits && (!pairs || a->worker_bits == b->worker_bits);
}

enum merit {
	MERIT_NONE,
	MERIT_USUAL_ORDER,
	MERIT_PRESETS_WIDTHS,
	MERIT_PRESETS_CUT,
	MERIT_PRESET,
};

static enum merit merit_of(const struct snowflake_layout *cut, bool pairs)
{
	enum merit merit = cut->flags ? MERIT_NONE : MERIT_USUAL_ORDER;
	const struct snowflake_layout *preset;

	for (unsigned int i = 0; (preset = snowflake_preset(i)); i++) {
		if (same_cut(cut, preset, pairs) && cut->epoch_ms == preset->epoch_ms &&
		    cut->tick_ms == preset->tick_ms)
			return MERIT_PRESET;
		if (same_cut(cut, preset, pairs))
			merit = MERIT_PRESETS_CUT;
		else if (same_cut(cut, preset, false))
			merit = MAX(merit, MERIT_PRESETS_WIDTHS);
	}
	return merit;
}

static void add_cut(struct cuts *cuts, const struct snowflake_layout *cut, bool pairs)
{
	int merit = merit_of(cut, pairs);

	/*
	 * Of equals the widest is kept. With the machine id lowest, that is the one that
	 * puts no sequence bit where the old writers may have a machine bit.
	 */
	if (merit >= cuts->best_merit) {
		cuts->best = *cut;
		cuts->best_merit = merit;
	}
	if (!cuts->count++) {
		cuts->least_bits = cut->machine_bits;
		cuts->least_worker_bits = cut->worker_bits;
	}
	cuts->most_bits = cut->machine_bits;
	cuts->least_worker_bits = MIN(cuts->least_worker_bits, cut->worker_bits);
	cuts->most_worker_bits = MAX(cuts->most_worker_bits, cut->worker_bits);
	cuts->any_low |= cut->flags;
	cuts->any_high |= !cut->flags;
}

static struct cuts find_cuts(const struct match_rows *rows, const struct time_field *time,
			     bool pairs)
{
	struct snowflake_layout cut = { .name = "custom",
					.epoch_ms = time->epoch_ms,
					.tick_ms = time->tick_ms,
					.time_bits = 63 - time->shift };
	struct cuts cuts = { 0 };

	for (cut.machine_bits = 0; cut.machine_bits < time->shift; cut.machine_bits++) {
		int splits = pairs ? cut.machine_bits - 1 : 1;

		cut.sequence_bits = time->shift - cut.machine_bits;
		for (int low = 0; low <= !!cut.machine_bits; low++) {
			cut.flags = low ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
			for (int split = 1; split <= splits; split++) {
				cut.worker_bits = pairs ? split : 0;
				if (rows_fit(rows, &cut))
					add_cut(&cuts, &cut, pairs);
			}
		}
	}
	return cuts;
}

/* The times fit as well with a tick that is longer or shorter by a power of two. */
static struct cuts find_cuts_rescaled(const struct match_rows *rows, const struct time_field *time,
				      bool pairs)
{
	static const int powers[] = { 1, -1, 2, -2, 3, 4, 0 };
	struct cuts cuts = { 0 };

	for (const int *power = powers; *power && !cuts.count; power++) {
		struct time_field scaled = *time;

		scaled.shift += *power;
		scaled.tick_ms = *power > 0 ? time->tick_ms << *power : time->tick_ms >> -*power;
		if (scaled.tick_ms <= SNOWFLAKE_TICK_MS_MAX &&
		    (*power > 0 || scaled.tick_ms << -*power == time->tick_ms))
			cuts = find_cuts(rows, &scaled, pairs);
	}
	return cuts;
}

/* With no machine id to go by: the cut of a preset, or else about half for each field. */
static bool guess(const struct match_rows *rows, const struct time_field *time,
		  struct snowflake_layout *layout)
{
	struct cuts cuts = find_cuts(rows, time, false);
	const struct snowflake_layout *preset = match_preset(time);

	*layout = preset ? *preset : cuts.best;
	if (!preset && cuts.best_merit < MERIT_PRESETS_WIDTHS) {
		layout->machine_bits = time->shift / 2;
		layout->sequence_bits = time->shift - layout->machine_bits;
	}
	say("%s: no row has a machine id, so the order and widths of the %u bits below the time are %s; a row with its writer's machine id, other than 0, would settle them",
	    preset ? "assumed" : "open", time->shift, preset ? "the preset's" : "a guess");
	return preset;
}

static _Noreturn void fail_to_cut(const struct match_rows *rows, const struct time_field *time,
				  bool pairs)
{
	static struct match_rows one = { .count = 1 };

	foreach (row, rows) {
		one.row[0] = *row;
		if (!find_cuts(&one, time, pairs).count)
			die(EXIT_FAILURE,
			    "no layout fits: the machine id of line %" PRIu64
			    " is not in the low %u bits of its id. If it has two parts, give it as DATACENTER:WORKER; if that column is something else, see --column",
			    row->line, time->shift);
	}
	die(EXIT_FAILURE,
	    "no layout fits: the rows have their machine ids in different bits, so they are not of one layout");
}

/* Two ids that one machine made in a row show where the sequence begins. */
static bool has_neighbours(const struct match_rows *rows, const struct snowflake_layout *layout)
{
	foreach (row, rows) {
		foreach (next, rows) {
			if (next->id - row->id == 1ULL << snowflake_sequence_shift(layout))
				return true;
		}
	}
	return false;
}

/* Says what the rows leave open among @cuts. A whole preset is only an assumption. */
static bool explain(const struct match_rows *rows, const struct evidence *evidence,
		    const struct cuts *cuts)
{
	bool likely = cuts->best_merit == MERIT_PRESET;
	const char *doubt = likely ? "assumed" : "open";

	if (cuts->count == 1)
		return true;

	if (evidence->only_zero) {
		say("%s: machine id 0 shows neither the order nor the widths of the fields; a row from any other machine would settle them",
		    doubt);
	} else if (cuts->any_high && cuts->any_low) {
		say("%s: the machine id fits both above and below the sequence; a row from another machine would settle it",
		    doubt);
	} else if (cuts->least_worker_bits != cuts->most_worker_bits) {
		say("%s: the worker could have %u to %u bits; a pair in which neither part is 0 would settle it",
		    doubt, cuts->least_worker_bits, cuts->most_worker_bits);
	} else if (cuts->any_low && has_neighbours(rows, &cuts->best)) {
		return true;
	} else {
		likely |= cuts->best_merit == MERIT_PRESETS_CUT;
		say("%s: the machine field could have %u to %u bits, and is given %u; %s would settle it",
		    likely ? "assumed" : "open", cuts->least_bits, cuts->most_bits,
		    cuts->best.machine_bits,
		    cuts->any_low ? "two ids that one machine made one after the other in a tick" :
				    "a row from another machine");
	}
	return likely;
}

bool match_fields(const struct match_rows *rows, struct time_field time, bool tick_known,
		  struct snowflake_layout *layout)
{
	struct evidence evidence = gather(rows);
	struct cuts cuts;

	if (!evidence.any)
		return guess(rows, &time, layout);

	cuts = find_cuts(rows, &time, evidence.pairs);
	if (!cuts.count && !tick_known && !match_preset(&time)) {
		cuts = find_cuts_rescaled(rows, &time, evidence.pairs);
		if (cuts.count) {
			*layout = cuts.best;
			say("open: the machine ids fit only if the tick is %u ms, above %u bits; rows with higher machine ids, or --tick-ms, would settle it",
			    layout->tick_ms, snowflake_time_shift(layout));
			explain(rows, &evidence, &cuts);
			return false;
		}
	}
	if (!cuts.count)
		fail_to_cut(rows, &time, evidence.pairs);

	*layout = cuts.best_merit == MERIT_PRESET ? *match_preset(&time) : cuts.best;
	if (layout->worker_bits && !evidence.pairs)
		say("assumed: the split of the machine id is the preset's; a row that gives it as a pair, such as 5:100, would settle it");
	return explain(rows, &evidence, &cuts);
}
