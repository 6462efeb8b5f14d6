// SPDX-License-Identifier: GPL-2.0-only
/* How the queue shares out ticks of 256 ids. */

#include "host.h"

#define ALL 256

/* Fills tick 1, and returns @count files that have each been turned away from @want ids. */
static struct snowflake_client **queue_up(struct kunit *test, int count, u64 want)
{
	struct snowflake_client **files = kunit_kcalloc(test, count, sizeof(*files), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, files);
	host_load(8);
	KUNIT_ASSERT_EQ(test, host_draw(host_open(test), ALL), ALL);
	for (int i = 0; i < count; i++) {
		files[i] = host_open(test);
		KUNIT_ASSERT_EQ(test, host_draw(files[i], want), -EAGAIN);
	}
	return files;
}

static void begin_tick(u64 tick)
{
	host_set_tick(tick);
	snowflake_queue_review();
}

static bool is_readable(struct snowflake_client *file)
{
	return snowflake_wait_poll(file, EPOLLIN) & EPOLLIN;
}

static void shares_are_even_and_kept_from_newcomers(struct kunit *test)
{
	struct snowflake_client **files = queue_up(test, 4, ALL);

	/* No timer has fired, so the newcomer serves the queue itself. */
	host_set_tick(2);
	KUNIT_EXPECT_EQ(test, host_draw(host_open(test), ALL), -EAGAIN);
	for (int i = 3; i >= 0; i--)
		KUNIT_EXPECT_EQ(test, host_draw(files[i], ALL), ALL / 4);
}

static void a_crowd_is_served_in_order_and_64_at_a_time(struct kunit *test)
{
	struct snowflake_client **files = queue_up(test, 128, ALL);

	for (int turn = 0; turn < 2; turn++) {
		begin_tick(2 + turn);
		for (int i = 0; i < 128; i++)
			KUNIT_ASSERT_EQ(test, host_draw(files[i], ALL),
					i / 64 == turn ? ALL / 64 : -EAGAIN);
	}
}

static void a_late_poller_still_gets_one_id(struct kunit *test)
{
	struct snowflake_client *late = *queue_up(test, 1, ALL), *greedy = host_open(test);

	begin_tick(2);
	begin_tick(3);
	KUNIT_EXPECT_EQ(test, host_draw(greedy, ALL), ALL - 1);
	KUNIT_EXPECT_FALSE(test, is_readable(greedy));
	KUNIT_EXPECT_TRUE(test, is_readable(late));
	KUNIT_EXPECT_EQ(test, host_draw(late, ALL), 1);
}

static void idle_pollers_hold_a_quarter_at_most_and_not_for_long(struct kunit *test)
{
	struct snowflake_client *greedy = host_open(test);

	queue_up(test, 200, 17);
	for (int tick = 2; tick <= 6; tick++)
		begin_tick(tick);
	KUNIT_EXPECT_EQ(test, host_draw(greedy, ALL), ALL * 3 / 4);
	begin_tick(10);
	KUNIT_EXPECT_EQ(test, host_draw(greedy, ALL), ALL);
}

static void closing_a_file_frees_its_place_and_its_share(struct kunit *test)
{
	struct snowflake_client **files = queue_up(test, 2, ALL);

	snowflake_client_exit(files[0]);
	begin_tick(2);
	snowflake_client_exit(files[1]);
	KUNIT_EXPECT_EQ(test, host_draw(host_open(test), ALL), ALL);
}

static void a_sleeper_is_handed_its_share(struct kunit *test)
{
	struct snowflake_client *poller = *queue_up(test, 1, ALL);
	struct snowflake_ids ids;

	host_set_tick(2);
	KUNIT_ASSERT_EQ(test, snowflake_draw(host_open(test), ALL, 0, &ids), 0);
	KUNIT_EXPECT_EQ(test, ids.permit.tick, 2);
	KUNIT_EXPECT_EQ(test, ids.run.count, ALL / 2);
	KUNIT_EXPECT_EQ(test, host_draw(poller, ALL), ALL / 2);
}

static int count_ready(struct snowflake_client **files, int count)
{
	int ready = 0;

	while (count--)
		ready += files[count]->poller.waiter.turn == SNOWFLAKE_TURN_READY;
	return ready;
}

