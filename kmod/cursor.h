/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_CURSOR_H
#define SNOWFLAKE_CURSOR_H

#include <linux/atomic.h>
#include <linux/bits.h>
#include <linux/minmax.h>

#include "params.h"

/*
 * A position is an id without the bits that all of the host's ids share: those of its
 * machine field that machine_count does not cover. Positions sort as their ids do.
 */

/* Consecutive positions in one tick. It is empty if @count is 0. */
struct snowflake_run {
	u64 first;
	u64 count;
};

/* The first position of @tick. */
static inline u64 snowflake_position(u64 tick)
{
	return tick << snowflake_params.position_bits;
}

/* How many positions a tick has. */
static inline u64 snowflake_capacity(void)
{
	return snowflake_position(1);
}

/* Padding is less than this power of two. It is 0 where the sequence is not an id's low bits. */
static inline u64 snowflake_padding_range(void)
{
	if (snowflake_sequence_shift(&snowflake_params.layout))
		return 0;
	return min_t(u64, snowflake_capacity() / 16, SNOWFLAKE_BATCH_MAX);
}

static inline void snowflake_position_raise(atomic64_t *position, u64 to)
{
	s64 old = atomic64_read(position);

	do {
		if ((u64)old >= to)
			return;
	} while (!atomic64_try_cmpxchg_relaxed(position, &old, to));
}

struct snowflake_run snowflake_cursor_take(u64 tick, u64 want, u64 reserved);
u64 snowflake_cursor_room(u64 tick, u64 reserved);
u64 snowflake_cursor_padding(u64 tick, u64 needed);
u64 snowflake_cursor_read(void);
u64 snowflake_cursor_fresh_tick(void);
void snowflake_cursor_skip_to(u64 tick);

#endif /* SNOWFLAKE_CURSOR_H */
