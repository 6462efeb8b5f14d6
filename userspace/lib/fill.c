// SPDX-License-Identifier: MIT
/*
 * Drawing many ids at once. The kernel gives each run as two numbers, and it is
 * written out here, where vector instructions can be used.
 */

#include <errno.h>
#include <string.h>

#include "cache.h"
#include "fill.h"

/* The compiler makes of this whatever the CPU has: SSE2, NEON or plain words. */
typedef uint64_t pair __attribute__((vector_size(16)));

static void write_run(uint64_t *ids, uint64_t id, uint64_t stride, size_t count)
{
	pair even = { id, id + stride }, odd = even + 2 * stride;
	size_t done = 0;

	for (; count - done >= 64; done += 64) {
#pragma GCC unroll 16
		for (int i = 0; i < 64; i += 4) {
			memcpy(ids + done + i, &even, sizeof(even));
			memcpy(ids + done + i + 2, &odd, sizeof(odd));
			even += 4 * stride;
			odd += 4 * stride;
		}
	}
	for (; done < count; done++)
		ids[done] = id + done * stride;
}

/* A reservation is strict, so these are above what this thread drew by other handles. */
static int fill_once(struct snowflake *sf, uint64_t *ids, size_t count)
{
	/* A module that reports no count knows neither flag. */
	unsigned int flags = sf->device.machine_count ? SNOWFLAKE_DRAW_ANY_STRIDE : 0;

	while (count) {
		struct snowflake_reserve run;
		int err = snowflake_device_reserve(&sf->device, count, flags, &run);

		if (err)
			return err;
		snowflake_mark_drawn(sf);
		write_run(ids, run.first + sf->device.offset, run.stride, run.count);
		ids += run.count;
		count -= run.count;
		if (flags)
			flags |= SNOWFLAKE_DRAW_CATCH_UP;
	}
	return 0;
}

struct snowflake_moment snowflake_moment(const struct snowflake *sf)
{
	return (struct snowflake_moment){
		.generation = __atomic_load_n(sf->device.generation, __ATOMIC_ACQUIRE),
		.incarnation = __atomic_load_n(&sf->device.incarnation, __ATOMIC_ACQUIRE),
	};
}

/* A clone gets a new generation, so the device is asked only if that has changed. */
int snowflake_cloned_since(struct snowflake *sf, struct snowflake_moment moment)
{
	struct snowflake_info info;
	int err;

	if (sf->page && moment.generation == snowflake_moment(sf).generation)
		return 0;

	err = snowflake_device_info(&sf->device, &info, sizeof(info));
	if (err || info.incarnation == moment.incarnation)
		return err;
	__atomic_store_n(&sf->device.incarnation, info.incarnation, __ATOMIC_RELEASE);
	return 1;
}

bool snowflake_fill_must_wait(const struct snowflake *sf, size_t count)
{
	uint64_t capacity = (sf->device.machine_count ?: 1) << sf->device.host.sequence_bits;

	return sf->flags & SNOWFLAKE_NONBLOCK && count > capacity;
}

int snowflake_fill(struct snowflake *sf, uint64_t *ids, size_t count)
{
	int result;

	if (!ids && count)
		return -EFAULT;
	if (snowflake_fill_must_wait(sf, count))
		return -EMSGSIZE;

	/* What is left of this thread's run lies below the batch. */
	snowflake_cache_drop();
	do {
		struct snowflake_moment start = snowflake_moment(sf);

		result = fill_once(sf, ids, count) ?: snowflake_cloned_since(sf, start);
	} while (result > 0);
	return result;
}
