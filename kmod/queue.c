// SPDX-License-Identifier: GPL-2.0-only
/*
 * The queue shares each new tick among the callers that found the last one full.
 *
 * A tick is shared evenly between tenants, and a tenant's part between its waiters, in
 * order of arrival. They are served by a timer or by whichever caller comes first, and
 * only those who are served are woken. No waiter has to run for the next to be served,
 * so one that is throttled or of low priority holds up nobody.
 *
 * A sleeper is handed its ids. A caller that may not sleep leaves its open file in the
 * queue instead, as a poller. When the poller's turn comes it is ready: its share is
 * reserved at the end of the tick, and the next call on that file takes it from the
 * cursor. A poller whose call has not come by the next tick is late, and for about a
 * second one id of each tick is reserved for it.
 *
 * A crowd is served, or told of a refusal, in batches. The timer does the next batch after
 * a pause, so no CPU is held for long however many wait.
 *
 * A reservation is only a count, so no mistake in here can repeat an id.
 */

#include <linux/random.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "clock.h"
#include "compat.h"
#include "events.h"
#include "expiry.h"
#include "queue.h"

/* Those who want more get at least this part of a tick, or waking would cost more than the ids. */
#define LEAST_SHARE	64
/* How many waiters are woken at a stretch, and how long the CPU is then left to others. */
#define WAKE_BATCH	128
#define WAKE_PAUSE	(100 * NSEC_PER_USEC)
/* How many reservations end in one round at most. That costs far less than waking. */
#define EXPIRY_BATCH	1024
/* How often to look whether a lead over max_lead_s has drained. */
#define LEAD_RECHECK	(100 * NSEC_PER_MSEC)

#define to_sleeper(w)	container_of(w, struct snowflake_sleeper, waiter)
#define to_poller(w)	container_of(w, struct snowflake_poller, waiter)

/* Protects the queue, every waiter, and writes to snowflake_queue_reserved. */
static DEFINE_SPINLOCK(queue_lock);

/**
 * struct queue - who waits, and what is reserved
 * @queued: waiters, in order of arrival
 * @ready: pollers with a reservation, the oldest first
 * @idle: the other pollers, which hear only of refusals
 * @tenants: those with waiters in @queued, the one that was served last at the end
 * @to_wake: pollers to wake once the lock is dropped, in order
 * @wake_tail: where that list ends
 * @nr_queued: the length of @queued
 * @nr_sleepers: how many of those are sleepers
 * @nr_ready: the length of @ready, counting up to late_max() for each tenant
 * @nr_late: likewise, of those that became ready in an earlier round
 * @shares: the sum of the shares of the others
 * @nr_few: how many pollers wait for only a few ids
 * @tick: the tick that was served last
 * @round: rises with @tick, and also when that goes back
 * @refusal: why ids were then refused, or 0
 * @untold: the next waiter to wake for @refusal, or the head of its list; NULL when done
 * @padded: snowflake_queue_pad() has shifted @tick
 * @paused: the last batch left waiters that could be served or told
 * @timer: serves the next tick, or the next batch
 * @timer_set: it is running, and nothing has changed since it was started
 */
static struct queue {
	struct list_head queued, ready, idle, tenants;
	struct snowflake_poller *to_wake, **wake_tail;
	unsigned int nr_queued, nr_sleepers, nr_ready, nr_late, nr_few;
	u64 shares;
	u64 tick;
	unsigned int round;
	int refusal;
	struct list_head *untold;
	bool padded;
	bool paused;
	struct hrtimer timer;
	bool timer_set;
} queue;

atomic64_t snowflake_queue_reserved __read_mostly;

/* Late pollers may never come back, so those of one tenant get a quarter of a tick at most. */
static u64 late_max(void)
{
	return DIV_ROUND_UP_ULL(snowflake_capacity(), 4);
}

/* And all of them together, half. */
static u64 promised_late(void)
{
	return min_t(u64, queue.nr_late, DIV_ROUND_UP_ULL(snowflake_capacity(), 2));
}

static u64 promised(void)
{
	return queue.shares + promised_late();
}

/* Brings @tenant into this round, in which its late pollers' ids are the first that it is given. */
static struct snowflake_tenant *in_round(struct snowflake_tenant *tenant)
{
	if (tenant->round != queue.round) {
		tenant->round = queue.round;
		tenant->nr_late = tenant->nr_ready;
		tenant->given = min_t(u64, tenant->nr_late, late_max());
	}
	return tenant;
}

