// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls' arguments, good and bad. */

#include <kselftest_harness.h>

#include "device.h"

#define CALL(fd, name, arg) outcome(ioctl(fd, SNOWFLAKE_IOC_##name, arg))

TEST(info_describes_the_device)
{
	int fd = device_load("machine_id=3:17");
	struct snowflake_info info;
	uint64_t ids[100];

	ASSERT_EQ(100, draw_fetch(fd, ids, 100, 0));
	info = device_info(fd);
	EXPECT_EQ(SNOWFLAKE_INFO_MAGIC, info.magic);
	EXPECT_STREQ("twitter", info.layout.name);
	EXPECT_STREQ(SNOWFLAKE_VERSION, info.version);
	EXPECT_EQ(3 * 32 + 17, info.machine_id);
	EXPECT_EQ(SNOWFLAKE_STATE_HEALTHY, info.state);
	EXPECT_EQ(0, info.error);
	EXPECT_EQ(0, info.flags & (SNOWFLAKE_INFO_MANAGED | SNOWFLAKE_INFO_PINNED));
	EXPECT_EQ(SNOWFLAKE_FOREVER, info.not_after_ms);
	EXPECT_LE(info.not_before_ms, id_ms(ids[0]));
	EXPECT_EQ(100, info.ids);
	EXPECT_NE(0, info.incarnation);
	/* These guests have no generation-id device. */
	EXPECT_EQ(0, info.flags & SNOWFLAKE_INFO_DETECTS_CLONES);
}

TEST(structures_can_grow)
{
	int fd = device_load("machine_id=7");
	struct {
		struct snowflake_info info;
		uint64_t later;
	} newer;
	struct {
		struct snowflake_reserve req;
		uint64_t later;
	} reserve = { .req = { .size = sizeof(reserve), .count = 1 } };

	memset(&newer, 0xff, sizeof(newer));
	newer.info.size = 8;
	ASSERT_EQ(0, CALL(fd, INFO, &newer));
	EXPECT_EQ(SNOWFLAKE_INFO_MAGIC, newer.info.magic);
	EXPECT_EQ(UINT64_MAX, newer.info.layout.epoch_ms);

	newer.info.size = sizeof(newer);
	ASSERT_EQ(0, CALL(fd, INFO, &newer));
	EXPECT_EQ(sizeof(newer.info), newer.info.size);
	EXPECT_EQ(0, newer.later);

	EXPECT_EQ(0, CALL(fd, RESERVE, &reserve));
	reserve.later = 1;
	EXPECT_EQ(-E2BIG, CALL(fd, RESERVE, &reserve));
}

TEST(reserve_gives_one_run_of_one_tick)
{
	int fd = device_load_slow(60000, "machine_id=7 layout=sonyflake");
	struct snowflake_reserve req = { .size = sizeof(req), .count = 200 };
	uint64_t first;

	ASSERT_EQ(0, CALL(fd, RESERVE, &req));
	EXPECT_EQ(200, req.count);
	EXPECT_EQ(65536, req.stride);
	first = req.first;

	req.count = SNOWFLAKE_BATCH_MAX;
	ASSERT_EQ(0, CALL(fd, RESERVE, &req));
	EXPECT_EQ(56, req.count);
	EXPECT_EQ(first + 200 * 65536, req.first);

	req.flags = SNOWFLAKE_DRAW_NOWAIT;
	EXPECT_EQ(-EAGAIN, CALL(fd, RESERVE, &req));
}

/* How many ticks of 50 ms old a run is that may catch up. */
static int64_t ticks_behind(int fd)
{
	struct snowflake_reserve req = { .size = sizeof(req),
					 .flags = SNOWFLAKE_DRAW_CATCH_UP,
					 .count = 4096 };
	int64_t before = tick_ms_from_now(fd, 0);

	MUST(!ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req));
	return (before - id_ms(req.first)) / 50;
}

TEST(a_late_batch_catches_up_by_8_ticks_at_most)
{
	int fd = device_load("machine_id=7 tick_ms=50");
	int64_t behind;

	one_id(fd);
	usleep(600000);
	behind = ticks_behind(fd);
	EXPECT_LE(behind, 8);
	EXPECT_GE(behind, 4);
}

TEST(no_batch_catches_up_across_a_load_a_jump_or_a_grant)
{
	int fd = device_load("machine_id=7 tick_ms=50");
	struct snowflake_reserve req = { .size = sizeof(req),
					 .flags = SNOWFLAKE_DRAW_CATCH_UP,
					 .count = 1 };

	for (int event = 0; event < 3; event++) {
		int64_t began;

		usleep(300000);
		began = tick_ms_from_now(fd, event == 1 ? 20 : 0);
		if (event == 1)
			wall_step(SECOND + 5 * MS);
		if (event == 2)
			ASSERT_EQ(0, grant(fd, 8, 0, SNOWFLAKE_FOREVER));
		ASSERT_EQ(0, CALL(fd, RESERVE, &req));
		EXPECT_GE(id_ms(req.first), began);
	}
}

