// SPDX-License-Identifier: GPL-2.0-only
/* The keeper's rules, one at a time. */

#include "../../userspace/snowflaked/window.h"
#include "../../userspace/util/message.h"
#include "kselftest_harness.h"
#include "world.h"

#define WINDOW_MS 60000
#define HOUR_MS 3600000

static struct host a, b, c;

/* The hook does this once, before the next such call. */
static struct {
	enum call call;
	enum fate fate;
	void (*action)(void);
} trap;

static enum fate spring(struct host *h, enum call call)
{
	if (call != trap.call)
		return FATE_ANSWERED;
	h->hook = NULL;
	if (trap.action)
		trap.action();
	return trap.fate;
}

static void set_trap(enum call call, enum fate fate, void (*action)(void))
{
	trap = (typeof(trap)){ call, fate, action };
	a.hook = spring;
}

static void set_up(bool shared, uint64_t first, uint64_t last)
{
	world_init(1);
	host_init(&a, shared, first, last, WINDOW_MS);
	host_init(&b, shared, first, last, WINDOW_MS);
	host_init(&c, shared, first, last, WINDOW_MS);
}

/* The first window, and the full one. */
static int start(struct host *h)
{
	return host_step(h) ?: host_step(h);
}

/* Sets up, and starts @a. Returns its mark. */
static uint64_t start_a(bool shared, uint64_t first, uint64_t last)
{
	set_up(shared, first, last);
	if (start(&a))
		die(EXIT_FAILURE, "%s", a.fault.text);
	return a.keeper.slot.record.mark_ms;
}

static int64_t left_ms(struct host *h)
{
	return host_info(h)->not_after_ms - id_clock_ms(host_info(h));
}

static void reboot_with_skew(struct host *h, int64_t skew_ms)
{
	h->skew_ms = skew_ms;
	host_boot(h);
}

TEST(short_window_then_a_full_one_at_once)
{
	set_up(false, 7, 7);
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(7, host_info(&a)->machine_id);
	EXPECT_EQ(WINDOW_FIRST_MS / 100, left_ms(&a) / 100);
	EXPECT_EQ(0, a.pause_ms);

	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(WINDOW_MS / 100, left_ms(&a) / 100);
	EXPECT_EQ(WINDOW_MS / 6, a.pause_ms);
	EXPECT_EQ(a.file.record.mark_ms, host_info(&a)->not_after_ms);
}

TEST(renewal_is_one_write)
{
	uint64_t writes;

	start_a(true, 0, 9);
	writes = world.all_writes;
	world.now_ms += a.pause_ms;
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(writes + 1, world.all_writes);
}

TEST(no_grant_before_its_mark_is_stored)
{
	uint64_t end;

	set_up(false, 7, 7);
	set_trap(CALL_SWAP, FATE_UNHEARD, NULL);
	EXPECT_EQ(-EIO, host_step(&a));
	EXPECT_EQ(0, host_info(&a)->not_after_ms);

	ASSERT_EQ(0, start(&a));
	end = host_info(&a)->not_after_ms;
	world.now_ms += 10000;
	set_trap(CALL_SWAP, FATE_REPLY_LOST, NULL);
	EXPECT_EQ(-EIO, host_step(&a));
	EXPECT_EQ(end, host_info(&a)->not_after_ms);
	EXPECT_EQ(0, host_step(&a));
	EXPECT_EQ(end + 10000, host_info(&a)->not_after_ms);
}

TEST(new_holder_starts_at_the_old_mark_even_after_a_lost_reply)
{
	for (int lost = 0; lost < 2; lost++) {
		uint64_t mark = start_a(false, 7, 7);

		reboot_with_skew(&a, -HOUR_MS);
		if (lost) {
			set_trap(CALL_SWAP, FATE_REPLY_LOST, NULL);
			ASSERT_EQ(-EIO, host_step(&a));
			host_restart_daemon(&a);
		}
		ASSERT_EQ(0, start(&a));
		EXPECT_EQ(mark, host_info(&a)->not_before_ms);
		EXPECT_TRUE(model_issuing(&a.model));
	}
}

