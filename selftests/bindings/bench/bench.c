// SPDX-License-Identifier: GPL-2.0-only
/* bench ours|inline|batch BITS ROUNDS COUNT: see bench.sh. */

#define SNOWFLAKE_INLINE

#include <err.h>
#include <errno.h>
#include <snowflake.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROUND_NS 200000000
#define BATCH_MAX 65536

static struct snowflake *handle;

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Defines a function that draws @count ids, in the same loop as the others. */
#define DRAW(name, failed)                               \
	static uint64_t name(long count)                 \
	{                                                \
		struct snowflake *sf = handle;           \
		uint64_t id, sum = 0;                    \
                                                         \
		for (; count; count--) {                 \
			if (__builtin_expect(failed, 0)) \
				errx(1, "no id");        \
			sum += id;                       \
		}                                        \
		return sum;                              \
	}

DRAW(draw_inline, snowflake_next(sf, &id))
DRAW(draw_by_call, (snowflake_next)(sf, &id))

static uint64_t draw_batch(long count)
{
	static uint64_t ids[BATCH_MAX];

	if (count > BATCH_MAX || snowflake_fill(handle, ids, count))
		errx(1, "no batch");
	return ids[0];
}

int main(int argc, char **argv)
{
	uint64_t (*volatile draw)(long count) = draw_by_call;
	long count = strtol(argv[4], NULL, 10);

	if (!strcmp(argv[1], "inline"))
		draw = draw_inline;
	if (!strcmp(argv[1], "batch"))
		draw = draw_batch;
	handle = snowflake_open(NULL, 0);
	if (!handle)
		errx(1, "%s", snowflake_strerror(errno));

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (long rounds = strtol(argv[3], NULL, 10); rounds; rounds--) {
		long long start = now_ns(), took = 0, drawn = 0;

		for (; took < ROUND_NS; took = now_ns() - start, drawn += count)
			draw(count);
		printf("%lld %lld\n", took, drawn);
	}
	return 0;
}
