// SPDX-License-Identifier: GPL-2.0-only
/*
 * The mark of a host that is not managed: the tick at which its next load will begin.
 *
 * snowflake-guard stores each mark on disk before it sets it here, and callers who reach
 * it wait as they do for a full tick. Unlike the end of a grant, a mark does not stop ids
 * for good: if the guard has not moved it within PATIENCE, it is dropped.
 *
 * Callers read the mark in the RCU read-side section in which they take their ids.
 */

#include <linux/jiffies.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "clock.h"
#include "cursor.h"
#include "events.h"
#include "mark.h"

#define PATIENCE	(3 * HZ)
/* For a guard that was to follow the load, and has not come. */
#define FIRST_PATIENCE	(10 * HZ)

/* Protects the two below, and writes to snowflake_mark. */
static DEFINE_SPINLOCK(mark_lock);
static bool has_guard;
/* In jiffies, when to stop waiting for the guard; otherwise 0. */
static unsigned long drop_at;

atomic64_t snowflake_mark __read_mostly;

/* When this returns, nobody is still taking ids from @tick or later. */
void snowflake_mark_set(u64 tick)
{
	u64 old;

	spin_lock(&mark_lock);
	has_guard = true;
	drop_at = 0;
	/* Fully ordered, so whoever passes the new mark finds the cursor at its start. */
	old = atomic64_xchg(&snowflake_mark, tick);
	spin_unlock(&mark_lock);

	if (tick < old || tick == SNOWFLAKE_MARK_CLOSED) {
		snowflake_generation_bump();
		synchronize_rcu_expedited();
	}
}

/* An earlier load may have used every tick below @tick. Callers wait out the last of them. */
void snowflake_mark_start_at(u64 tick)
{
	if (tick)
		snowflake_clock_raise_earliest(snowflake_tick_start(tick - 1));
	snowflake_cursor_skip_to(tick);
}

static bool guard_is_awaited(u64 mark, u64 now)
{
	if (mark == SNOWFLAKE_MARK_CLOSED)
		return !has_guard;
	return mark != SNOWFLAKE_MARK_NONE && now >= snowflake_tick_start(mark);
}

/* Call about once a second. */
void snowflake_mark_expire(void)
{
	u64 now = snowflake_clock_read().time;

	spin_lock(&mark_lock);
	if (!guard_is_awaited(snowflake_mark_read(), now)) {
		drop_at = 0;
	} else if (!drop_at) {
		drop_at = jiffies + (has_guard ? PATIENCE : FIRST_PATIENCE) ?: 1;
	} else if (time_after_eq(jiffies, drop_at)) {
		has_guard = true;
		atomic64_set(&snowflake_mark, SNOWFLAKE_MARK_NONE);
		pr_warn("snowflake-guard has set no mark in time, so ids flow unguarded; see 'snowflake status'\n");
	}
	spin_unlock(&mark_lock);
}

void snowflake_mark_describe(struct snowflake_info *info)
{
	u64 mark;

	spin_lock(&mark_lock);
	mark = snowflake_mark_read();
	if (mark == SNOWFLAKE_MARK_CLOSED)
		info->flags |= SNOWFLAKE_INFO_GUARD_REFUSES;
	else if (mark != SNOWFLAKE_MARK_NONE)
		info->flags |= SNOWFLAKE_INFO_GUARDED;
	else if (has_guard)
		info->flags |= SNOWFLAKE_INFO_GUARD_FAILED;
	spin_unlock(&mark_lock);
}

void snowflake_mark_init(void)
{
	atomic64_set(&snowflake_mark, snowflake_params.wait_for_guard ? SNOWFLAKE_MARK_CLOSED :
									SNOWFLAKE_MARK_NONE);
}