TEST(another_machine_id_keeps_the_files_mark)
{
	uint64_t mark = start_a(false, 7, 7);

	a.keeper.first = a.keeper.last = 8;
	host_restart_daemon(&a);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(8, host_info(&a)->machine_id);
	EXPECT_EQ(mark, host_info(&a)->not_before_ms);
}

TEST(shorter_window_lowers_no_mark)
{
	start_a(false, 7, 7);
	a.keeper.window_ms = 1000;
	a.file = (struct cell){ .revision = 0 };
	host_restart_daemon(&a);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(host_info(&a)->not_after_ms, a.file.record.mark_ms);
}

TEST(unmanaged_module_is_refused)
{
	set_up(false, 7, 7);
	a.model.info.flags = 0;
	EXPECT_EQ(-EPERM, host_step(&a));
	EXPECT_EQ(-EPERM, host_release(&a));

	b.model.info.not_after_ms = SNOWFLAKE_FOREVER;
	EXPECT_EQ(-EPERM, host_step(&b));
	EXPECT_EQ(0, world.writes);
}

TEST(tick_longer_than_the_window)
{
	world_init(1);
	world.layout.tick_ms = SNOWFLAKE_TICK_MS_MAX;
	host_init(&a, false, 7, 7, 2000);
	ASSERT_EQ(0, host_step(&a));
	EXPECT_LT(host_info(&a)->not_before_ms, host_info(&a)->not_after_ms);

	for (int i = 0; i < 1000; i++) {
		ASSERT_EQ(0, host_step(&a));
		world.now_ms += a.pause_ms;
		ASSERT_GT(left_ms(&a), 0);
	}
}

TEST(full_windows_return_as_a_lead_is_worked_off)
{
	start_a(false, 7, 7);
	reboot_with_skew(&a, -HOUR_MS);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(WINDOW_FIRST_MS / 100, left_ms(&a) / 100);

	for (uint64_t end = world.now_ms + 9 * WINDOW_MS; world.now_ms < end;) {
		world.now_ms += a.pause_ms;
		ASSERT_GT(left_ms(&a), 0);
		ASSERT_EQ(0, host_step(&a));
	}
	EXPECT_GE(left_ms(&a), WINDOW_MS);
}

TEST(release_keeps_a_start_that_was_never_granted)
{
	uint64_t mark = start_a(false, 7, 7);

	reboot_with_skew(&a, -HOUR_MS);
	set_trap(CALL_SWAP, FATE_REPLY_LOST, NULL);
	ASSERT_EQ(-EIO, host_step(&a));
	ASSERT_EQ(1, host_release(&a));
	EXPECT_EQ(mark, a.file.record.mark_ms);
}

TEST(release_raises_no_mark)
{
	uint64_t mark = start_a(false, 7, 7);

	a.model.used_ms = mark + HOUR_MS;
	ASSERT_EQ(1, host_release(&a));
	EXPECT_EQ(mark, a.file.record.mark_ms);
}

static void b_takes_over(void)
{
	world.now_ms += 2 * WINDOW_MS;
	start(&b);
}

TEST(release_spares_a_record_taken_meanwhile)
{
	start_a(true, 7, 7);
	set_trap(CALL_SWAP, FATE_ANSWERED, b_takes_over);
	EXPECT_EQ(0, host_release(&a));
	EXPECT_EQ(host_info(&b)->not_after_ms, world.store.table[7].record.mark_ms);
}

/* From here on, @a is a clone that has slept while its parent @b went on. */
static void a_is_cloned(void)
{
	host_copy(&b, &a);
	host_notify_clone(&a);
	host_restart_daemon(&b);
	world.now_ms += 5000;
	start(&b);
}

