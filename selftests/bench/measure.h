/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdint.h>
#include <time.h>

enum path {
	PATH_NEXT,
	PATH_FILL,
	PATH_FILL_LARGE,
	PATH_READ_BATCH,
	PATH_READ_ONE,
	PATH_READ_TEXT,
	PATH_LOCKFREE,
	PATH_MUTEX,
	PATH_UUID,
	PATH_ZERO,
	NR_PATHS
};

struct speed {
	/* CPU nanoseconds an id, which are instructions on the instruction clock. */
	double cost;
	double ids_per_second;
	double sleeps_per_id;
};

struct fairness {
	double p99_wait_ms;
	/* What the worst-served greedy reader got, as a part of an even share. */
	double least_share;
};

double clock_ns(clockid_t clock);
struct speed measure_speed(enum path path, int threads, int ms);
struct fairness measure_fairness(void);
/* The longest wait for one id through poll(), beside @count greedy files under epoll. */
double measure_latecomer_ms(int count);
/* The longest that the CPU is taken from a spinning thread while @count sleepers are served. */
double measure_stretch_ms(int count);
double measure_bytes_per_file(void);
double measure_bytes_per_id(void);

#endif /* BENCH_MEASURE_H */
