/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_DRAW_H
#define SNOWFLAKE_DRAW_H

#include <linux/sched/signal.h>

#include "incarnation.h"
#include "wait.h"

int snowflake_draw(struct snowflake_client *client, u64 want, unsigned int flags,
		   struct snowflake_ids *ids);
void snowflake_draw_describe(struct snowflake_info *info);

/*
 * In an id, the host's fixed machine bits lie above a position's low bits, or, where the
 * machine field is lowest, in the middle of them. This is how many lie in the middle.
 */
static inline unsigned int snowflake_ids_gap(void)
{
	const struct snowflake_params *p = &snowflake_params;

	if (!(p->layout.flags & SNOWFLAKE_LAYOUT_MACHINE_LOW))
		return 0;
	return snowflake_time_shift(&p->layout) - p->position_bits;
}

static inline u64 snowflake_ids_first(const struct snowflake_ids *ids)
{
	const struct snowflake_params *p = &snowflake_params;
	u64 in_tick = ids->run.first & (snowflake_capacity() - 1);
	u64 below_gap = in_tick & (p->machine_count - 1);

	return snowflake_pack(&p->layout, ids->permit.tick, ids->permit.machine_id, 0) |
	       (in_tick - below_gap) << snowflake_ids_gap() | below_gap;
}

/* The step from each id of a run to the next, for as long as snowflake_ids_even() says. */
static inline u64 snowflake_ids_stride(void)
{
	return snowflake_params.machine_count > 1 ? 1 : BIT_ULL(snowflake_ids_gap());
}

/* How many of the @count positions from @first on have evenly spaced ids. */
static inline u64 snowflake_ids_even(u64 first, u64 count)
{
	u64 machines = snowflake_params.machine_count;

	if (likely(machines == 1) || !snowflake_ids_gap())
		return count;
	return min(count, machines - (first & (machines - 1)));
}

/*
 * The last step of a system call that drew ids and began in @incarnation. If the
 * machine was cloned meanwhile, its parent returns the same ids: start again.
 */
static inline long snowflake_draw_finish(u64 incarnation, long result)
{
	return likely(incarnation == snowflake_incarnation_read()) ? result : restart_syscall();
}

#endif /* SNOWFLAKE_DRAW_H */
