// SPDX-License-Identifier: GPL-2.0-only
/* GRANT and REVOKE, under load. */

#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>

#include "crowd.h"

struct window {
	uint64_t machine_id, from_ms, to_ms;
};

static bool inside(uint64_t id, const struct window *w)
{
	return snowflake_machine_of(&layout, id) == w->machine_id &&
	       (uint64_t)id_ms(id) >= w->from_ms && (uint64_t)id_ms(id) < w->to_ms;
}

static bool all_inside(const struct crowd_result *result, const struct window *windows,
		       size_t count)
{
	const struct window *w = windows;

	/* Both are sorted. */
	for (size_t i = 0; i < result->nr_runs; i++) {
		while (w < windows + count && !inside(result->runs[i].first, w))
			w++;
		if (w == windows + count || !inside(result->runs[i].last, w))
			return false;
	}
	return true;
}

static int events(int fd, int timeout_ms)
{
	struct pollfd wait = { .fd = fd, .events = POLLPRI };

	return poll(&wait, 1, timeout_ms) == 1 ? wait.revents : 0;
}

TEST(without_a_grant_callers_wait_and_then_fail)
{
	int fd = device_load("managed=1");
	struct snowflake_info info = device_info(fd);
	struct snowflake *sf = snowflake_open(NULL, 0);
	int64_t start = uptime_ns();
	uint64_t id;

	EXPECT_EQ(SNOWFLAKE_STATE_WAITING, info.state);
	EXPECT_EQ(SNOWFLAKE_NO_MACHINE, info.machine_id);
	EXPECT_EQ(SNOWFLAKE_INFO_MANAGED, info.flags);
	EXPECT_EQ(POLLPRI, events(fd, 0));
	EXPECT_EQ(-ENODATA, draw_fetch(fd, &id, 1, SNOWFLAKE_DRAW_NOWAIT));

	/* The library retries after each signal, which must not restart the wait. */
	interrupt_every(200);
	EXPECT_EQ(-ENODATA, snowflake_next(sf, &id));
	interrupt_every(0);
	EXPECT_GT(uptime_ns() - start, 4900 * MS);
	EXPECT_EQ(1, logged("snowflake: waiting"));

	/* That wait is over, so the next is a whole one. */
	interrupt_every(200);
	EXPECT_EQ(-EINTR, draw_fetch(snowflake_fd(sf), &id, 1, 0));
	interrupt_every(0);
}

TEST(a_batch_that_outlasts_its_grant_waits_only_once)
{
	int fd = device_load("managed=1 sequence_bits=4");
	static uint64_t ids[100000];
	int64_t start;

	ASSERT_EQ(0, grant(fd, 5, 0, tick_ms_from_now(fd, 2000)));
	ASSERT_LT(0, draw_fetch(fd, ids, 100000, 0));
	start = uptime_ns();
	EXPECT_EQ(-ENODATA, draw_fetch(fd, ids, 1, 0));
	EXPECT_LT(uptime_ns() - start, 4900 * MS);
}

TEST(a_window_expires_and_is_renewed)
{
	int fd = device_load("managed=1");
	struct window window = { .machine_id = 5 };
	struct crowd_result result;
	uint64_t renewed;

	crowd_start(CROWD_WAYS, 0, ENODATA);
	window.from_ms = tick_ms_from_now(fd, 300);
	window.to_ms = window.from_ms + 1500;
	ASSERT_EQ(0, grant(fd, 5, window.from_ms, window.to_ms));
	EXPECT_EQ(POLLPRI, events(fd, 10000));
	EXPECT_GE(tick_ms_from_now(fd, 0), window.to_ms);
	usleep(500000);
	renewed = tick_ms_from_now(fd, 0);

	/* Touching, so it extends, and wakes the callers. */
	ASSERT_EQ(0, grant(fd, 5, window.to_ms, window.to_ms + 60000));
	EXPECT_EQ(0, events(fd, 0));
	EXPECT_TRUE(crowd_is_served());
	ASSERT_EQ(0, grant(fd, 5, window.from_ms, window.to_ms + 30000));
	EXPECT_EQ(window.to_ms + 60000, device_info(fd).not_after_ms);

	ASSERT_TRUE(crowd_stop(&result));
	EXPECT_GE(id_ms(result.runs[0].first), window.from_ms);
	for (size_t i = 0; i < result.nr_runs; i++) {
		uint64_t ms = id_ms(result.runs[i].last);

		ASSERT_TRUE(ms < window.to_ms || ms >= renewed);
	}
}

/* Small ticks keep the callers asleep in the queue. */
TEST(revoking_and_changing_the_machine_id)
{
	enum {
		ROUNDS = 40
	};
	int fd = device_load("managed=1 sequence_bits=8");
	struct window windows[ROUNDS];
	struct crowd_result result;

	crowd_start(2 * CROWD_WAYS, CROWD_FLAT_OUT, ENODATA);
	for (int i = 0; i < ROUNDS; i++) {
		/* Falling, so that ids rise only if each grant has a tick of its own. */
		windows[i].machine_id = 100 - i;
		ASSERT_EQ(0, grant(fd, 100 - i, 0, SNOWFLAKE_FOREVER));
		windows[i].from_ms = device_info(fd).not_before_ms;
		if (i && !windows[i - 1].to_ms)
			windows[i - 1].to_ms = windows[i].from_ms;
		ASSERT_TRUE(!i || windows[i].from_ms >= windows[i - 1].to_ms);
		usleep(30000);
		if (!i)
			ASSERT_TRUE(crowd_is_served());

		windows[i].to_ms = 0;
		if (i % 2) {
			ASSERT_EQ(0, revoke_grant(fd, &windows[i].to_ms));
			usleep(5000);
		}
	}
	ASSERT_EQ(0, grant(fd, 0, 0, SNOWFLAKE_FOREVER));
	ASSERT_TRUE(crowd_stop(&result));

	while (!snowflake_machine_of(&layout, result.runs[result.nr_runs - 1].first))
		result.nr_runs--;
	EXPECT_TRUE(all_inside(&result, windows, ROUNDS));
}