TEST(clone_of_a_release_lowers_nothing)
{
	const enum call calls[] = { CALL_SCAN, CALL_REVOKE, CALL_SWAP };

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		start_a(true, 7, 7);
		set_trap(calls[i], FATE_ANSWERED, a_is_cloned);
		EXPECT_EQ(0, host_release(&a));
		EXPECT_EQ(host_info(&b)->not_after_ms, world.store.table[7].record.mark_ms);
	}
}

TEST(clone_never_writes_its_parents_record)
{
	for (int i = 0; i < 8; i++) {
		const enum call calls[] = { CALL_INFO, CALL_SCAN, CALL_SWAP, CALL_GRANT };
		bool restarted = i / 4;

		if (calls[i % 4] == CALL_SCAN && !restarted)
			continue;
		start_a(true, 0, 1);
		if (restarted)
			host_restart_daemon(&a);
		set_trap(calls[i % 4], FATE_ANSWERED, a_is_cloned);
		ASSERT_EQ(0, host_step(&a));

		EXPECT_EQ(!host_info(&b)->machine_id, host_info(&a)->machine_id);
		EXPECT_EQ(b.keeper.slot.revision,
			  world.store.table[host_info(&b)->machine_id].revision);
	}
}

static void a_is_cloned_and_wakes_first(void)
{
	host_copy(&b, &a);
	host_notify_clone(&a);
}

TEST(clone_leaves_an_idle_parent_alone)
{
	start_a(true, 0, 1);
	a_is_cloned_and_wakes_first();
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(b.keeper.slot.revision, world.store.table[host_info(&b)->machine_id].revision);
}

TEST(clone_cannot_use_a_write_made_for_its_parent)
{
	start_a(true, 0, 1);
	set_trap(CALL_SWAP, FATE_ANSWERED, a_is_cloned_and_wakes_first);
	ASSERT_EQ(0, host_step(&a));
	ASSERT_EQ(0, host_step(&b));
	EXPECT_NE(host_info(&a)->machine_id, host_info(&b)->machine_id);
	EXPECT_EQ(0, world_overlaps());
}

TEST(clone_with_a_file_waits_for_a_new_id)
{
	start_a(false, 7, 7);
	a_is_cloned();
	EXPECT_EQ(-EBUSY, host_step(&a));
	host_restart_daemon(&a);
	EXPECT_EQ(-EBUSY, host_step(&a));
	host_boot(&a);
	EXPECT_EQ(-EBUSY, host_step(&a));
	EXPECT_EQ(0, host_release(&a));
	EXPECT_EQ(-EBUSY, host_step(&a));
	EXPECT_EQ(0, host_info(&a)->not_after_ms);

	a.keeper.first = a.keeper.last = 8;
	host_restart_daemon(&a);
	EXPECT_EQ(0, start(&a));
	EXPECT_EQ(8, host_info(&a)->machine_id);
}

TEST(clone_without_a_daemon_is_recorded_by_the_next_run)
{
	for (int releasing = 0; releasing < 2; releasing++) {
		start_a(false, 7, 7);
		host_notify_clone(&a);
		host_restart_daemon(&a);
		EXPECT_EQ(releasing ? 0 : -EBUSY, releasing ? host_release(&a) : host_step(&a));
		host_boot(&a);
		EXPECT_EQ(-EBUSY, host_step(&a));
	}
}

TEST(clone_before_a_new_id_is_on_file)
{
	start_a(false, 7, 7);
	a.keeper.first = a.keeper.last = 8;
	host_restart_daemon(&a);
	set_trap(CALL_SCAN, FATE_ANSWERED, a_is_cloned);
	EXPECT_EQ(-EBUSY, host_step(&a));
	EXPECT_EQ(8, host_info(&b)->machine_id);
}

