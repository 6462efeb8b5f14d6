// SPDX-License-Identifier: GPL-2.0-only
/* Ids are unique and rise, whoever draws them. */

#include <kselftest_harness.h>
#include <pthread.h>

#include "crowd.h"

#define THREADS 6
#define EACH 1500

static bool set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return file_write(path, online ? "1" : "0");
}

EMPTY_FIXTURE(hotplug);

TEST_F_TIMEOUT(hotplug, ten_million_ids_from_64_processes, 400)
{
	int cpus = sysconf(_SC_NPROCESSORS_CONF), cycles = 0;
	int64_t deadline = uptime_ns() + 300 * SECOND;
	struct crowd_result result;

	if (access("/sys/devices/system/cpu/cpu1/online", W_OK))
		SKIP(return, "no CPU can be taken off line");
	device_load("machine_id=7");
	crowd_start(64, CROWD_FLAT_OUT | CROWD_STEADY_WALL, 0);
	while ((crowd_ids() < 10000000 || cycles < 3) && uptime_ns() < deadline) {
		int cpu = 1 + cycles++ % (cpus - 1);

		EXPECT_TRUE(set_online(cpu, false));
		usleep(100000);
		ASSERT_TRUE(set_online(cpu, true));
		usleep(100000);
	}
	ASSERT_TRUE(crowd_stop(&result));
	EXPECT_GE(crowd_ids(), 10000000);
	TH_LOG("%llu ids in %zu runs, %d CPUs taken off and on line",
	       (unsigned long long)crowd_ids(), result.nr_runs, cycles);
}

/* A long tick keeps each CPU's block alive while we are on the others. */
TEST(a_file_rises_across_cpus)
{
	int fd = device_load_slow(10000, "machine_id=7");
	int other = device_open(0);
	uint64_t last = 0;

	for (int i = 0; i < 200; i++) {
		uint64_t id;

		move_to_cpu(i % 2);
		one_id(other);
		id = one_id(fd);
		ASSERT_GT(id, last);
		last = id;
	}
}

/* Passes the last id to and fro; a plain draw in between leaves a block behind. */
static bool take_turns(int from, int to, int cpu)
{
	struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_STRICT);
	uint64_t theirs, ours;

	MUST(sf);
	move_to_cpu(cpu);
	for (int i = 0; i < 200; i++) {
		int fd = device_open(0);

		MUST(read(from, &theirs, sizeof(theirs)) == sizeof(theirs));
		if (i % 2)
			MUST(draw_fetch(fd, &ours, 1, SNOWFLAKE_DRAW_STRICT) == 1);
		else
			MUST(!snowflake_next(sf, &ours));
		if (ours <= theirs)
			return false;
		one_id(fd);
		close(fd);
		MUST(write(to, &ours, sizeof(ours)) == sizeof(ours));
	}
	return true;
}

TEST(strict_ids_rise_across_processes)
{
	int there[2], back[2];
	uint64_t id = one_id(device_load_slow(10000, "machine_id=7"));
	pid_t child;

	ASSERT_EQ(0, pipe(there) || pipe(back));
	child = spawn();
	if (!child) {
		close(back[0]);
		_exit(!take_turns(there[0], back[1], 1));
	}
	ASSERT_EQ(sizeof(id), write(back[1], &id, sizeof(id)));
	close(back[1]);
	ASSERT_TRUE(take_turns(back[0], there[1], 0));
	EXPECT_TRUE(reap(child));
}

static struct {
	int text, binary;
	struct snowflake *sf;
	uint64_t ids[THREADS][EACH];
} shared;

static void *share_files(void *slot)
{
	uint64_t *ids = slot;
	int way = (ids - shared.ids[0]) / EACH % 3;

	for (int i = 0; i < EACH; i++) {
		if (way == 0)
			MUST(draw_text(shared.text, &ids[i]) == 1);
		else if (way == 1)
			MUST(read(shared.binary, &ids[i], 8) == 8);
		else
			MUST(!snowflake_next(shared.sf, &ids[i]));
	}
	return NULL;
}

TEST(threads_share_a_file_or_a_handle)
{
	pthread_t threads[THREADS];

	shared.text = device_load("machine_id=7");
	shared.binary = device_open_binary(0);
	shared.sf = snowflake_open(NULL, 0);
	ASSERT_NE(NULL, shared.sf);

	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, share_files, shared.ids[i]));
	for (int i = 0; i < THREADS; i++) {
		ASSERT_EQ(0, pthread_join(threads[i], NULL));
		EXPECT_TRUE(rising(shared.ids[i], EACH));
	}
	EXPECT_TRUE(sort_distinct((uint64_t *)shared.ids, THREADS * EACH));
}

TEST_HARNESS_MAIN
