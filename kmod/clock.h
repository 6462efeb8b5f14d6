/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_CLOCK_H
#define SNOWFLAKE_CLOCK_H

#include <asm/barrier.h>

#include "steer.h"

/* Up to this lead over the wall clock, the state is healthy. */
#define SNOWFLAKE_LEAD_HEALTHY	NSEC_PER_SEC

/**
 * struct snowflake_clock_status - the id clock beside the wall clock
 * @now: the id clock
 * @offset: how far it is from the wall clock, as measured now
 * @steps: how often the wall clock has been set
 * @holdover: the wall clock is not being followed
 */
struct snowflake_clock_status {
	struct snowflake_reading now;
	s64 offset;
	u64 steps;
	bool holdover;
};

extern bool snowflake_clock_is_committed;

void snowflake_clock_init(void);
struct snowflake_reading snowflake_clock_read(void);
void snowflake_clock_status(struct snowflake_clock_status *status);
u64 snowflake_clock_first_tick(void);
u64 snowflake_clock_steady_since(void);
bool snowflake_clock_commit(void);
void snowflake_clock_raise_earliest(u64 time);
void snowflake_clock_resync(void);

/* Once this is true, the clock never goes back, and is past the first tick. */
static inline bool snowflake_clock_committed(void)
{
	/* Pairs with the release in snowflake_clock_commit(). */
	return smp_load_acquire(&snowflake_clock_is_committed);
}

static inline u64 snowflake_clock_until(u64 time)
{
	return snowflake_time_until(snowflake_clock_read(), time);
}

#endif /* SNOWFLAKE_CLOCK_H */