TEST(full_pool_frees_an_id_when_its_mark_has_passed)
{
	start_a(true, 4, 5);
	ASSERT_EQ(0, start(&b));
	EXPECT_EQ(-EBUSY, host_step(&c));

	world.now_ms += WINDOW_MS - 1000;
	ASSERT_EQ(0, host_step(&b));
	EXPECT_EQ(-EBUSY, host_step(&c));
	world.now_ms += 3000;
	ASSERT_EQ(0, start(&c));
	EXPECT_EQ(host_info(&a)->machine_id, host_info(&c)->machine_id);
	EXPECT_EQ(host_info(&a)->not_after_ms, c.keeper.slot.record.start_ms);

	EXPECT_EQ(-EBUSY, host_step(&a));
	ASSERT_EQ(1, host_release(&b));
	world.now_ms += 2000;
	EXPECT_EQ(0, host_step(&a));
	EXPECT_EQ(host_info(&b)->machine_id, host_info(&a)->machine_id);
	EXPECT_EQ(0, world_overlaps());
}

TEST(host_returns_to_its_id)
{
	uint64_t id;

	start_a(true, 0, 1023);
	id = host_info(&a)->machine_id;
	ASSERT_EQ(1, host_release(&a));
	world.now_ms += 20000;
	host_boot(&a);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(id, host_info(&a)->machine_id);

	memset(world.store.table, 0, sizeof(world.store.table));
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(id, host_info(&a)->machine_id);
}

TEST(fast_clock_robs_nobody)
{
	start_a(true, 7, 7);
	world.now_ms += 9000;
	reboot_with_skew(&b, WINDOW_MS - 1000);
	EXPECT_EQ(-EBUSY, host_step(&b));
}

TEST(wrong_clock_takes_no_id_but_keeps_its_own)
{
	set_up(true, 0, 9);
	reboot_with_skew(&a, WINDOW_MS + 2000);
	reboot_with_skew(&b, -WINDOW_MS - 2000);
	EXPECT_EQ(-ETIME, host_step(&a));
	EXPECT_EQ(-ETIME, host_step(&b));
	EXPECT_EQ(0, world.writes);

	ASSERT_EQ(0, start(&c));
	c.skew_ms = HOUR_MS;
	host_restart_daemon(&c);
	EXPECT_EQ(0, host_step(&c));
}

TEST(pinned_id_is_refused_while_it_is_renewed)
{
	start_a(true, 7, 7);
	for (int i = 0; i < 20; i++) {
		world.now_ms += a.pause_ms;
		ASSERT_EQ(0, host_step(&a));
		ASSERT_EQ(-EBUSY, host_step(&b));
	}
	EXPECT_NE(NULL, strstr(b.fault.text, a.name));

	ASSERT_EQ(-EBUSY, host_step(&b));
	world.now_ms += CLAIM_SILENCE_MS;
	ASSERT_EQ(0, host_step(&b));
	EXPECT_EQ(host_info(&a)->not_after_ms, host_info(&b)->not_before_ms);
}

TEST(outage_is_not_silence)
{
	set_up(true, 7, 7);
	ASSERT_EQ(0, start(&b));
	ASSERT_EQ(-EBUSY, host_step(&a));
	ASSERT_EQ(-EBUSY, host_step(&a));
	world.now_ms += CLAIM_SILENCE_MS;
	set_trap(CALL_SCAN, FATE_UNHEARD, NULL);
	ASSERT_EQ(-EIO, host_step(&a));
	EXPECT_EQ(-EBUSY, host_step(&a));
}

static void b_renews_much_later(void)
{
	world.now_ms += CLAIM_SILENCE_MS;
	host_step(&b);
}

TEST(slow_read_is_not_silence)
{
	set_up(true, 7, 7);
	ASSERT_EQ(0, start(&b));
	set_trap(CALL_SCAN, FATE_ANSWERED, b_renews_much_later);
	ASSERT_EQ(-EBUSY, host_step(&a));
	EXPECT_EQ(-EBUSY, host_step(&a));
}

TEST(retries_slow_down_within_limits)
{
	start_a(true, 7, 7);
	for (int i = 0; i < 100; i++) {
		set_trap(CALL_SWAP, FATE_UNHEARD, NULL);
		ASSERT_EQ(-EIO, host_step(&a));
		EXPECT_GE(a.pause_ms, i < 4 ? 50 : 500);
		EXPECT_LE(a.pause_ms, left_ms(&a) < 6000 || !i ? 1000 : WINDOW_MS / 6);
		world.now_ms += a.pause_ms;
	}
}