static void a_crowd_is_served_in_batches_that_nobody_cuts_into(struct kunit *test)
{
	struct snowflake_client **files = queue_up(test, 200, 1), *newcomer = host_open(test);
	struct snowflake_permit permit;
	int first, second;
	u64 room;

	/* All under the lock, or the timer would serve the second batch. */
	snowflake_queue_lock();
	host_set_tick(2);
	snowflake_queue_serve(&permit, false);
	first = count_ready(files, 200);
	room = snowflake_queue_room(&newcomer->poller, permit.tick);
	snowflake_queue_serve(&permit, false);
	second = count_ready(files, 200);
	snowflake_queue_unlock();

	KUNIT_EXPECT_EQ(test, first, 128);
	KUNIT_EXPECT_EQ(test, room, 0);
	KUNIT_EXPECT_EQ(test, second, 200);
}

static void a_tenant_with_one_file_gets_half_beside_a_crowd(struct kunit *test)
{
	struct snowflake_client *alone = host_open_as(test, 1), **crowd = queue_up(test, 900, ALL);

	/* Some of the crowd come at once, and the others are late for good. */
	for (int tick = 2; tick < 8; tick++) {
		KUNIT_ASSERT_EQ(test, host_draw(alone, ALL), -EAGAIN);
		begin_tick(tick);
		for (int i = 0; i < 900; i += 9)
			host_draw(crowd[i], ALL);
		KUNIT_EXPECT_GE(test, host_draw(alone, ALL), ALL / 2);
	}
}

static void late_pollers_cannot_take_the_id_of_another_tenant(struct kunit *test)
{
	struct snowflake_client *alone = host_open_as(test, 1), **crowd = queue_up(test, 128, 17);
	struct snowflake_client *greedy = host_open(test);

	KUNIT_ASSERT_EQ(test, host_draw(alone, 17), -EAGAIN);
	for (int tick = 2; tick <= 5; tick++)
		begin_tick(tick);
	host_draw(greedy, ALL);
	for (int i = 0; i < 128; i++)
		host_draw(crowd[i], 17);
	KUNIT_EXPECT_EQ(test, host_draw(alone, 17), 1);
}

static void a_quiet_tick_does_not_begin_inside_a_share(struct kunit *test)
{
	/* The random start is 0 once in 64 times. */
	for (int i = 0; i < 4; i++) {
		struct snowflake_client *small = *queue_up(test, 1, 32), *large = host_open(test);

		KUNIT_ASSERT_EQ(test, host_draw(large, ALL), -EAGAIN);
		begin_tick(4);
		KUNIT_ASSERT_EQ(test, host_draw(small, 32), 32);
		KUNIT_ASSERT_EQ(test, host_draw(large, ALL), ALL - 32);
		host_unload(test);
	}
}

static int note_lock(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	*(int *)entry->private = host_queue_is_locked();
	return 0;
}

static void pollers_are_woken_outside_the_lock(struct kunit *test)
{
	struct snowflake_client *file = *queue_up(test, 1, ALL);
	int locked = -1;
	struct wait_queue_entry entry = { .private = &locked, .func = note_lock };

	add_wait_queue(&file->poller.wakeup, &entry);
	begin_tick(2);
	remove_wait_queue(&file->poller.wakeup, &entry);
	KUNIT_EXPECT_EQ(test, locked, 0);
}

static struct kunit_case queue_cases[] = {
	KUNIT_CASE(shares_are_even_and_kept_from_newcomers),
	KUNIT_CASE(a_crowd_is_served_in_order_and_64_at_a_time),
	KUNIT_CASE(a_late_poller_still_gets_one_id),
	KUNIT_CASE(idle_pollers_hold_a_quarter_at_most_and_not_for_long),
	KUNIT_CASE(closing_a_file_frees_its_place_and_its_share),
	KUNIT_CASE(a_sleeper_is_handed_its_share),
	KUNIT_CASE(a_crowd_is_served_in_batches_that_nobody_cuts_into),
	KUNIT_CASE(a_tenant_with_one_file_gets_half_beside_a_crowd),
	KUNIT_CASE(late_pollers_cannot_take_the_id_of_another_tenant),
	KUNIT_CASE(a_quiet_tick_does_not_begin_inside_a_share),
	KUNIT_CASE(pollers_are_woken_outside_the_lock),
	{}
};

static struct kunit_suite queue_suite = {
	.name = "snowflake_queue",
	.exit = host_unload,
	.test_cases = queue_cases,
};

kunit_test_suite(queue_suite);
