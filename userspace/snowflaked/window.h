/* SPDX-License-Identifier: MIT */
/* How far ahead to put a mark, and when to do so again: functions of numbers. */
#ifndef DAEMON_WINDOW_H
#define DAEMON_WINDOW_H

#include <linux/snowflake.h>
#include <stdint.h>

#define WINDOW_FIRST_MS 3000
#define WINDOW_MAX_MS 3600000
#define WINDOW_RENEWAL_MAX_MS 10000

static inline uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t most(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t id_clock_ms(const struct snowflake_info *info)
{
	return info->clock_ns > 0 ? info->clock_ns / 1000000 : 0;
}

/* How far the id clock is ahead of the wall clock. */
static inline uint64_t lead_ms(const struct snowflake_info *info)
{
	return info->offset_ns > 0 ? info->offset_ns / 1000000 : 0;
}

/* The start of the tick that holds @ms, which is not before the epoch. */
uint64_t window_round_down(const struct snowflake_layout *layout, uint64_t ms);
/* The first start of a tick that is not before @ms. */
uint64_t window_round_up(const struct snowflake_layout *layout, uint64_t ms);

/*
 * The length of the next window for a holder since @start_ms. It is @full_ms, unless the
 * id clock is ahead of both the wall clock and @expected_ms.
 */
uint64_t window_length(const struct snowflake_info *info, uint64_t start_ms, uint64_t expected_ms,
		       uint64_t full_ms);

/* The mark that gives such a holder at least @length_ms of whole ticks. */
uint64_t window_mark(const struct snowflake_info *info, uint64_t start_ms, uint64_t length_ms);

/* How often a window of @length_ms is renewed. */
uint64_t window_period(uint64_t length_ms);

#endif /* DAEMON_WINDOW_H */