#define YEAR_MS (365 * 24LL * HOUR_MS)

static struct contents snapshot;

static void deliver_a(void)
{
	host_deliver(&a);
}

static const struct record *stored(struct host *h)
{
	return &world.store.table[host_info(h)->machine_id].record;
}

TEST(release_lowers_the_mark_to_the_last_id_even_after_a_lost_race)
{
	start_a(true, 7, 7);
	world.now_ms += 10000;
	set_trap(CALL_SWAP, FATE_DELAYED, NULL);
	ASSERT_EQ(-EIO, host_step(&a));

	set_trap(CALL_SWAP, FATE_ANSWERED, deliver_a);
	EXPECT_EQ(1, host_release(&a));
	EXPECT_FALSE(model_issuing(&a.model));
	EXPECT_EQ(world.now_ms + 7, stored(&a)->mark_ms);
}

TEST(reload_after_a_release_keeps_the_id_and_has_no_lead)
{
	for (uint64_t last = 7; last <= 1000; last += 993) {
		uint64_t id;

		start_a(true, 7, last);
		id = host_info(&a)->machine_id;
		ASSERT_EQ(1, host_release(&a));
		host_reload(&a);
		ASSERT_EQ(0, start(&a));
		EXPECT_EQ(id, host_info(&a)->machine_id);
		EXPECT_LE(lead_ms(host_info(&a)), 10);
	}
}

TEST(new_state_file_is_told_of)
{
	start_a(false, 7, 7);
	EXPECT_NE(NULL, strstr(world.news.text, "the record is new"));

	*world.news.text = '\0';
	host_boot(&a);
	ASSERT_EQ(0, start(&a));
	EXPECT_STREQ("", world.news.text);
}

TEST(not_before_ahead_is_no_obstacle_but_a_wrong_date_is)
{
	set_up(true, 0, 9);
	a.model.info.clock_ns += 10 * WINDOW_MS * NS_PER_MS;
	EXPECT_EQ(0, start(&a));
	b.model.info.clock_ns += YEAR_MS * NS_PER_MS;
	EXPECT_EQ(-ETIME, start(&b));
}

TEST(wrong_clock_before_the_first_id_leaves_no_mark)
{
	for (int i = 0; i < 4; i++) {
		bool shared = i & 1, lose_a_write = i & 2;
		const struct record *record =
			shared ? &world.store.table[7].record : &a.file.record;

		set_up(shared, 7, 7);
		a.model.idle = true;
		host_boot(&a);
		ASSERT_EQ(0, start(&a));
		a.skew_ms = 20 * YEAR_MS;
		ASSERT_EQ(0, host_step(&a));
		ASSERT_GT(record->mark_ms, world.now_ms + 20 * YEAR_MS);

		a.skew_ms = 0;
		if (lose_a_write) {
			set_trap(CALL_SWAP, FATE_UNHEARD, NULL);
			ASSERT_EQ(-EIO, host_step(&a));
			host_restart_daemon(&a);
		}
		ASSERT_EQ(0, host_step(&a));
		EXPECT_EQ(WINDOW_MS / 100, (record->mark_ms - world.now_ms) / 100);
		EXPECT_EQ(record->mark_ms, host_info(&a)->not_after_ms);
		EXPECT_EQ(0, world.reports);
	}
}

TEST(first_record_does_not_hold_a_wrong_clock_in_place)
{
	set_up(false, 7, 7);
	a.model.idle = true;
	reboot_with_skew(&a, 20 * YEAR_MS);
	ASSERT_EQ(0, start(&a));
	a.skew_ms = 0;
	ASSERT_EQ(0, host_step(&a));
	EXPECT_LT(a.file.record.mark_ms, world.now_ms + 2 * WINDOW_MS);
}

