// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waiting is fair and cheap. Everything is counted in ticks, sleeps or events, and
 * ticks are long, so that a slow machine changes nothing.
 */

#include <kselftest_harness.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "crowd.h"

static uint64_t open_and_sleep(void)
{
	int fd = device_open(0);
	uint64_t id = one_id(fd);

	close(fd);
	return id;
}

static uint64_t open_and_poll(void)
{
	struct pollfd ready = { .fd = device_open(O_NONBLOCK), .events = POLLIN };
	uint64_t id;

	for (int tries = 0; draw_text(ready.fd, &id) == -EAGAIN; tries++)
		MUST(tries < 20 && poll(&ready, 1, 20000) == 1);
	close(ready.fd);
	return id;
}

EMPTY_FIXTURE(greedy);

FIXTURE_VARIANT(greedy)
{
	enum greed greed;
};

FIXTURE_VARIANT_ADD(greedy, sleepers){ GREED_SLEEPING };

FIXTURE_VARIANT_ADD(greedy, pollers){ GREED_POLLING };

TEST_F_TIMEOUT(greedy, do_not_starve_a_latecomer_that_sleeps, 90)
{
	EXPECT_TRUE(latecomer_is_served(variant->greed, open_and_sleep));
}

TEST_F_TIMEOUT(greedy, do_not_starve_a_latecomer_that_polls, 90)
{
	EXPECT_TRUE(latecomer_is_served(variant->greed, open_and_poll));
}

TEST_F(greedy, share_each_tick)
{
	int fd = device_load("machine_id=7 tick_ms=150 sequence_bits=8");
	uint64_t ids[256];
	int ticks = 0;

	greedy_start(3, variant->greed);
	ASSERT_EQ(256, draw_fetch(fd, ids, 256, 0));
	for (int i = 0; i < 255; i++)
		ticks += id_ms(ids[i + 1]) != id_ms(ids[i]);

	/* An even share of four is 64 a tick; a tick to itself would be all 256. */
	EXPECT_GT(ticks, 0);
	EXPECT_LE(ticks, 5);
}

/* An ordinary user with many files, half of them in user namespaces of its own making. */
static void start_hog(enum greed greed)
{
	for (int i = 0; i < 8; i++) {
		if (spawn())
			continue;
		MUST(!setuid(1000) && (i % 2 || !unshare(CLONE_NEWUSER)));
		MUST(!prctl(PR_SET_PDEATHSIG, SIGKILL));
		greedy_start(greed == GREED_POLLING ? 64 : 4, greed);
		pause();
	}
}

/* Does it get 40% of the ceiling, over four ticks or more? */
static bool gets_its_part(void)
{
	uint64_t ids[512];

	MUST(draw_fetch(device_open(0), ids, 512, 0) == 512);
	return (id_ms(ids[511]) - id_ms(ids[0])) / 300 + 1 <= 5;
}

TEST_F_TIMEOUT(greedy, of_one_user_leave_half_to_another_and_to_a_container, 120)
{
	int fd = device_load("machine_id=7 tick_ms=300 sequence_bits=8");
	pid_t child;

	start_hog(variant->greed);
	ASSERT_TRUE(EVENTUALLY(50, device_info(fd).waits > 200));
	EXPECT_TRUE(gets_its_part());

	/* Now under the same uid as the hog. */
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		_exit(setuid(1000) || !gets_its_part());
	EXPECT_TRUE(reap(child));
}

/* It never polls, and comes back only after the tick of its turn has ended. */
TEST(one_that_just_tries_again_is_served)
{
	for (int greed = GREED_SLEEPING; greed <= GREED_SPINNING; greed++) {
		int fd = device_load("machine_id=7 tick_ms=50 sequence_bits=8");
		pid_t child = spawn();
		int served = 0;
		uint64_t id;

		if (!child) {
			greedy_start(greed == GREED_SPINNING ? 1 : 3, greed);
			for (int i = 0; i < 8; i++) {
				served += draw_fetch(fd, &id, 1, SNOWFLAKE_DRAW_NOWAIT) == 1;
				usleep(150000);
			}
			_exit(served < 4);
		}
		EXPECT_TRUE(reap(child));
		close(fd);
	}
}

