// SPDX-License-Identifier: GPL-2.0-only
/* The rate of wide values beside libuuid's, on one thread. Neither side makes text. */

#include <err.h>
#include <snowflake.h>
#include <stdio.h>
#include <time.h>
#include <uuid/uuid.h>

#define BATCH 256
#define ROUNDS 5
#define ROUND_NS 40e6
#define TARGET 5

static const struct row {
	const char *name;
	enum snowflake_scheme scheme;
	/* Values a call, or 0 for libuuid. */
	size_t count;
} rows[] = {
	{ .name = "uuid_generate_random" },
	{ "uuid7, one a call", SNOWFLAKE_UUID7, 1 },
	{ "ulid, one a call", SNOWFLAKE_ULID, 1 },
	{ "objectid, one a call", SNOWFLAKE_OBJECTID, 1 },
	{ "uuid4, one a call", SNOWFLAKE_UUID4, 1 },
	{ "uuid7, 256 a call", SNOWFLAKE_UUID7, BATCH },
	{ "ulid, 256 a call", SNOWFLAKE_ULID, BATCH },
	{ "objectid, 256 a call", SNOWFLAKE_OBJECTID, BATCH },
	{ "uuid4, 256 a call", SNOWFLAKE_UUID4, BATCH },
};

#define NR_ROWS (sizeof(rows) / sizeof(*rows))

struct total {
	double values, cpu_ns, wall_ns;
};

static double read_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return 1e9 * time.tv_sec + time.tv_nsec;
}

static void make_batch(struct snowflake *sf, const struct row *row)
{
	static struct snowflake_wide values[BATCH];

	for (size_t i = 0; i < BATCH; i += row->count ?: 1) {
		if (!row->count)
			uuid_generate_random(values[i].bytes);
		else if (snowflake_wide_fill(sf, row->scheme, &values[i], row->count))
			errx(1, "%s failed", row->name);
	}
}

static void run_round(struct snowflake *sf, const struct row *row, struct total *total)
{
	double cpu = read_ns(CLOCK_THREAD_CPUTIME_ID), start = read_ns(CLOCK_MONOTONIC), wall;

	do {
		make_batch(sf, row);
		total->values += BATCH;
		wall = read_ns(CLOCK_MONOTONIC) - start;
	} while (wall < ROUND_NS);
	total->wall_ns += wall;
	total->cpu_ns += read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu;
}

static double rate(const struct total *total)
{
	return total->values / total->wall_ns;
}

int main(void)
{
	struct snowflake *sf = snowflake_open(NULL, 0);
	struct total totals[NR_ROWS] = { 0 };

	/* In turns, so that a busy spell of the machine falls on every row. */
	for (size_t turn = 0; turn < ROUNDS * NR_ROWS; turn++) {
		const struct row *row = &rows[turn % NR_ROWS];

		if (sf || !row->count || row->scheme == SNOWFLAKE_UUID4)
			run_round(sf, row, &totals[turn % NR_ROWS]);
	}

	printf("%-22s %12s %12s %14s\n", "", "CPU a value", "millions/s", "times libuuid");
	for (size_t i = 0; i < NR_ROWS; i++) {
		const struct total *total = &totals[i];
		double times;

		if (!total->values)
			continue;
		times = rate(total) / rate(&totals[0]);
		printf("%-22s %12.0f %12.3f %14.1f", rows[i].name, total->cpu_ns / total->values,
		       1e3 * rate(total), times);
		if (i)
			printf("   >= %d %s", TARGET, times >= TARGET ? "met" : "MISSED");
		printf("\n");
	}
	snowflake_close(sf);
	return 0;
}
