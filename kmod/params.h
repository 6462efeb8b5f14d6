/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_PARAMS_H
#define SNOWFLAKE_PARAMS_H

#include <linux/math64.h>
#include <linux/snowflake_layout.h>
#include <linux/time64.h>

/**
 * struct snowflake_params - the module's parameters, checked; fixed after load
 * @layout: the preset with its overrides
 * @epoch_ns: @layout's epoch
 * @tick_ns: @layout's tick
 * @end_tick: the first tick that cannot be issued
 * @max_lead_ns: U64_MAX for no limit
 * @max_step_ns: U64_MAX for no limit
 * @not_before: the lowest tick allowed
 * @machine_id: SNOWFLAKE_NO_MACHINE if none was given
 * @machine_count: how many machine ids the host has, from @machine_id on; a power of two
 * @position_bits: a tick has 2^@position_bits positions: each sequence of each machine id
 * @minor: MISC_DYNAMIC_MINOR if none was given
 * @managed: ids wait for a grant
 * @wait_for_guard: ids wait for a mark; never with @managed
 */
struct snowflake_params {
	struct snowflake_layout layout;
	u64 epoch_ns;
	u64 tick_ns;
	u64 end_tick;
	u64 max_lead_ns;
	u64 max_step_ns;
	u64 not_before;
	u64 machine_id;
	u64 machine_count;
	unsigned int position_bits;
	int minor;
	bool managed;
	bool wait_for_guard;
};

extern struct snowflake_params snowflake_params;

int snowflake_params_parse(void);

/* The tick that holds @ns, which is not before the epoch. */
static inline u64 snowflake_tick_at(u64 ns)
{
	return div64_u64(ns - snowflake_params.epoch_ns, snowflake_params.tick_ns);
}

static inline u64 snowflake_tick_start(u64 tick)
{
	return snowflake_params.epoch_ns + tick * snowflake_params.tick_ns;
}

static inline u64 snowflake_tick_start_ms(u64 tick)
{
	return snowflake_tick_to_ms(&snowflake_params.layout, tick);
}

#endif /* SNOWFLAKE_PARAMS_H */