/* With room for snowflake_queue_pad(), while someone may call it. */
static u64 reserved(void)
{
	return min(promised() + (queue.nr_few ? snowflake_padding_range() : 0),
		   snowflake_capacity());
}

/*
 * A poller comes to a tick that others have taken up to the reservations, or have not begun.
 * Its id would have the first sequence or one of the last, and "id % N" would favour one shard.
 * So it first throws away a random part of the room that was kept for this. One such shift
 * serves all who follow in that tick.
 */
void snowflake_queue_pad(u64 tick)
{
	u64 range = snowflake_padding_range();

	if (!range || queue.padded || snowflake_cursor_room(tick, promised()) < range)
		return;

	queue.padded = true;
	snowflake_cursor_take(tick, get_random_u32() & (range - 1), promised());
}

void snowflake_queue_set_few(struct snowflake_waiter *waiter, bool few)
{
	queue.nr_few += few - waiter->few;
	waiter->few = few;
}

static bool is_late(const struct snowflake_waiter *waiter)
{
	return waiter->round != queue.round;
}

/* Takes @waiter off its list, and ends any reservation. */
void snowflake_queue_leave(struct snowflake_waiter *waiter)
{
	struct snowflake_tenant *tenant = in_round(waiter->tenant);

	lockdep_assert_held(&queue_lock);

	if (waiter->turn == SNOWFLAKE_TURN_QUEUED) {
		queue.nr_queued--;
		queue.nr_sleepers -= waiter->sleeps;
		list_del(&waiter->sibling);
		if (!--tenant->nr_queued)
			list_del(&tenant->turn);
	} else if (waiter->turn == SNOWFLAKE_TURN_READY) {
		queue.nr_ready -= tenant->nr_ready-- <= late_max();
		if (is_late(waiter))
			queue.nr_late -= tenant->nr_late-- <= late_max();
		else
			queue.shares -= waiter->count;
	}
	if (queue.untold == &waiter->node)
		queue.untold = waiter->node.next;
	waiter->turn = SNOWFLAKE_TURN_NONE;
	list_del_init(&waiter->node);
}

/* A poller that is queued already keeps its place. */
void snowflake_queue_join(struct snowflake_waiter *waiter, unsigned int want)
{
	if (waiter->turn == SNOWFLAKE_TURN_QUEUED) {
		waiter->count = max(waiter->count, want);
		return;
	}

	snowflake_queue_leave(waiter);
	waiter->count = want;
	waiter->turn = SNOWFLAKE_TURN_QUEUED;
	list_add_tail(&waiter->node, &queue.queued);
	queue.nr_queued++;
	queue.nr_sleepers += waiter->sleeps;
	list_add_tail(&waiter->sibling, &waiter->tenant->waiters);
	if (!waiter->tenant->nr_queued++)
		list_add_tail(&waiter->tenant->turn, &queue.tenants);
}

/* Makes @poller idle, unless it is queued: it is on a list, but has no reservation. */
void snowflake_queue_watch(struct snowflake_poller *poller)
{
	if (poller->waiter.turn == SNOWFLAKE_TURN_QUEUED)
		return;

	snowflake_queue_leave(&poller->waiter);
	snowflake_queue_set_few(&poller->waiter, false);
	list_add(&poller->waiter.node, &queue.idle);
}

/* How many positions @poller's file may take of @tick, which has just been served. */
u64 snowflake_queue_room(const struct snowflake_poller *poller, u64 tick)
{
	const struct snowflake_waiter *waiter = &poller->waiter;
	/* Between two batches, what is left belongs to those who are still queued. */
	u64 unreserved = queue.nr_queued ? 0 : snowflake_cursor_room(tick, reserved());
	u64 own_late;

	lockdep_assert_held(&queue_lock);

	if (waiter->turn != SNOWFLAKE_TURN_READY)
		return unreserved;
	if (!is_late(waiter))
		return min(unreserved + waiter->count, snowflake_cursor_room(tick, 0));

	own_late = min3((u64)in_round(waiter->tenant)->nr_late, late_max(), promised_late());
	return min(unreserved + 1, snowflake_cursor_room(tick, promised() - own_late));
}

static void wake(struct snowflake_waiter *waiter, __poll_t events)
{
	struct snowflake_poller *poller;

	if (waiter->sleeps) {
		wake_up_process(to_sleeper(waiter)->task);
		return;
	}

	/* A file can be in any number of epoll sets, so that is left to wake_pollers(). */
	poller = to_poller(waiter);
	if (atomic_fetch_or((__force int)events, &poller->events))
		return;
	poller->next = NULL;
	*queue.wake_tail = poller;
	queue.wake_tail = &poller->next;
}

