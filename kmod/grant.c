// SPDX-License-Identifier: GPL-2.0-only
/*
 * The grant: the host's machine ids, and the window of ticks in which they may be used.
 *
 * A caller checks the grant and takes its ids inside one RCU read-side section.
 * Whoever withdraws a grant waits for a grace period, after which the cursor is
 * above every id of that grant and stands still. REVOKE reports that point, and
 * the next grant begins there, so two grants never share a tick and ids keep
 * rising when the machine id changes.
 *
 * selftests/model/ has a model of this.
 */

#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "clock.h"
#include "cursor.h"
#include "events.h"
#include "grant.h"
#include "incarnation.h"
#include "mark.h"
#include "params.h"

#define NEVER		U64_MAX
#define CATCH_UP_TICKS	8

/* Serialises changes to the grant, which wait for a grace period. Only root takes it. */
static DEFINE_MUTEX(grant_mutex);
/* Keeps the grant whole for those who describe it. */
static DEFINE_SPINLOCK(grant_lock);

/*
 * Written with both locks held. Callers that draw ids take neither, so all but
 * @end, which is 0 if there is no grant, change only while @replacing keeps them out.
 */
static struct {
	atomic64_t end;
	u64 first;
	u64 machine_id;
	u64 incarnation;
} grant __read_mostly;
static bool replacing __read_mostly;

static __always_inline int check_window(struct snowflake_permit *permit)
{
	struct snowflake_reading now = snowflake_clock_read();

	/* A time before the epoch wraps around to a tick past the end. */
	permit->tick = snowflake_tick_at(now.time);
	if (unlikely(permit->tick >= snowflake_params.end_tick))
		return now.time < snowflake_params.epoch_ns ? -ENODATA : -EOVERFLOW;
	if (unlikely(permit->tick >= (u64)atomic64_read(&grant.end) ||
		     grant.incarnation != snowflake_incarnation_read()))
		return -ENODATA;
	if (unlikely(permit->tick >= snowflake_mark_read()))
		return snowflake_mark_read() == SNOWFLAKE_MARK_CLOSED ? -ENODATA : -EAGAIN;
	if (unlikely(now.lead > snowflake_params.max_lead_ns))
		return -ETIME;
	if (unlikely(permit->tick < grant.first))
		return -EAGAIN;

	permit->machine_id = grant.machine_id;
	return 0;
}

/* The clock can still go back, so an id may carry only a time that is read after the commit. */
static noinline int check_before_first_id(struct snowflake_permit *permit, bool to_draw)
{
	int err = check_window(permit);

	if (err)
		return err;
	if (!to_draw)
		return permit->tick < snowflake_clock_first_tick() ? -EAGAIN : 0;
	return snowflake_clock_commit() ? check_window(permit) : -EAGAIN;
}

/**
 * snowflake_grant_check() - may ids be taken now?
 * @permit: filled on success; its tick is also set for -EAGAIN
 * @to_draw: false for a caller that only asks, and will take nothing
 *
 * Return: 0, -EAGAIN if a later tick will do, or why ids are refused.
 */
int snowflake_grant_check(struct snowflake_permit *permit, bool to_draw)
{
	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "a permit needs rcu_read_lock()");

	permit->generation = snowflake_generation_read();
	/* Pairs with the release in install(). */
	if (unlikely(smp_load_acquire(&replacing))) {
		permit->tick = snowflake_tick_at(snowflake_clock_read().time);
		return -EAGAIN;
	}
	if (unlikely(!snowflake_clock_committed()))
		return check_before_first_id(permit, to_draw);
	return check_window(permit);
}

/*
 * Moves @permit, which is for drawing, back to the oldest recent tick with positions left.
 *
 * A grant without a start may be for a machine id that another host used until it arrived,
 * so install() restarts the clock's steady time.
 */
void snowflake_grant_catch_up(struct snowflake_permit *permit)
{
	u64 oldest = max3(snowflake_cursor_read() >> snowflake_params.position_bits, grant.first,
			  snowflake_tick_at(snowflake_clock_steady_since()));

	if (oldest < permit->tick)
		permit->tick -= min_t(u64, permit->tick - oldest, CATCH_UP_TICKS);
}

/* Follows a store that shuts new callers out. */
static void drain(void)
{
	lockdep_assert_held(&grant_mutex);

	snowflake_generation_bump();
	synchronize_rcu_expedited();
}

/* No caller may be past the check. */
static void open_window(u64 incarnation, u64 machine_id, u64 first, u64 end)
{
	snowflake_cursor_skip_to(first);

	spin_lock(&grant_lock);
	grant.first = snowflake_cursor_fresh_tick();
	grant.incarnation = incarnation;
	grant.machine_id = machine_id;
	atomic64_set(&grant.end, end);
	spin_unlock(&grant_lock);
}

static void set_end(u64 end)
{
	spin_lock(&grant_lock);
	atomic64_set(&grant.end, end);
	spin_unlock(&grant_lock);
}