TEST(revoke_reaches_the_cache_and_the_blocks)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);
	uint64_t id, mark, again;

	for (int i = 0; i < 70; i++) {
		ASSERT_EQ(0, snowflake_next(sf, &id));
		one_id(fd);
	}
	ASSERT_EQ(0, revoke_grant(fd, &mark));
	EXPECT_EQ(id_ms(id) + 60000, mark);
	ASSERT_EQ(0, revoke_grant(fd, &again));
	EXPECT_EQ(mark, again);

	ASSERT_EQ(0, grant(fd, 3, 0, SNOWFLAKE_FOREVER));
	EXPECT_EQ(-EAGAIN, draw_fetch(device_open(0), &id, 1, SNOWFLAKE_DRAW_NOWAIT));
	ASSERT_EQ(0, grant(fd, 2, mark, SNOWFLAKE_FOREVER));
	ASSERT_EQ(0, snowflake_next(sf, &id));
	EXPECT_EQ(2, snowflake_machine_of(&layout, id));
	EXPECT_EQ(mark, id_ms(id));
}

TEST(changes_of_grant_build_no_lead)
{
	int fd = device_load("managed=1 layout=sonyflake");

	for (int i = 0; i < 50; i++) {
		ASSERT_EQ(0, grant(fd, i, 0, SNOWFLAKE_FOREVER));
		one_id(fd);
	}
	EXPECT_LE(device_info(fd).offset_ns, 2 * MS);
}

TEST(bad_grants_change_nothing)
{
	int fd = device_load("managed=1 machine_id=7 layout=sonyflake max_step_s=60");
	uint64_t now = tick_ms_from_now(fd, 0), end = now + 100000;
	struct snowflake_grant stale = { sizeof(stale), 0, 1, 7, now, end + 10, 0 };
	struct snowflake_revoke stale_revoke = { sizeof(stale_revoke), 0, 1, 0 };
	struct snowflake_info before, after;

	ASSERT_EQ(0, grant(fd, 7, now, end));
	crowd_start(CROWD_WAYS, CROWD_STEADY_WALL, 0);
	before = device_info(fd);
	EXPECT_TRUE(before.flags & SNOWFLAKE_INFO_PINNED);

	EXPECT_EQ(-ESTALE, outcome(ioctl(fd, SNOWFLAKE_IOC_GRANT, &stale)));
	EXPECT_EQ(-ESTALE, outcome(ioctl(fd, SNOWFLAKE_IOC_REVOKE, &stale_revoke)));
	stale.incarnation = before.incarnation;
	stale.flags = 1;
	EXPECT_EQ(-EINVAL, outcome(ioctl(fd, SNOWFLAKE_IOC_GRANT, &stale)));
	EXPECT_EQ(-EINVAL, grant(fd, 7, end, now));
	EXPECT_EQ(-EINVAL, grant(fd, 7, end, end));
	EXPECT_EQ(-EINVAL, grant(fd, 7, now + 1, end + 10));
	EXPECT_EQ(-EINVAL, grant(fd, 7, now, end + 11));
	EXPECT_EQ(-EINVAL, grant(fd, 7, 10, end + 10));
	EXPECT_EQ(-ETIMEDOUT, grant(fd, 7, now - 2000, now - 1000));
	EXPECT_EQ(-ERANGE, grant(fd, 7, end + 10, end + 20));
	EXPECT_EQ(-ERANGE, grant(fd, 7, now + (10ULL << 59), SNOWFLAKE_FOREVER));
	EXPECT_EQ(-EADDRNOTAVAIL, grant(fd, 8, now, end + 10));

	after = device_info(fd);
	EXPECT_EQ(7, after.machine_id);
	EXPECT_EQ(before.not_before_ms, after.not_before_ms);
	EXPECT_EQ(end, after.not_after_ms);
	EXPECT_LE(after.offset_ns, 2 * MS);
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(an_oversized_machine_id_is_refused)
{
	int fd = device_load("managed=1");

	EXPECT_EQ(-EADDRNOTAVAIL, grant(fd, 1024, 0, SNOWFLAKE_FOREVER));
	EXPECT_EQ(-EADDRNOTAVAIL, grant(fd, 1ULL << 32, 0, SNOWFLAKE_FOREVER));
	EXPECT_EQ(0, grant(fd, 1023, 0, SNOWFLAKE_FOREVER));
}

TEST(root_in_a_user_namespace_draws_but_does_not_govern)
{
	int fd = device_load("machine_id=7");
	uint64_t before = one_id(fd), mark;

	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_TRUE(file_write("/proc/self/uid_map", "0 0 1"));
	ASSERT_EQ(0, getuid());

	EXPECT_EQ(-EPERM, grant(fd, 8, 0, SNOWFLAKE_FOREVER));
	EXPECT_EQ(-EPERM, revoke_grant(fd, &mark));
	EXPECT_EQ(-EPERM, outcome(ioctl(fd, SNOWFLAKE_IOC_RESYNC)));
	EXPECT_GT(one_id(fd), before);
	EXPECT_EQ(7, snowflake_machine_of(&layout, one_id(device_open(0))));
}

TEST_HARNESS_MAIN