static void wake_pollers(struct snowflake_poller *poller)
{
	while (poller) {
		struct snowflake_poller *next = poller->next;
		/* Fully ordered, as in wake(), which from here on may put it on another list. */
		__poll_t events = (__force __poll_t)atomic_xchg(&poller->events, 0);

		wake_up_poll(&poller->wakeup, events);
		poller = next;
	}
}

/*
 * Wakes one more waiter for the refusal, and returns false if there is none. During a
 * refusal a waiter can move only to the end of @queued, so that list comes last.
 */
static bool tell_next(void)
{
	if (queue.untold == &queue.idle)
		queue.untold = queue.ready.next;
	if (queue.untold == &queue.ready)
		queue.untold = queue.queued.next;
	if (queue.untold == &queue.queued)
		queue.untold = NULL;
	if (!queue.untold)
		return false;

	wake(list_entry(queue.untold, struct snowflake_waiter, node),
	     snowflake_refusal_events(queue.refusal));
	queue.untold = queue.untold->next;
	return true;
}

/* Every reservation becomes a late one, and those about a second old end. */
static void begin_round(u64 tick)
{
	unsigned int patience = max(MSEC_PER_SEC / snowflake_params.layout.tick_ms, 3L);
	struct snowflake_poller *poller, *next;
	unsigned int ended = 0;

	queue.round += min(tick - queue.tick, patience + 1ULL);
	queue.tick = tick;
	queue.shares = 0;
	queue.padded = false;
	queue.nr_late = queue.nr_ready;
	queue.timer_set = false;

	list_for_each_entry_safe(poller, next, &queue.ready, waiter.node) {
		if (queue.round - poller->waiter.round <= patience || ended++ == EXPIRY_BATCH)
			break;
		snowflake_queue_watch(poller);
	}
}

static bool serve_sleeper(struct snowflake_sleeper *sleeper, const struct snowflake_permit *permit,
			  u64 share)
{
	struct snowflake_ids ids = { .permit = *permit };
	struct task_struct *task = sleeper->task;

	/* The timer can be late too. */
	if (sleeper->catch_up && queue.nr_queued == 1 && !reserved())
		snowflake_grant_catch_up(&ids.permit);
	ids.run = snowflake_cursor_take(ids.permit.tick, share, reserved());
	if (!ids.run.count)
		return false;

	*sleeper->ids = ids;
	snowflake_queue_leave(&sleeper->waiter);
	/*
	 * Pairs with the acquire in snowflake_wait_sleep(). After this store @sleeper
	 * may be gone, but RCU keeps @task alive.
	 */
	smp_store_release(&sleeper->served, true);
	wake_up_process(task);
	return true;
}

static void serve_poller(struct snowflake_waiter *waiter, u64 share)
{
	snowflake_queue_leave(waiter);
	waiter->count = share;
	waiter->round = queue.round;
	waiter->turn = SNOWFLAKE_TURN_READY;
	list_add_tail(&waiter->node, &queue.ready);
	queue.nr_ready += ++waiter->tenant->nr_ready <= late_max();
	queue.shares += share;
	wake(waiter, EPOLLIN | EPOLLRDNORM);
}

/* Finds the tenant that has had least of this tick, and how much of @room would make it even. */
static struct snowflake_tenant *next_tenant(u64 room, u64 *due)
{
	struct snowflake_tenant *tenant, *next;
	unsigned int count = 0;
	u64 total = room;

	next = list_first_entry(&queue.tenants, typeof(*next), turn);
	list_for_each_entry(tenant, &queue.tenants, turn) {
		total += in_round(tenant)->given;
		count++;
		if (tenant->given < next->given)
			next = tenant;
	}
	*due = div_u64(total, count) - next->given;
	return next;
}

/* Gives one waiter an even share of its tenant's due. Returns false if the tick is full. */
static bool serve_next(const struct snowflake_permit *permit)
{
	u64 least = DIV_ROUND_UP_ULL(snowflake_capacity(), LEAST_SHARE);
	u64 room = snowflake_cursor_room(permit->tick, reserved());
	struct snowflake_tenant *tenant;
	struct snowflake_waiter *waiter;
	u64 due, share;

	if (!room)
		return false;

	tenant = next_tenant(room, &due);
	waiter = list_first_entry(&tenant->waiters, typeof(*waiter), sibling);
	share = max(div_u64(due, tenant->nr_queued), least);
	share = min3(share, room, (u64)waiter->count);

	tenant->given += share;
	list_move_tail(&tenant->turn, &queue.tenants);

	if (waiter->sleeps)
		return serve_sleeper(to_sleeper(waiter), permit, share);
	serve_poller(waiter, share);
	return true;
}