static bool is_pinned(void)
{
	return snowflake_params.managed && snowflake_params.machine_id != SNOWFLAKE_NO_MACHINE;
}

static bool is_boundary(u64 ms, u64 *tick)
{
	const struct snowflake_layout *l = &snowflake_params.layout;
	u32 rest;

	*tick = div_u64_rem(ms - l->epoch_ms, l->tick_ms, &rest);
	return ms >= l->epoch_ms && !rest;
}

static int validate(const struct snowflake_grant *req, u64 *first, u64 *end)
{
	const struct snowflake_params *p = &snowflake_params;
	u64 now = snowflake_clock_read().time;
	u64 start;

	if (req->incarnation != snowflake_incarnation_read())
		return -ESTALE;
	if (req->machine_id > snowflake_machine_max(&p->layout) ||
	    (req->machine_count ?: 1) != p->machine_count ||
	    !IS_ALIGNED(req->machine_id, p->machine_count) ||
	    (is_pinned() && req->machine_id != p->machine_id))
		return -EADDRNOTAVAIL;

	*first = 0;
	*end = NEVER;
	if (req->not_after_ms <= req->not_before_ms ||
	    (req->not_before_ms && !is_boundary(req->not_before_ms, first)) ||
	    (req->not_after_ms != SNOWFLAKE_FOREVER && !is_boundary(req->not_after_ms, end)))
		return -EINVAL;
	if (now >= p->epoch_ns && *end <= snowflake_tick_at(now))
		return -ETIMEDOUT;
	if (*first >= p->end_tick)
		return -ERANGE;

	start = req->not_before_ms * NSEC_PER_MSEC;
	return start > now && start - now > p->max_step_ns ? -ERANGE : 0;
}

static void install(const struct snowflake_grant *req, u64 first, u64 end)
{
	u64 old_end = atomic64_read(&grant.end);

	lockdep_assert_held(&grant_mutex);

	if (old_end && first <= old_end && grant.machine_id == req->machine_id &&
	    grant.incarnation == req->incarnation) {
		/* The old window may have ended some time ago: see snowflake_grant_catch_up(). */
		snowflake_clock_raise_earliest(0);
		set_end(max(old_end, end));
		return;
	}

	WRITE_ONCE(replacing, true);
	drain();
	/*
	 * Callers sleep until a fresh tick, as for a full one. To move the clock
	 * there would add to its lead with every change of grant.
	 */
	snowflake_clock_raise_earliest(req->not_before_ms * NSEC_PER_MSEC);
	/* Should we have been cloned since the check, this grant is born invalid. */
	open_window(req->incarnation, req->machine_id, first, end);
	/* Pairs with the acquire in snowflake_grant_check(). */
	smp_store_release(&replacing, false);
}

int snowflake_grant_set(const struct snowflake_grant *req)
{
	u64 first, end;
	int err;

	mutex_lock(&grant_mutex);
	err = validate(req, &first, &end);
	if (!err)
		install(req, first, end);
	mutex_unlock(&grant_mutex);
	return err;
}

int snowflake_grant_revoke(struct snowflake_revoke *req)
{
	u64 mark;

	mutex_lock(&grant_mutex);
	if (req->incarnation == snowflake_incarnation_read()) {
		set_end(0);
		drain();
		/* open_window() moved the cursor to the start of each grant. */
		mark = max(snowflake_cursor_fresh_tick(), snowflake_clock_first_tick());
		req->mark_ms = snowflake_tick_start_ms(mark);
	}
	mutex_unlock(&grant_mutex);

	/* A clone made during the wait must not speak for its parent. */
	return req->incarnation == snowflake_incarnation_read() ? 0 : -ESTALE;
}

/* Returns whether this is a clone that has had no grant of its own. */
bool snowflake_grant_describe(struct snowflake_info *info)
{
	struct snowflake_permit permit;
	u64 first, end;
	bool cloned;
	int err;

	spin_lock(&grant_lock);
	err = check_window(&permit);
	info->error = err == -EAGAIN ? 0 : -err;
	info->incarnation = snowflake_incarnation_read();
	info->machine_id = grant.machine_id;
	cloned = grant.incarnation != info->incarnation;
	if (cloned && info->error != EOVERFLOW)
		info->error = ENODATA;

	first = max(grant.first, snowflake_clock_first_tick());
	end = atomic64_read(&grant.end);
	if (end && !cloned) {
		info->not_before_ms = snowflake_tick_start_ms(first);
		info->not_after_ms = end == NEVER ? SNOWFLAKE_FOREVER :
						    snowflake_tick_start_ms(end);
	}
	spin_unlock(&grant_lock);

	if (snowflake_params.managed)
		info->flags |= SNOWFLAKE_INFO_MANAGED;
	if (is_pinned())
		info->flags |= SNOWFLAKE_INFO_PINNED;
	return cloned;
}

void snowflake_grant_init(void)
{
	const struct snowflake_params *p = &snowflake_params;

	open_window(snowflake_incarnation_read(), p->machine_id, p->not_before,
		    p->managed ? 0 : NEVER);
}
