// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cursor, on which uniqueness rests: the lowest position not yet taken.
 *
 * Every position is handed out by one compare-and-swap that moves the cursor
 * past it, and the cursor never moves back. So no position is taken twice,
 * whatever tick the caller believes it to be: to one whose clock is behind, the
 * tick just looks full.
 */

#include <linux/cache.h>
#include <linux/minmax.h>
#include <linux/random.h>

#include "cursor.h"

/* Both are lock-free, and only move forward. */
static atomic64_t cursor __cacheline_aligned_in_smp;
static atomic64_t padded_tick;

/*
 * Was at most half of the tick before @start used, and nothing since, and are no more than
 * half of this one @needed?
 */
static bool is_quiet(u64 next, u64 start, u64 needed)
{
	u64 half = snowflake_capacity() / 2;

	return next + half <= start && needed <= half;
}

/*
 * Where to begin a tick. If each began at 0, a quiet host's ids would all be
 * multiples of the capacity, and "id % N" would put them in one shard. A busy host
 * needs the whole tick.
 */
static u64 first_sequence(u64 next, u64 start, u64 needed)
{
	u64 capacity = snowflake_capacity();

	if (capacity < 8 || !is_quiet(next, start, needed))
		return 0;
	return get_random_u64() & (capacity / 4 - 1);
}

/* Takes up to @want positions of @tick, but none of its last @reserved. */
struct snowflake_run snowflake_cursor_take(u64 tick, u64 want, u64 reserved)
{
	u64 start = snowflake_position(tick);
	u64 end = start + snowflake_capacity() - reserved;
	s64 next = atomic64_read(&cursor);
	struct snowflake_run run;

	do {
		run.first = next;
		if (run.first < start)
			run.first = start + first_sequence(next, start, want + reserved);
		if (run.first >= end)
			return (struct snowflake_run){};
		run.count = min(want, end - run.first);
	} while (!atomic64_try_cmpxchg(&cursor, &next, run.first + run.count));

	return run;
}

/* How many positions of @tick are free, besides its last @reserved. */
u64 snowflake_cursor_room(u64 tick, u64 reserved)
{
	u64 start = snowflake_position(tick);
	u64 end = start + snowflake_capacity() - reserved;
	u64 next = max_t(u64, atomic64_read(&cursor), start);

	return end - min(next, end);
}

/*
 * On a busy host, an occasional id falls between other callers' batches, and so on
 * a few round numbers. Returns how many positions its caller should take and throw
 * away to avoid that: under a sixteenth of a tick, and only once in each, since one
 * random shift serves all who follow.
 */
u64 snowflake_cursor_padding(u64 tick, u64 needed)
{
	u64 range = snowflake_padding_range();
	s64 last = atomic64_read(&padded_tick);

	if (!range || (u64)last >= tick ||
	    is_quiet(atomic64_read(&cursor), snowflake_position(tick), needed) ||
	    !atomic64_try_cmpxchg_relaxed(&padded_tick, &last, tick))
		return 0;
	return get_random_u32() & (range - 1);
}

u64 snowflake_cursor_read(void)
{
	return atomic64_read(&cursor);
}

/* The lowest tick from which on nothing has been taken. */
u64 snowflake_cursor_fresh_tick(void)
{
	u64 next = atomic64_read(&cursor);

	return (next + snowflake_capacity() - 1) >> snowflake_params.position_bits;
}

/* Gives up every position below @tick. */
void snowflake_cursor_skip_to(u64 tick)
{
	snowflake_position_raise(&cursor, snowflake_position(tick));
}
