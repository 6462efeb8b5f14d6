/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_QUEUE_H
#define SNOWFLAKE_QUEUE_H

#include <linux/poll.h>
#include <linux/wait.h>

#include "cursor.h"
#include "grant.h"
#include "tenant.h"

/* A run, and the permit that it was taken under. */
struct snowflake_ids {
	struct snowflake_permit permit;
	struct snowflake_run run;
};

enum snowflake_turn {
	SNOWFLAKE_TURN_NONE,
	SNOWFLAKE_TURN_QUEUED,
	SNOWFLAKE_TURN_READY,
};

/**
 * struct snowflake_waiter - a place in the queue; protected by its lock
 * @node: on the list for @turn
 * @sibling: on the list of @tenant, while queued
 * @tenant: whose file it waits for; fixed
 * @count: while queued, the ids wanted; when ready, the share that is reserved
 * @round: when it became ready
 * @turn: only a poller is ever ready, since a sleeper is handed its ids
 * @sleeps: whether this is part of a sleeper or of a poller
 * @few: a poller was turned away from only a few ids, and is still queued or ready
 */
struct snowflake_waiter {
	struct list_head node, sibling;
	struct snowflake_tenant *tenant;
	unsigned int count;
	unsigned int round;
	enum snowflake_turn turn;
	bool sleeps;
	bool few;
};

/* A call that waits. Once it is @served, @ids holds a run and it may return without the lock. */
struct snowflake_sleeper {
	struct snowflake_waiter waiter;
	struct task_struct *task;
	struct snowflake_ids *ids;
	bool catch_up;
	bool served;
};

/**
 * struct snowflake_poller - an open file, for its calls that may not wait and for poll()
 * @waiter: its place
 * @wakeup: who polls it
 * @events: what they have yet to be woken for. Whoever makes this non-zero owns @next.
 * @next: in a list of pollers to wake
 *
 * It is woken outside the queue's lock, and so must outlast an RCU grace period.
 */
struct snowflake_poller {
	struct snowflake_waiter waiter;
	struct wait_queue_head wakeup;
	atomic_t events;
	struct snowflake_poller *next;
};

/* How many positions at the end of a tick a caller from outside the queue may not take. */
extern atomic64_t snowflake_queue_reserved;

static inline __poll_t snowflake_refusal_events(int err)
{
	return err == -ENODATA ? EPOLLPRI : EPOLLERR;
}

void snowflake_queue_init(void);
void snowflake_queue_exit(void);
void snowflake_queue_review(void);

void snowflake_queue_lock(void);
void snowflake_queue_unlock(void);

/* These need the lock. */
int snowflake_queue_serve(struct snowflake_permit *permit, bool to_draw);
void snowflake_queue_join(struct snowflake_waiter *waiter, unsigned int want);
void snowflake_queue_leave(struct snowflake_waiter *waiter);
void snowflake_queue_set_few(struct snowflake_waiter *waiter, bool few);
void snowflake_queue_pad(u64 tick);
void snowflake_queue_watch(struct snowflake_poller *poller);
u64 snowflake_queue_room(const struct snowflake_poller *poller, u64 tick);

#endif /* SNOWFLAKE_QUEUE_H */