TEST(no_batch_catches_up_into_the_tick_of_the_last_grant_or_past_its_end)
{
	struct snowflake_reserve req = { .size = sizeof(req), .flags = SNOWFLAKE_DRAW_CATCH_UP };
	int fd = device_load_slow(500, "machine_id=9");
	uint64_t last = one_id(fd);
	int64_t began;

	ASSERT_EQ(0, grant(fd, 3, 0, tick_ms_from_now(fd, 4)));
	usleep(600000);
	req.count = 1;
	ASSERT_EQ(0, CALL(fd, RESERVE, &req));
	EXPECT_GT(req.first, last);

	/* Another host may have had the id since the window ended. */
	usleep(2100000);
	began = tick_ms_from_now(fd, 0);
	ASSERT_EQ(0, grant(fd, 3, 0, SNOWFLAKE_FOREVER));
	ASSERT_EQ(0, CALL(fd, RESERVE, &req));
	EXPECT_GE(id_ms(req.first), began);
}

/* The child is stopped for four ticks in the middle of its batch. */
TEST(a_batch_that_wakes_late_loses_no_tick)
{
	int fd = device_load("machine_id=7 tick_ms=200 sequence_bits=2");
	pid_t child = spawn();
	uint64_t ids[4 * 8];

	if (!child) {
		MUST(!snowflake_fill(snowflake_open(NULL, 0), ids, ARRAY_SIZE(ids)));
		_exit(id_ms(ids[ARRAY_SIZE(ids) - 1]) - id_ms(ids[0]) != 7 * 200);
	}
	ASSERT_TRUE(EVENTUALLY(20, device_info(fd).ids));
	kill(child, SIGSTOP);
	usleep(4 * 200000);
	kill(child, SIGCONT);
	EXPECT_TRUE(reap(child));
}

TEST(bad_requests_draw_nothing)
{
	static const struct {
		uint32_t size, flags, count, padding;
		int error;
	} cases[] = {
		{ 0, 0, 1, 0, EINVAL },	  { 20, 0, 1, 0, EINVAL },
		{ 4097, 0, 1, 0, E2BIG }, { UINT32_MAX, 0, 1, 0, E2BIG },
		{ 40, 8, 1, 0, EINVAL },  { 40, 1U << 31, 1, 0, EINVAL },
		{ 40, 0, 0, 0, EINVAL },  { 40, 0, SNOWFLAKE_BATCH_MAX + 1, 0, EINVAL },
		{ 40, 0, 1, 1, EINVAL },
	};
	int fd = device_load("machine_id=7");
	uint64_t id;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		/* The two structures begin alike. */
		struct snowflake_reserve req = { cases[i].size,
						 cases[i].flags,
						 cases[i].count,
						 cases[i].padding,
						 (uintptr_t)&id,
						 0,
						 0 };

		EXPECT_EQ(-cases[i].error, CALL(fd, FETCH, &req));
		EXPECT_EQ(-cases[i].error, CALL(fd, RESERVE, &req));
	}
	EXPECT_EQ(-EFAULT, CALL(fd, INFO, NULL));
	EXPECT_EQ(-EFAULT, CALL(fd, FETCH, NULL));
	EXPECT_EQ(-EFAULT, CALL(fd, RESERVE, -1L));
	EXPECT_EQ(-ENOTTY, outcome(ioctl(fd, _IO(SNOWFLAKE_IOC_TYPE, 99), &id)));
	EXPECT_EQ(0, device_info(fd).ids);
}

static uint64_t pick(const uint64_t *values, size_t count)
{
	uint64_t noise = (uint64_t)random() << 33 ^ random();

	return random() % 8 ? values[random() % count] : noise;
}

#define PICK(...) \
	pick((const uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

/* The guest's init fails the run if the kernel has complained. */
TEST(random_arguments)
{
	static uint64_t ids[SNOWFLAKE_BATCH_MAX], arg[4096 / 8];
	int fd = device_load("machine_id=7"), accepted[8] = { 0 };
	uint64_t self = device_info(fd).incarnation, last = one_id(fd);

	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_NONBLOCK));
	srandom(1);
	for (int i = 0; i < 10000; i++) {
		uint64_t now = wall_ns() / MS;
		uint32_t head[4] = { PICK(24, 40, 40, 192, 0, 4096), PICK(0, 0, 0, 1, 2, 7),
				     PICK(1, 5, 5000, 1 << 20), PICK(0) };
		int nr = random() % 8;
		long err;

		memcpy(arg, head, sizeof(head));
		arg[2] = PICK((uintptr_t)ids, (uintptr_t)ids + 1, 0, 7, UINT64_MAX - 7);
		arg[3] = PICK(0, 0, now, now + 1000, INT64_MAX, UINT64_MAX);
		arg[4] = PICK(0, now + 5000, INT64_MAX, UINT64_MAX - 1, UINT64_MAX);
		if (nr == 4 || nr == 5)
			arg[1] = PICK(self);

		err = outcome(ioctl(fd, _IO(SNOWFLAKE_IOC_TYPE, nr),
				    random() % 16 ? (uintptr_t)arg : (uintptr_t)PICK(0, 1, -4096)));
		accepted[nr] += err >= 0;
		memset(arg, 0, sizeof(struct snowflake_info));
	}

	/* The run got past the first checks of every ioctl, and ids still rise. */
	for (int nr = 0; nr < 7; nr++)
		EXPECT_GT(accepted[nr], 0);
	ASSERT_EQ(0, grant(fd, 7, 0, SNOWFLAKE_FOREVER));
	EXPECT_GT(one_id(device_open(0)), last);
}

TEST_HARNESS_MAIN