TEST(clock_going_back_keeps_an_earlier_holders_mark)
{
	uint64_t mark = start_a(false, 7, 7);

	a.model.idle = true;
	reboot_with_skew(&a, 20 * YEAR_MS);
	ASSERT_EQ(0, start(&a));
	a.skew_ms = -HOUR_MS;
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(mark, host_info(&a)->not_before_ms);
	EXPECT_EQ(mark + WINDOW_FIRST_MS + 10, a.file.record.mark_ms);
}

TEST(later_twin_loses_its_id_and_its_grant)
{
	for (int restarted = 0; restarted < 2; restarted++) {
		start_a(true, 7, 7);
		host_copy(&b, &a);
		world.now_ms += 10000;
		if (restarted)
			host_restart_daemon(&b);

		for (int i = 0; i < 10; i++) {
			ASSERT_EQ(0, host_step(&a));
			EXPECT_EQ(-EBUSY, host_step(&b));
			EXPECT_FALSE(model_issuing(&b.model));
			world.now_ms += 10000;
		}
		EXPECT_NE(NULL, strstr(world.news.text, "one is a copy of the other"));
	}
}

TEST(lost_reply_is_no_twin)
{
	for (enum fate fate = FATE_REPLY_LOST; fate <= FATE_RESENT; fate++) {
		uint64_t begin;

		start_a(true, 7, 7);
		begin = stored(&a)->start_ms;
		world.now_ms += 10000;
		set_trap(CALL_SWAP, fate, NULL);
		host_step(&a);
		host_restart_daemon(&a);
		EXPECT_EQ(0, host_step(&a));
		EXPECT_EQ(begin, stored(&a)->start_ms);
		EXPECT_STREQ("", world.news.text);
	}
}

/* Both would write the same first record, so one whose reply is lost cannot know it for its own. */
TEST(twins_without_a_record_share_no_window)
{
	set_up(true, 7, 7);
	host_copy(&b, &a);
	host_make_twins(&a, &b);
	set_trap(CALL_SWAP, FATE_UNHEARD, NULL);
	ASSERT_EQ(-EIO, host_step(&a));
	ASSERT_EQ(0, host_step(&b));
	host_step(&a);
	EXPECT_EQ(0, world_overlaps());
}

TEST(after_a_rollback_newcomers_start_beyond_lost_marks)
{
	uint64_t lost;

	start_a(true, 7, 7);
	snapshot = world.store;
	b.keeper.first = b.keeper.last = c.keeper.first = c.keeper.last = 8;
	ASSERT_EQ(0, start(&b));
	lost = stored(&b)->mark_ms;
	world.now_ms += 10000;
	ASSERT_EQ(0, host_step(&a));

	world.store = snapshot;
	world.now_ms += 10000;
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(1, world.reports);
	/* Nobody can have taken its id in ten seconds. */
	EXPECT_EQ(0, lead_ms(host_info(&a)));

	ASSERT_EQ(0, start(&c));
	EXPECT_GT(host_info(&c)->not_before_ms, lost);
	EXPECT_EQ(-EBUSY, host_step(&b));
	EXPECT_EQ(0, world_overlaps());
}

TEST(after_a_rollback_windows_are_full)
{
	start_a(true, 7, 7);
	world.store = (struct contents){ 0 };
	world.now_ms += CLAIM_SILENCE_MS;
	ASSERT_EQ(0, host_step(&a));
	ASSERT_GT(lead_ms(host_info(&a)), 2 * WINDOW_MS);

	for (int step = 0; lead_ms(host_info(&a)); step++) {
		ASSERT_GE(left_ms(&a), WINDOW_MS);
		world.now_ms += a.pause_ms;
		if (step == 5) {
			ASSERT_EQ(1, host_release(&a));
			host_reload(&a);
		}
		ASSERT_EQ(0, start(&a));
	}
}