TEST(a_full_tick_means_sleeping)
{
	int fd = device_load("machine_id=7 tick_ms=100 sequence_bits=4");
	uint64_t ids[16 * 6];
	long slept = sleeps();

	ASSERT_EQ(16 * 6, draw_fetch(fd, ids, 16 * 6, 0));
	slept = sleeps() - slept;

	EXPECT_GE(slept, 3);
	EXPECT_LE(slept, 10);
	EXPECT_LE(id_ms(ids[16 * 6 - 1]) * MS, device_info(fd).clock_ns);
	EXPECT_GE(device_info(fd).waits, 4);
}

/* Is @text in the kernel's release or version? */
static bool kernel_is(const char *text)
{
	struct utsname system;

	MUST(!uname(&system));
	return strstr(system.release, text) || strstr(system.version, text);
}

/*
 * Each of them waits for about twelve ticks. They start together, or a slow machine
 * would serve them as fast as it forks them.
 */
TEST_F_TIMEOUT(greedy, wake_only_those_who_are_served, 90)
{
	enum {
		CALLERS = 48
	};
	atomic_long *slept = shared_memory(sizeof(*slept));
	pid_t callers[CALLERS];
	int fd = device_load("machine_id=7 tick_ms=50 sequence_bits=2"), gate[2];

	greedy_start(1, variant->greed);
	ASSERT_EQ(0, pipe(gate));
	for (int i = 0; i < CALLERS; i++) {
		callers[i] = spawn();
		if (!callers[i]) {
			long before;
			char none;

			close(gate[1]);
			MUST(!read(gate[0], &none, 1));
			before = (one_id(fd), sleeps());
			one_id(fd);
			*slept += sleeps() - before;
			_exit(0);
		}
	}
	close(gate[1]);
	for (int i = 0; i < CALLERS; i++)
		ASSERT_TRUE(reap(callers[i]));
	/* On PREEMPT_RT, a wait for a spinlock counts as a sleep too. */
	EXPECT_LE((long)*slept, kernel_is("PREEMPT_RT") ? CALLERS * 2 : CALLERS * 12 / 10);
}

static void *call_the_library(void *sf)
{
	for (;;)
		next_id(sf);
	return NULL;
}

/* Cut evenly, a tick would give them 20 ids each, and waking them would cost more than that. */
TEST_F_TIMEOUT(greedy, leave_a_crowd_of_threads_shares_worth_waking_for, 120)
{
	int fd = device_load("machine_id=7 tick_ms=200");
	struct snowflake *sf = snowflake_open(NULL, 0);
	struct snowflake_info from, to;
	pthread_t thread;

	greedy_start(1, variant->greed);
	for (int i = 0; i < 200; i++)
		ASSERT_EQ(0, pthread_create(&thread, NULL, call_the_library, sf));

	ASSERT_TRUE(EVENTUALLY(50, (from = device_info(fd)).waits > 1600));
	ASSERT_TRUE(EVENTUALLY(50, (to = device_info(fd)).waits > from.waits + 200));
	EXPECT_GE((to.ids - from.ids) / (to.waits - from.waits), 32);
}

TEST(idle_pollers_sleep)
{
	struct epoll_event events[100] = { { .events = EPOLLIN | EPOLLET } };
	int epoll = epoll_create1(0), woken = 0;
	long slept;

	close(device_load("machine_id=7 tick_ms=10 sequence_bits=8"));
	greedy_start(1, GREED_POLLING);
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, device_open(O_NONBLOCK), events));

	/* Each hears once that it can read. */
	while (woken < 100) {
		int count = epoll_wait(epoll, events, 100, 20000);

		ASSERT_GT(count, 0);
		woken += count;
	}
	slept = sleeps();
	EXPECT_EQ(0, epoll_wait(epoll, events, 100, 1000));
	EXPECT_LE(sleeps() - slept, 3);
}