static int get_permit(struct snowflake_permit *permit, bool to_draw)
{
	int err = snowflake_grant_check(permit, to_draw);

	if (err || permit->tick == queue.tick)
		return err;

	snowflake_expiry_catch_up(permit->tick);
	if (permit->generation == snowflake_generation_read())
		return 0;
	return snowflake_grant_check(permit, to_draw);
}

/**
 * snowflake_queue_serve() - serve a batch of waiters, if the present tick allows
 * @permit: good until the queue is unlocked
 * @to_draw: the caller will take ids under it
 *
 * The clock is read under the lock, so no waiter gets a tick from before it came.
 *
 * Return: as snowflake_grant_check(). A new refusal wakes everyone in turn.
 */
int snowflake_queue_serve(struct snowflake_permit *permit, bool to_draw)
{
	int err = get_permit(permit, to_draw || queue.nr_sleepers);
	int refusal = err == -EAGAIN ? 0 : err;
	unsigned int woken = 0;

	lockdep_assert_held(&queue_lock);

	if (refusal != queue.refusal) {
		queue.refusal = refusal;
		queue.timer_set = false;
		queue.untold = refusal ? queue.idle.next : NULL;
	}
	if (!refusal && permit->tick != queue.tick)
		begin_round(permit->tick);

	while (woken < WAKE_BATCH && (err ? tell_next() : queue.nr_queued && serve_next(permit)))
		woken++;
	queue.paused = woken == WAKE_BATCH;
	if (queue.paused)
		queue.timer_set = false;
	return err;
}

void snowflake_queue_lock(void)
	__acquires(&queue_lock) __acquires(RCU)
{
	local_bh_disable();
	rcu_read_lock();
	spin_lock(&queue_lock);
}

/* No timer runs on the raw clock, so this one can fire early, and is then set again. */
static void set_timer(void)
{
	u64 delay;

	if (queue.paused)
		delay = WAKE_PAUSE;
	else if (!queue.refusal)
		delay = snowflake_clock_until(snowflake_tick_start(queue.tick + 1));
	else if (queue.refusal == -ETIME)
		delay = LEAD_RECHECK;
	else	/* Other refusals end only with an event, which snowflake_queue_review() follows. */
		return;

	hrtimer_start(&queue.timer, ns_to_ktime(delay), HRTIMER_MODE_REL_SOFT);
	queue.timer_set = true;
}

void snowflake_queue_unlock(void)
	__releases(&queue_lock) __releases(RCU)
{
	struct snowflake_poller *to_wake = queue.to_wake;
	u64 all = snowflake_capacity();
	u64 count = queue.nr_queued ? all : reserved();

	if (count != (u64)atomic64_read(&snowflake_queue_reserved))
		atomic64_set(&snowflake_queue_reserved, count);
	if ((queue.nr_queued || queue.paused) && !queue.timer_set)
		set_timer();

	queue.to_wake = NULL;
	queue.wake_tail = &queue.to_wake;
	spin_unlock(&queue_lock);

	/* Softirqs stay off, or a throttled caller could be preempted with others' wake-ups. */
	wake_pollers(to_wake);
	rcu_read_unlock();
	local_bh_enable();
}

/* The tick, the clock or the grant may have changed. */
void snowflake_queue_review(void)
{
	struct snowflake_permit permit;

	snowflake_queue_lock();
	queue.timer_set = false;
	snowflake_queue_serve(&permit, false);
	snowflake_queue_unlock();
}

static enum hrtimer_restart tick_began(struct hrtimer *unused)
{
	snowflake_queue_review();
	return HRTIMER_NORESTART;
}

void snowflake_queue_init(void)
{
	INIT_LIST_HEAD(&queue.queued);
	INIT_LIST_HEAD(&queue.ready);
	INIT_LIST_HEAD(&queue.idle);
	INIT_LIST_HEAD(&queue.tenants);
	queue.wake_tail = &queue.to_wake;
	hrtimer_setup(&queue.timer, tick_began, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
}

void snowflake_queue_exit(void)
{
	hrtimer_cancel(&queue.timer);
}