/* Each time, @a notices, and @b is a newcomer whose full window is then lost. */
TEST(each_rollback_clears_the_windows_of_the_one_before)
{
	set_up(true, 7, 7);
	b.keeper.first = b.keeper.last = 8;
	ASSERT_EQ(0, start(&a));

	for (int i = 0; i < 5; i++) {
		world.store = (struct contents){ 0 };
		world.now_ms += 1000;
		ASSERT_EQ(0, host_step(&a));
		host_boot(&b);
		ASSERT_EQ(0, start(&b));
		EXPECT_GE(left_ms(&b), WINDOW_MS);
	}
	EXPECT_EQ(0, world_overlaps());
}

/* The restored record is just as @a left it, so its swap succeeds. */
TEST(holder_that_was_cut_off_does_not_extend_over_a_lost_successor)
{
	set_up(true, 7, 7);
	c.keeper.first = c.keeper.last = 8;
	ASSERT_EQ(0, start(&a));
	snapshot = world.store;
	b_takes_over();
	ASSERT_EQ(0, start(&c));

	world.store = snapshot;
	ASSERT_EQ(0, host_step(&c));
	ASSERT_EQ(0, host_step(&a));
	EXPECT_EQ(0, world_overlaps());
}

TEST(holder_stops_if_a_newcomer_was_first_at_an_emptied_store)
{
	start_a(true, 7, 7);
	world.store = (struct contents){ 0 };
	ASSERT_EQ(0, start(&b));
	EXPECT_EQ(-EBUSY, host_step(&a));
	EXPECT_FALSE(model_issuing(&a.model));
	EXPECT_EQ(1, world.reports);
}

/* After its reboot only the witness knows of its last write, and it has checked that once. */
TEST(host_that_waits_for_an_id_notices_a_rollback)
{
	for (uint64_t last = 7; last <= 8; last++) {
		set_up(true, 7, last);
		ASSERT_EQ(0, start(&c));
		ASSERT_EQ(1, host_release(&c));
		snapshot = world.store;
		world.now_ms += 2000;
		ASSERT_EQ(0, start(&a));
		ASSERT_EQ(last == 8 ? 0 : -EBUSY, start(&b));
		host_boot(&a);
		ASSERT_EQ(-EBUSY, host_step(&a));

		world.store = snapshot;
		ASSERT_EQ(0, start(&a));
		EXPECT_EQ(1, world.reports);
		EXPECT_EQ(0, world_overlaps());
	}
}

TEST(empty_store_at_new_addresses_is_a_rollback_unless_released)
{
	for (int released = 0; released < 2; released++) {
		start_a(true, 7, 7);
		ASSERT_EQ(released, released ? host_release(&a) : 0);
		world.store = (struct contents){ 0 };
		a.store.place++;
		a.store.witness = (struct witness){ .identity = 0 };
		host_restart_daemon(&a);
		EXPECT_EQ(0, start(&a));
		EXPECT_EQ(!released, world.reports);
	}
}

/* @first and @last begin ranges. */
static void reload_with_ranges(struct host *h, uint64_t count, uint64_t first, uint64_t last)
{
	h->machine_count = count;
	h->keeper.first = first;
	h->keeper.last = last;
	host_reload(h);
}

TEST(pool_hands_out_whole_ranges)
{
	set_up(true, 0, 0);
	reload_with_ranges(&a, 16, 32, 48);
	reload_with_ranges(&b, 16, 32, 48);
	reload_with_ranges(&c, 16, 32, 48);
	ASSERT_EQ(0, start(&a));
	ASSERT_EQ(0, start(&b));
	EXPECT_EQ(32 + 48, host_info(&a)->machine_id + host_info(&b)->machine_id);
	EXPECT_EQ(-EBUSY, host_step(&c));

	world.now_ms += 2 * WINDOW_MS;
	EXPECT_EQ(0, start(&c));
	EXPECT_EQ(0, world_overlaps());
}