TEST_F_TIMEOUT(greedy, leave_an_occasional_caller_even_low_bits, 90)
{
	int fd = device_load("machine_id=7 tick_ms=5"), seen[256] = { 0 };

	greedy_start(1, variant->greed);
	for (int i = 0; i < 100; i++) {
		/* By chance, one of 256 values comes ten times in 100 once in two billion runs. */
		ASSERT_LT(++seen[one_id(fd) % 256], 10);
		usleep(15000);
	}
}

/* It comes back at once, or only after the tick of its turn. */
TEST_F_TIMEOUT(greedy, leave_a_nonblocking_caller_even_low_bits, 90)
{
	struct pollfd ready = { .events = POLLIN };
	int seen[256] = { 0 };
	uint64_t id;

	close(device_load("machine_id=7 tick_ms=5"));
	greedy_start(1, variant->greed);
	ready.fd = device_open(O_NONBLOCK);
	for (int i = 0; i < 100; i++) {
		while (draw_text(ready.fd, &id) == -EAGAIN) {
			ASSERT_EQ(1, poll(&ready, 1, 20000));
			usleep(i % 2 * 7000);
		}
		ASSERT_LT(++seen[id % 256], 10);
		usleep(15000);
	}
}

/* More than one batch of wake-ups, first for ids and then for a refusal. */
TEST(all_of_a_large_crowd_are_woken)
{
	int fd = device_load_slow(60000, "machine_id=7"), epoll = epoll_create1(0);
	struct epoll_event events[600];
	uint64_t mark;

	drain_tick(fd);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		events->events = (i % 3 ? EPOLLIN : 0) | EPOLLPRI | EPOLLET;
		ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, device_open(O_NONBLOCK), events));
	}

	wall_step(60 * SECOND);
	for (int left = 400, count; left; left -= count)
		ASSERT_LT(0, count = epoll_wait(epoll, events, left, 20000));
	ASSERT_EQ(0, revoke_grant(fd, &mark));
	for (int left = 600, count; left; left -= count)
		ASSERT_LT(0, count = epoll_wait(epoll, events, left, 20000));
}

static void join_throttled_group(void)
{
	mkdir("/tmp/groups", 0755);
	MUST(!mount("none", "/tmp/groups", "cgroup2", 0, NULL) || errno == EBUSY);
	MUST(file_write("/tmp/groups/cgroup.subtree_control", "+cpu"));
	mkdir("/tmp/groups/slow", 0755);
	MUST(file_write("/tmp/groups/slow/cpu.max", "1000 10000"));
	MUST(file_write("/tmp/groups/slow/cgroup.procs", "0"));
}

EMPTY_FIXTURE(throttled);

/* On one CPU, we sleep only if the other has lost it while it held a lock that we need. */
TEST_F_TIMEOUT(throttled, holds_up_nobody, 120)
{
	atomic_int *calls = shared_memory(sizeof(*calls));
	/* Debian's kernels are not preempted inside the mutex of all misc devices. Ours are. */
	bool may_open = kernel_is("-amd64");
	long slept;
	int now;

	if (kernel_is("PREEMPT_RT"))
		SKIP(return, "every lock sleeps here, and lends its holder priority");

	close(device_load("machine_id=7"));
	move_to_cpu(0);
	if (!spawn()) {
		int state = open("/sys/class/misc/snowflake/state", O_RDONLY);
		char text[16];

		for (join_throttled_group();; ++*calls) {
			MUST(pread(state, text, sizeof(text), 0) > 0);
			if (may_open)
				close(device_open(0));
		}
	}

	ASSERT_TRUE(EVENTUALLY(20, *calls));
	snowflake_close(snowflake_open(NULL, SNOWFLAKE_STRICT));
	slept = sleeps();
	for (int turns = 0, seen = 0; turns < 200; seen = now) {
		snowflake_close(snowflake_open(NULL, SNOWFLAKE_STRICT));
		now = *calls;
		turns += now != seen;
	}
	EXPECT_LE(sleeps() - slept, 1);
}

TEST_HARNESS_MAIN
