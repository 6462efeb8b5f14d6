// SPDX-License-Identifier: GPL-2.0-only
/* The id clock against a wall clock that misbehaves, under load. */

#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/timex.h>

#include "crowd.h"

#define HOUR (3600 * SECOND)
#define YEARS_20 (20 * 365 * 24 * HOUR)
#define STATE "/sys/class/misc/snowflake/state"

/* Does a new id carry the wall clock's time? */
static bool ids_follow_wall(int fd)
{
	int64_t before = wall_ns(), at = id_ms(one_id(fd)) * MS;

	return at > before - 3 * MS && at <= wall_ns() + 2 * MS;
}

static int under_load(const char *params, int tolerated)
{
	int fd = device_load("machine_id=7 %s", params);

	crowd_start(CROWD_WAYS, 0, tolerated);
	MUST(crowd_is_served());
	return fd;
}

TEST(back_by_5_ms_drains)
{
	int fd = under_load("", 0);

	for (int i = 0; i < 10; i++) {
		wall_step(-5 * MS);
		ASSERT_TRUE(EVENTUALLY(5, device_info(fd).offset_ns < MS));
	}
	EXPECT_TRUE(crowd_is_served());
	EXPECT_EQ(10, device_info(fd).clock_steps);
	EXPECT_EQ(0, logged("ahead"));
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(back_by_2_s_drains_at_an_eighth)
{
	int fd = under_load("", 0);
	struct snowflake_info from, to;

	wall_step(-2 * SECOND);
	from = device_info(fd);
	EXPECT_EQ(SNOWFLAKE_STATE_AHEAD, from.state);
	EXPECT_TRUE(crowd_is_served());
	sleep(2);
	to = device_info(fd);

	/* Seven parts pass on the id clock for each one shed. */
	EXPECT_GT((from.offset_ns - to.offset_ns) * 9, to.clock_ns - from.clock_ns);
	EXPECT_LT((from.offset_ns - to.offset_ns) * 5, to.clock_ns - from.clock_ns);
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(back_by_8_h_neither_stalls_nor_fails)
{
	int fd = under_load("", 0);
	uint64_t before = one_id(fd), ids[10000];

	wall_step(-8 * HOUR);
	ASSERT_EQ(10000, draw_fetch(fd, ids, 10000, 0));
	EXPECT_GT(ids[0], before);
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(file_holds(STATE, "ahead"));
	EXPECT_GT(device_info(fd).offset_ns, 7 * HOUR);
	EXPECT_EQ(1, logged("snowflake: ahead"));

	wall_step(8 * HOUR);
	EXPECT_TRUE(ids_follow_wall(fd));
	EXPECT_TRUE(file_holds(STATE, "healthy"));
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(max_lead_refuses_until_the_lead_has_drained)
{
	int fd = under_load("max_lead_s=1", ETIME);
	uint64_t id;

	wall_step(-1400 * MS);
	EXPECT_EQ(-ETIME, draw_fetch(fd, &id, 1, 0));
	EXPECT_EQ(ETIME, device_info(fd).error);
	EXPECT_TRUE(crowd_is_refused());
	ASSERT_TRUE(EVENTUALLY(10, draw_fetch(fd, &id, 1, 0) == 1));
	EXPECT_LE(device_info(fd).offset_ns, SECOND + 2 * MS);
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(crowd_stop(NULL));
}

/* The lead drains before anyone has looked at the state. */
TEST(a_poller_hears_of_a_lead_and_of_its_end)
{
	int fd = device_load("machine_id=7 max_lead_s=1"), epoll = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	one_id(fd);
	wall_step(-1200 * MS);
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(EPOLLERR, event.events);
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 20000));
	EXPECT_EQ(EPOLLIN, event.events);
}

/* The step stays within the tick, so only a timer that is set again ends these in time. */
TEST(a_forward_step_brings_the_timers_forward)
{
	int fd = device_load_slow(60000, "machine_id=7");
	volatile struct snowflake_page *map = mmap(NULL, 8, PROT_READ, MAP_SHARED, fd, 0);
	struct snowflake_reserve req = { .size = sizeof(req), .count = 2 };
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	int64_t start = uptime_ns();

	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req));
	drain_tick(fd);
	wall_step(tick_ms_from_now(fd, 1) * MS - wall_ns() - 2 * SECOND);
	ASSERT_EQ(1, poll(&ready, 1, 25000));
	EXPECT_LT(uptime_ns() - start, 25 * SECOND);

	wall_step(57 * SECOND);
	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req));
	EXPECT_TRUE(EVENTUALLY(20, map->generation != req.generation));
}

TEST(a_forward_step_ends_a_cached_run)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);
	uint64_t tick;

	warm_up(sf);
	wall_step(600 * SECOND);
	tick = tick_ms_from_now(fd, 0);
	EXPECT_EQ(tick, id_ms(next_id(sf)));
}