TEST(prefix_keeps_its_count_even_without_the_layout_key)
{
	for (int deleted = 0; deleted < 2; deleted++) {
		start_a(true, 49, 49);
		if (deleted)
			world.store.layout = (struct cell){ .revision = 0 };
		reload_with_ranges(&b, 16, 48, 48);
		EXPECT_EQ(-EBADMSG, host_step(&b));
		EXPECT_EQ(0, world_overlaps());
	}
}

TEST(emptied_prefix_takes_another_count_beyond_the_lost_marks)
{
	start_a(true, 49, 49);
	world.now_ms += 10000;
	ASSERT_EQ(1, host_release(&a));
	world.store = (struct contents){ 0 };
	a.skew_ms = -5000;
	reload_with_ranges(&a, 2, 48, 50);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(1, world.reports);
	EXPECT_EQ(0, world_overlaps());
}

TEST(range_is_given_up_when_the_prefix_has_gone_to_another_count)
{
	for (int emptied = 0; emptied < 2; emptied++) {
		static struct contents before;

		set_up(true, 50, 50);
		reload_with_ranges(&a, 16, 48, 48);
		ASSERT_EQ(0, start(&a));
		before = world.store;
		world.store = (struct contents){ .identity = before.identity,
						 .revision = before.revision };
		ASSERT_EQ(0, start(&b));
		/* An older daemon takes the range's record for a damaged one, and passes it by. */
		if (!emptied)
			world.store.table[48] = before.table[48];

		EXPECT_EQ(-EBADMSG, host_step(&a));
		EXPECT_FALSE(model_issuing(&a.model));
	}
}

TEST(file_of_an_older_daemon_comes_to_name_the_whole_range)
{
	set_up(false, 0, 0);
	reload_with_ranges(&a, 16, 48, 48);
	ASSERT_EQ(0, start(&a));
	a.file.record.count_bits = 0;
	record_format(&a.file.record, &a.file.value);
	host_restart_daemon(&a);
	ASSERT_EQ(0, start(&a));
	EXPECT_EQ(4, a.file.record.count_bits);
}

TEST(another_count_keeps_the_files_mark)
{
	const uint64_t ranges[][2] = { { 0, 16 }, { 4, 4 }, { 7, 1 } };

	start_a(false, 7, 7);
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		a.skew_ms -= HOUR_MS;
		reload_with_ranges(&a, ranges[i][1], ranges[i][0], ranges[i][0]);
		ASSERT_EQ(0, start(&a));
		EXPECT_TRUE(model_issuing(&a.model));
	}
	EXPECT_EQ(0, world_overlaps());
}

TEST(clone_with_a_file_takes_none_of_its_parents_range)
{
	const uint64_t ranges[][2] = { { 52, 4 }, { 63, 1 }, { 0, 64 }, { 48, 1 } };

	set_up(false, 0, 0);
	reload_with_ranges(&a, 16, 48, 48);
	ASSERT_EQ(0, start(&a));
	a_is_cloned();
	EXPECT_EQ(-EBUSY, host_step(&a));
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		reload_with_ranges(&a, ranges[i][1], ranges[i][0], ranges[i][0]);
		EXPECT_EQ(-EBUSY, host_step(&a));
	}
	reload_with_ranges(&a, 16, 32, 32);
	EXPECT_EQ(0, start(&a));
}

TEST(any_host_name_stays_one_field)
{
	struct record back;
	struct value text;
	char name[65] = "";

	start_a(false, 7, 7);
	record_escape_host(a.file.record.host, "a b\nmark_ms 0\\\033");
	record_format(&a.file.record, &text);
	ASSERT_EQ(0, record_parse(&back, &text, &a.fault));
	EXPECT_STREQ("a\\x20b\\x0amark_ms\\x200\\x5c\\x1b", back.host);

	record_escape_host(a.file.record.host, memset(name, '\n', 64));
	record_format(&a.file.record, &text);
	ASSERT_EQ(0, record_parse(&back, &text, &a.fault));
	EXPECT_EQ(4 * 64, strlen(back.host));
}

TEST_HARNESS_MAIN
