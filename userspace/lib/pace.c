// SPDX-License-Identifier: MIT

#include <linux/snowflake_layout.h>
#include <sys/param.h>

#include "pace.h"

/* Past this, longer runs save nothing that can be measured. */
#define RUN_MAX 262144

uint32_t snowflake_pace_length(uint32_t length, uint32_t left, bool in_time,
			       unsigned int sequence_bits)
{
	/* No cache may hoard more than a quarter of a tick. */
	uint64_t most = MIN((1ULL << sequence_bits) / 4, RUN_MAX);

	if (!left)
		length <<= in_time;
	else if (left >= length / 4 * 3)
		length /= 2;
	return MIN(length, most) ?: 1;
}

int snowflake_pace_reserve(struct snowflake_pace *pace, struct snowflake_device *device,
			   uint32_t left, size_t need, struct snowflake_reserve *run)
{
	bool current = pace->generation == snowflake_device_generation(device);
	uint32_t length;
	uint64_t tick;
	int err;

	/*
	 * The kernel arms no timer for a run of one id, so the generation does not show whether
	 * its tick has ended. Such a run grows once two calls have come within one tick.
	 * A run that arrived too late to be used says nothing about demand.
	 */
	length = snowflake_pace_length(pace->length, pace->late ? 0 : left,
				       pace->length > 1 ? current : pace->soon,
				       device->host.sequence_bits);
	err = snowflake_device_reserve(device, MAX(length, need), 0, run);
	if (err)
		return err;

	tick = snowflake_tick_of(&device->host, run->first);
	*pace = (struct snowflake_pace){
		.generation = run->generation,
		.tick = tick,
		.length = length,
		/* If the generation changed during the call, the call waited out that tick. */
		.soon = tick == pace->tick || (current && run->generation != pace->generation),
		.late = run->generation != snowflake_device_generation(device),
	};
	return 0;
}