TEST(forward_by_10_min_is_followed_at_once)
{
	int fd = under_load("", 0);

	wall_step(600 * SECOND);
	EXPECT_TRUE(ids_follow_wall(fd));
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(forward_by_20_years_is_held_over)
{
	int64_t start = wall_ns();
	int fd = under_load("", 0);
	struct crowd_result result;

	if (sizeof(time_t) < 8)
		SKIP(return, "a 32-bit program cannot read that clock");

	wall_step(YEARS_20);
	EXPECT_TRUE(crowd_is_served());
	/* Nobody has asked for the state. */
	EXPECT_TRUE(EVENTUALLY(5, logged("snowflake: holdover")));
	EXPECT_EQ(SNOWFLAKE_STATE_HOLDOVER, device_info(fd).state);

	wall_step(-YEARS_20);
	EXPECT_EQ(SNOWFLAKE_STATE_HEALTHY, device_info(fd).state);
	EXPECT_TRUE(ids_follow_wall(fd));
	EXPECT_EQ(1, logged("snowflake: holdover"));
	EXPECT_EQ(2, logged("snowflake: healthy"));
	ASSERT_TRUE(crowd_stop(&result));
	EXPECT_LT(id_ms(result.runs[result.nr_runs - 1].last) * MS, start + HOUR);
}

TEST(resync_accepts_a_real_jump_but_never_goes_back)
{
	int fd = under_load("max_step_s=60", 0);

	wall_step(HOUR);
	EXPECT_FALSE(ids_follow_wall(fd));
	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESYNC));
	EXPECT_TRUE(ids_follow_wall(fd));

	wall_step(-HOUR);
	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESYNC));
	EXPECT_EQ(SNOWFLAKE_STATE_AHEAD, device_info(fd).state);
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST(a_clock_that_is_fast_at_load_does_no_harm)
{
	int fd;

	start_afresh();
	wall_step(2 * HOUR);
	fd = load_and_open("machine_id=7");
	wall_step(-2 * HOUR);
	EXPECT_TRUE(ids_follow_wall(fd));
	EXPECT_EQ(SNOWFLAKE_STATE_HEALTHY, device_info(fd).state);
}

/* Neither asking for the state, nor polling, nor a grant commits the clock. */
TEST(before_the_first_id_steps_of_any_size_are_followed)
{
	int fd = device_load("managed=1 max_step_s=60");
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	uint64_t start = tick_ms_from_now(fd, 0), mark;

	wall_step(1000 * HOUR);
	ASSERT_EQ(0, grant(fd, 7, start, tick_ms_from_now(fd, 60000)));
	ASSERT_EQ(1, poll(&ready, 1, 10000));
	EXPECT_LT(llabs(device_info(fd).offset_ns), SECOND);

	wall_step(-1000 * HOUR);
	EXPECT_TRUE(ids_follow_wall(fd));
	ASSERT_EQ(0, revoke_grant(fd, &mark));
	EXPECT_LT(mark, start + HOUR / MS);
}

TEST(before_the_first_id_not_before_still_holds)
{
	for (int by_grant = 0; by_grant <= 1; by_grant++) {
		long long from = (start_afresh(), wall_ns() + HOUR) / MS;
		int fd = by_grant ? device_load("managed=1") :
				    device_load("machine_id=7 not_before_ms=%lld", from);

		ASSERT_TRUE(!by_grant || !grant(fd, 7, from, SNOWFLAKE_FOREVER));
		wall_step(9 * HOUR);
		EXPECT_GT(device_info(fd).clock_ns, from * MS + 7 * HOUR);
		wall_step(-20 * HOUR);
		EXPECT_GE(id_ms(one_id(fd)), from);
		EXPECT_LT(id_ms(one_id(fd)), from + HOUR / MS);
		close(fd);
	}
}

TEST(a_managed_host_waits_for_a_clock_that_is_before_the_epoch)
{
	int64_t back = (start_afresh(), wall_ns() - 1000 * HOUR);
	uint64_t id;
	int fd;

	wall_step(-back);
	EXPECT_EQ(-EINVAL, module_load("machine_id=7"));
	fd = load_and_open("managed=1");
	ASSERT_EQ(0, grant(fd, 7, 0, SNOWFLAKE_FOREVER));
	EXPECT_EQ(-ENODATA, draw_fetch(fd, &id, 1, SNOWFLAKE_DRAW_NOWAIT));
	EXPECT_EQ(SNOWFLAKE_STATE_WAITING, device_info(fd).state);
	EXPECT_EQ(1, logged("the wall clock is before the epoch"));

	wall_step(back);
	EXPECT_TRUE(ids_follow_wall(fd));
}

static void adjust(struct timex change)
{
	MUST(adjtimex(&change) >= 0);
}

/* chrony slews by up to 83,333 ppm, and the kernel allows 100,000. */
TEST(the_fastest_slews_are_followed)
{
	int fd = device_load("machine_id=7"), wrong = 0;

	for (int tick = 9000; tick <= 11000; tick += 2000) {
		adjust((struct timex){ .modes = ADJ_TICK, .tick = tick });
		for (int i = 0; i < 300; i++) {
			/* Busy, and then idle. */
			usleep(i < 297 ? 2000 : 95000);
			wrong += !ids_follow_wall(fd);
		}
	}
	adjust((struct timex){ .modes = ADJ_TICK, .tick = 10000 });
	EXPECT_EQ(0, wrong);
}

