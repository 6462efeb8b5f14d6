// SPDX-License-Identifier: GPL-2.0-only
/* A host with several machine ids, whether its machine field lies above the sequence or below. */

#include <kselftest_harness.h>
#include <sched.h>
#include <snowflake.h>
#include <sys/mount.h>

#include "crowd.h"

#define RANGE "machine_id=48 machine_count=16"
#define ALL (16 << 8)

FIXTURE(range)
{
	int fd;
	uint64_t ids[ALL];
};

FIXTURE_VARIANT(range)
{
	const char *params;
};

FIXTURE_VARIANT_ADD(range, machine_high){ RANGE " sequence_bits=8" };

FIXTURE_VARIANT_ADD(range, machine_low){ RANGE " layout=sonyflake" };

FIXTURE_SETUP(range)
{
	self->fd = device_load_slow(60000, variant->params);
}

FIXTURE_TEARDOWN(range)
{
}

/* Do they rise, in one tick, under the machine ids from @first on? */
static bool are_of_range(const uint64_t *ids, int count, uint64_t first)
{
	for (int i = 0; i < count; i++) {
		if (snowflake_machine_of(&layout, ids[i]) - first >= 16)
			return false;
	}
	return rising(ids, count) && id_ms(ids[0]) == id_ms(ids[count - 1]);
}

TEST_F(range, a_tick_holds_every_sequence_of_every_machine_id)
{
	ASSERT_EQ(ALL, draw_fetch(self->fd, self->ids, ALL, SNOWFLAKE_DRAW_NOWAIT));
	EXPECT_TRUE(are_of_range(self->ids, ALL, 48));
	EXPECT_EQ(-EAGAIN, draw_fetch(self->fd, self->ids, 1, SNOWFLAKE_DRAW_NOWAIT));
}

TEST_F(range, a_fill_stays_inside_it_and_loses_nothing)
{
	struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_NONBLOCK);

	/* So that the runs begin between two round numbers. */
	ASSERT_EQ(ALL / 2 + 5, draw_fetch(self->fd, self->ids, ALL / 2 + 5, 0));
	ASSERT_EQ(0, snowflake_fill(sf, self->ids + ALL / 2 + 5, ALL / 2 - 5));
	EXPECT_TRUE(are_of_range(self->ids, ALL, 48));
	EXPECT_EQ(-EAGAIN, snowflake_fill(sf, self->ids, ALL));
	EXPECT_EQ(-EMSGSIZE, snowflake_fill(sf, self->ids, ALL + 1));
}

TEST_F(range, a_fill_has_the_stated_epoch)
{
	struct snowflake *later = snowflake_open(NULL, 0), *future = snowflake_open(NULL, 0);
	struct snowflake_layout stated = layout;

	stated.epoch_ms += layout.tick_ms;
	ASSERT_EQ(0, snowflake_use_layout(later, &stated));
	ASSERT_EQ(0, snowflake_fill(later, self->ids, 100));
	for (int i = 0; i < 100; i++)
		self->ids[i] += 1ULL << snowflake_time_shift(&layout);
	ASSERT_EQ(1, draw_fetch(self->fd, self->ids + 100, 1, 0));
	EXPECT_TRUE(are_of_range(self->ids, 101, 48));

	stated.epoch_ms = tick_ms_from_now(self->fd, 2);
	ASSERT_EQ(0, snowflake_use_layout(future, &stated));
	EXPECT_EQ(-EDOM, snowflake_fill(future, self->ids, 100));
}

/* As the packages for Go and Java do. */
TEST_F(range, a_caller_may_work_out_the_stride_from_the_layout)
{
	int count = 0;

	while (count < 100) {
		struct snowflake_reserve run = { .size = sizeof(run), .count = 10 };

		ASSERT_EQ(0, ioctl(self->fd, SNOWFLAKE_IOC_RESERVE, &run));
		for (uint64_t i = 0; i < run.count; i++)
			self->ids[count++] = run.first + (i << snowflake_sequence_shift(&layout));
	}
	EXPECT_TRUE(are_of_range(self->ids, count, 48));
}

TEST_F(range, a_grant_is_for_a_whole_range)
{
	struct snowflake_grant single = { .size = offsetof(struct snowflake_grant, machine_count),
					  .incarnation = device_info(self->fd).incarnation,
					  .machine_id = 64,
					  .not_after_ms = SNOWFLAKE_FOREVER };

	EXPECT_EQ(-EADDRNOTAVAIL, outcome(ioctl(self->fd, SNOWFLAKE_IOC_GRANT, &single)));
	EXPECT_EQ(-EADDRNOTAVAIL, grant(self->fd, 65, 0, SNOWFLAKE_FOREVER));
	ASSERT_EQ(0, grant(self->fd, 64, 0, SNOWFLAKE_FOREVER));
	ASSERT_EQ(ALL, draw_fetch(self->fd, self->ids, ALL, 0));
	EXPECT_TRUE(are_of_range(self->ids, ALL, 64));

	close(self->fd);
	self->fd = device_load("machine_id=7");
	single.incarnation = device_info(self->fd).incarnation;
	EXPECT_EQ(0, outcome(ioctl(self->fd, SNOWFLAKE_IOC_GRANT, &single)));
}

TEST_F_TIMEOUT(range, a_crowd_repeats_nothing, 120)
{
	struct crowd_result result;

	close(self->fd);
	close(device_load("%s", variant->params));
	crowd_start(CROWD_WAYS, CROWD_FLAT_OUT, 0);
	ASSERT_TRUE(EVENTUALLY(60, crowd_ids() > 100000));
	ASSERT_TRUE(crowd_is_served());
	ASSERT_TRUE(crowd_stop(&result));
	for (size_t i = 0; i < result.nr_runs; i++) {
		ASSERT_EQ(48 / 16, snowflake_machine_of(&layout, result.runs[i].first) / 16);
		ASSERT_EQ(48 / 16, snowflake_machine_of(&layout, result.runs[i].last) / 16);
	}
}

/* Of an id that the library has not seen, from a new load. */
static int shard_after_load(const char *params)
{
	int fd = device_load("%s", params);
	char line[SNOWFLAKE_LINE_MAX + 1] = "";
	ssize_t length = read(fd, line, SNOWFLAKE_LINE_MAX);
	uint64_t id = strtoull(line, NULL, 10);

	close(fd);
	return length > 0 ? snowflake_set_shard(snowflake_preset(0), 5, &id) : -EIO;
}

TEST(a_shard_is_refused_for_as_long_as_the_host_has_a_range)
{
	uint64_t id = 0;

	EXPECT_EQ(0, shard_after_load("machine_id=48"));
	EXPECT_EQ(-ENOTUNIQ, shard_after_load(RANGE));
	EXPECT_EQ(0, shard_after_load("machine_id=48"));
	EXPECT_EQ(-ENOTUNIQ, shard_after_load(RANGE));

	/* Without sysfs, and then without the node too. */
	ASSERT_EQ(0, unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	ASSERT_EQ(0, mount("none", "/sys", "tmpfs", 0, NULL));
	EXPECT_EQ(-ENOTUNIQ, snowflake_set_shard(snowflake_preset(0), 5, &id));
	snowflake_close(snowflake_open(NULL, 0));
	ASSERT_EQ(0, mount("none", "/dev", "tmpfs", 0, NULL));
	EXPECT_EQ(-ENOTUNIQ, snowflake_set_shard(snowflake_preset(0), 5, &id));
}

TEST_HARNESS_MAIN
