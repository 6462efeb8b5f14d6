// SPDX-License-Identifier: GPL-2.0-only
/*
 * bench                      measure the loaded device, beside its baselines
 * bench instructions BYTES   in a guest on the instruction clock, measure each layout
 */

#include <err.h>
#include <errno.h>
#include <snowflake.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "baseline.h"
#include "measure.h"

static const char *const path_names[] = {
	[PATH_NEXT] = "snowflake_next",
	[PATH_FILL] = "snowflake_fill, 4096 ids",
	[PATH_FILL_LARGE] = "snowflake_fill, 65536 ids",
	[PATH_READ_BATCH] = "binary read, 4096 ids",
	[PATH_READ_ONE] = "binary read, one id",
	[PATH_READ_TEXT] = "text pread",
	[PATH_LOCKFREE] = "in-process, lock-free",
	[PATH_MUTEX] = "in-process, mutex",
	[PATH_UUID] = "uuid_generate_time",
	[PATH_ZERO] = "read /dev/zero, 8 bytes",
};

struct table {
	/* With one thread. */
	struct speed of[NR_PATHS];
	double ceiling;
};

static struct table measure_all(const char *unit, int ms)
{
	struct snowflake *sf = snowflake_open(NULL, 0);
	struct snowflake_info info;
	struct table table;

	if (!sf || snowflake_get_info(sf, &info, sizeof(info)))
		errx(1, "%s", snowflake_strerror(errno));
	snowflake_close(sf);
	baseline_init(&info.layout);
	table.ceiling = 1000.0 / info.layout.tick_ms * (1ULL << info.layout.sequence_bits);

	printf("\nLayout %s, %d sequence bits: %s an id, and millions of ids a second\n",
	       info.layout.name, info.layout.sequence_bits, unit);
	printf("%-26s %18s %18s %18s\n", "", "1 thread", "2 threads", "4 threads");
	for (enum path path = 0; path < NR_PATHS; path++) {
		printf("%-26s", path_names[path]);
		for (int threads = 1; threads <= 4; threads *= 2) {
			struct speed speed = measure_speed(path, threads, ms);

			printf(" %9.1f %8.3f", speed.cost, speed.ids_per_second / 1e6);
			if (threads == 1)
				table.of[path] = speed;
		}
		printf("\n");
	}
	return table;
}

static void run(const char *command)
{
	if (system(command))
		errx(1, "%s failed", command);
}

static struct table measure_layout(const char *modprobe)
{
	run(modprobe);
	return measure_all("instructions", 200);
}

enum bound {
	AT_LEAST,
	AT_MOST
};

static void compare(const char *what, double value, enum bound bound, double target)
{
	bool met = bound == AT_LEAST ? value >= target : value <= target;

	printf("%-72s %8.2f   %s %-6g %s\n", what, value, bound == AT_LEAST ? ">=" : "<=", target,
	       met ? "met" : "MISSED");
}

static double gen_percent_of_ceiling(void)
{
	double began = clock_ns(CLOCK_MONOTONIC);

	run("snowflake gen -n 4096000 >/dev/null");
	return 100 * 1e9 / (clock_ns(CLOCK_MONOTONIC) - began);
}

static void compare_crowds(double ceiling)
{
	struct speed speed;

	printf("\n%-72s %8s   target\n", "Crowds", "measured");
	compare("200 threads in snowflake_next, twitter: % of the ceiling",
		100 * measure_speed(PATH_NEXT, 200, 500).ids_per_second / ceiling, AT_LEAST, 90);
	compare("1000 threads in snowflake_next, twitter: % of the ceiling",
		100 * measure_speed(PATH_NEXT, 1000, 1000).ids_per_second / ceiling, AT_LEAST, 70);
	compare("one id beside 64 greedy pollers, twitter: longest wait, in ticks",
		measure_latecomer_ms(64), AT_MOST, 3);

	run("rmmod snowflake && modprobe snowflake machine_id=1 layout=sonyflake");
	compare("one id beside 64 greedy pollers, sonyflake: longest wait, in ticks",
		measure_latecomer_ms(64) / 10, AT_MOST, 3);
	speed = measure_speed(PATH_READ_TEXT, 2000, 500);
	compare("2000 threads in pread, sonyflake: sleeps an id", speed.sleeps_per_id, AT_MOST,
		1.2);
	compare("the same: % of the CPU", speed.cost * speed.ids_per_second / 1e7, AT_MOST, 50);

	run("rmmod snowflake && modprobe snowflake machine_id=1 tick_ms=500");
	compare("4000 sleepers served in one tick: longest hold of the CPU, in ms",
		measure_stretch_ms(4000), AT_MOST, 0.5);
}