/* Unsteered, 5 s at 500 ppm would be 2.5 ms. */
TEST(frequency_changes_are_followed)
{
	for (int ppm = -500; ppm <= 500; ppm += 1000) {
		int fd = under_load("", 0);

		adjust((struct timex){ .modes = ADJ_FREQUENCY, .freq = ppm * 65536L });
		for (int i = 0; i < 10; i++) {
			usleep(500000);
			EXPECT_LE(llabs(device_info(fd).offset_ns), 2 * MS);
		}
		EXPECT_TRUE(ids_follow_wall(fd));
		adjust((struct timex){ .modes = ADJ_FREQUENCY, .freq = 0 });
		EXPECT_TRUE(crowd_stop(NULL));
		close(fd);
	}
}

TEST(not_before_is_rounded_up_and_starts_the_clock)
{
	long long from = (wall_ns() + HOUR) / SECOND * 1000 + 1;
	int fd = device_load("machine_id=7 layout=sonyflake not_before_ms=%lld", from);
	char advice[64];
	uint64_t id;

	EXPECT_EQ(from + 9, device_info(fd).not_before_ms);
	EXPECT_EQ(SNOWFLAKE_STATE_AHEAD, device_info(fd).state);
	id = one_id(fd);
	EXPECT_GE(id_ms(id), from + 9);

	close(fd);
	ASSERT_EQ(0, module_unload());
	snprintf(advice, sizeof(advice), "not_before_ms=%lld,", (long long)id_ms(id) + 10);
	EXPECT_EQ(1, logged(advice));
}

FIXTURE(reload)
{
	uint64_t last;
};

FIXTURE_SETUP(reload)
{
	close(device_load("machine_id=7"));
}

FIXTURE_TEARDOWN(reload)
{
}

/* Uses up what is left of the tick, so that any reuse of it would repeat an id. */
static bool reload_rises(const char *params, uint64_t *last, int64_t step)
{
	uint64_t ids[16];
	bool above;
	int fd;

	MUST(!module_unload() && !module_load(params));
	fd = device_open(0);
	MUST(draw_fetch(fd, ids, 16, 0) == 16);
	above = ids[0] > *last;
	*last = ids[15];
	wall_step(step);
	close(fd);
	return above;
}

TEST_F_TIMEOUT(reload, two_hundred_times, 300)
{
	for (int i = 0; i < 200; i++)
		ASSERT_TRUE(reload_rises("machine_id=7 sequence_bits=4", &self->last, 0));
}

/* Emulated, a reload outlasts a short tick whatever the module does. */
TEST_F(reload, within_one_long_tick)
{
	for (int i = 0; i < 3; i++)
		ASSERT_TRUE(
			reload_rises("machine_id=7 sequence_bits=4 tick_ms=700", &self->last, 0));
}

TEST_F(reload, while_ahead)
{
	ASSERT_TRUE(reload_rises("machine_id=7", &self->last, -1500 * MS));
	ASSERT_TRUE(reload_rises("machine_id=7", &self->last, 0));
}

/* The clock is stepped before the new load's first id, and into ticks that the old one used. */
TEST_F(reload, and_a_small_step_back)
{
	int fd = device_open(0);
	uint64_t last = one_id(fd);

	close(fd);
	ASSERT_EQ(0, module_unload());
	fd = load_and_open("machine_id=7");
	wall_step(-900 * MS);
	EXPECT_GT(one_id(fd), last);
}

TEST_F(reload, twice_with_no_id_and_a_step_between)
{
	ASSERT_TRUE(reload_rises("machine_id=7", &self->last, 0));
	ASSERT_EQ(0, module_unload() ?: module_load("machine_id=7"));
	wall_step(-900 * MS);
	EXPECT_TRUE(reload_rises("machine_id=7", &self->last, 0));
}

TEST(a_time_namespace_changes_nothing)
{
	int fd = under_load("", 0);
	uint64_t before = one_id(fd);
	pid_t child;

	if (access("/proc/self/timens_offsets", F_OK))
		SKIP(return, "this kernel has no time namespaces");
	ASSERT_EQ(0, unshare(CLONE_NEWTIME));
	ASSERT_TRUE(
		file_write("/proc/self/timens_offsets", "monotonic 864000 0\nboottime 864000 0\n"));
	child = spawn();
	if (!child) {
		MUST(uptime_ns() > 864000 * SECOND);
		/* Steer from in here too. */
		wall_step(SECOND);
		_exit(one_id(fd) <= before || !ids_follow_wall(fd));
	}
	EXPECT_TRUE(reap(child));
	EXPECT_TRUE(ids_follow_wall(fd));
	EXPECT_TRUE(crowd_stop(NULL));
}

TEST_HARNESS_MAIN
