// SPDX-License-Identifier: MIT
/*
 * Drawing many ids at once. The kernel gives each run as two numbers, and it is
 * written out here, where vector instructions can be used.
 */

#include <errno.h>
#include <linux/snowflake_layout.h>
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

/* Returns how many. Being strict, they are above what this thread drew by other handles. */
static int fill_some(struct snowflake_device *device, uint64_t *ids, size_t count,
		     unsigned int flags)
{
	struct snowflake_reserve run;
	int err;

	/* Here a run would have one id. */
	if (device->machine_count > 1 && snowflake_sequence_shift(&device->host))
		return snowflake_device_fetch(device, ids, count, flags | SNOWFLAKE_DRAW_STRICT);

	err = snowflake_device_reserve(device, count, flags, &run);
	if (err)
		return err;
	write_run(ids, run.first + device->offset, run.stride, run.count);
	return run.count;
}

static int fill_once(struct snowflake *sf, uint64_t *ids, size_t count)
{
	unsigned int flags = 0;

	while (count) {
		int got = fill_some(&sf->device, ids, count, flags);

		if (got < 0)
			return got;
		snowflake_mark_drawn(sf);
		ids += got;
		count -= got;
		/* A module that reports no count does not know this flag. */
		if (sf->device.machine_count)
			flags = SNOWFLAKE_DRAW_CATCH_UP;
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