static void compare_with_targets(double cpu_bytes)
{
	struct table wide =
		measure_layout("modprobe snowflake machine_id=1 machine_bits=2 sequence_bits=20");
	struct table twitter = measure_layout("rmmod snowflake && modprobe snowflake machine_id=1");
	struct fairness fairness = measure_fairness();
	double lockfree = wide.of[PATH_LOCKFREE].cost;

	printf("\n%-72s %8s   target\n", "One thread", "measured");
	compare("snowflake_next, 20 bits: times fewer instructions than lock-free",
		lockfree / wide.of[PATH_NEXT].cost, AT_LEAST, 3.5);
	compare("snowflake_next, twitter: % of the ceiling",
		100 * twitter.of[PATH_NEXT].ids_per_second / twitter.ceiling, AT_LEAST, 95);
	compare("snowflake_next, twitter: times less CPU than lock-free",
		twitter.of[PATH_LOCKFREE].cost / twitter.of[PATH_NEXT].cost, AT_LEAST, 6);
	compare("snowflake_fill of 65536, 20 bits: times fewer instructions",
		lockfree / wide.of[PATH_FILL_LARGE].cost, AT_LEAST, 60);
	compare("binary read of 4096, twitter: % of the ceiling",
		100 * twitter.of[PATH_READ_BATCH].ids_per_second / twitter.ceiling, AT_LEAST, 98);
	compare("binary read of 4096, twitter: instructions an id",
		twitter.of[PATH_READ_BATCH].cost, AT_MOST, 10);
	compare("binary read of one id, twitter: times a read of /dev/zero",
		twitter.of[PATH_READ_ONE].cost / twitter.of[PATH_ZERO].cost, AT_MOST, 1.5);
	compare("text pread, twitter: times a read of /dev/zero",
		twitter.of[PATH_READ_TEXT].cost / twitter.of[PATH_ZERO].cost, AT_MOST, 1.9);
	compare("snowflake gen, twitter: % of the ceiling", gen_percent_of_ceiling(), AT_LEAST, 97);
	compare("one id beside 8 greedy readers: p99 wait, in ticks", fairness.p99_wait_ms, AT_MOST,
		2);
	compare("the least of those readers: part of an even share", fairness.least_share, AT_LEAST,
		0.5);
	compare("bytes for each CPU", cpu_bytes, AT_MOST, 255);
	/* Not 0, since the kernel counts whole pages and takes some for itself. */
	compare("bytes for each id of a request", measure_bytes_per_id(), AT_MOST, 0.1);
	compare("bytes for each open file", measure_bytes_per_file(), AT_MOST, 255);
	compare_crowds(twitter.ceiling);
}

static void measure_loaded(void)
{
	struct fairness fairness;

	measure_all("CPU nanoseconds", 500);
	fairness = measure_fairness();
	printf("\nBeside 8 greedy readers one id waits %.2f ms at p99, and the least of them gets %.2f of an even share.\n",
	       fairness.p99_wait_ms, fairness.least_share);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc == 1)
		measure_loaded();
	else if (argc == 3 && !strcmp(argv[1], "instructions"))
		compare_with_targets(strtod(argv[2], NULL));
	else
		errx(2, "selftests/bench/bench.c lists the arguments");
	return 0;
}
