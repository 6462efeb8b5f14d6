// SPDX-License-Identifier: GPL-2.0-only
/*
 * The three ways in which a caller waits its turn in the queue: asleep, by trying
 * again later, or in poll().
 */

#include <linux/jiffies.h>
#include <linux/sched/signal.h>

#include "block.h"
#include "wait.h"

#define GRANT_WAIT (5 * HZ)

/* Takes what the queue leaves for this file, its own reservation included. */
static int take_turn(struct snowflake_client *client, u64 want, struct snowflake_ids *ids)
{
	int err = snowflake_queue_serve(&ids->permit, true);
	u64 tick, room, kept;

	if (err)
		return err;

	tick = ids->permit.tick;
	if (want <= SNOWFLAKE_BLOCK_WANT_MAX && snowflake_queue_room(&client->poller, tick))
		snowflake_queue_pad(tick);

	room = snowflake_queue_room(&client->poller, tick);
	if (!room)
		return -EAGAIN;

	/* The cursor must know what is kept for others, or a quiet tick may begin inside that. */
	kept = snowflake_cursor_room(tick, room);
	ids->run = snowflake_cursor_take(tick, min(want, room), kept);
	if (!ids->run.count)
		return -EAGAIN;

	if (client->poller.waiter.turn == SNOWFLAKE_TURN_READY)
		snowflake_queue_watch(&client->poller);
	return 0;
}

/* Carries on a wait that a signal broke off, or a steady signal would make it endless. */
static unsigned long grant_deadline(const struct snowflake_client *client)
{
	unsigned long end = READ_ONCE(client->give_up);

	if (end && time_in_range(jiffies, end - GRANT_WAIT, end + HZ))
		return end;
	return jiffies + GRANT_WAIT ?: 1;
}

/* Sleeps until the queue has handed over up to @want ids. */
int snowflake_wait_sleep(struct snowflake_client *client, u64 want, bool catch_up,
			 struct snowflake_ids *ids)
{
	struct snowflake_sleeper self = {
		.waiter = { .tenant = client->poller.waiter.tenant, .sleeps = true },
		.task = current,
		.ids = ids,
		.catch_up = catch_up,
	};
	struct snowflake_permit permit;
	unsigned long deadline = 0;
	int err = 0;

	INIT_LIST_HEAD(&self.waiter.node);
	ids->run.count = 0;

	snowflake_queue_lock();
	if (client->poller.waiter.turn != SNOWFLAKE_TURN_READY || take_turn(client, want, ids))
		snowflake_queue_join(&self.waiter, want);

	while (!ids->run.count) {
		long timeout = MAX_SCHEDULE_TIMEOUT;

		err = snowflake_queue_serve(&permit, true);
		if (ids->run.count || err == -ETIME || err == -EOVERFLOW)
			break;
		if (err == -ENODATA) {
			deadline = deadline ?: grant_deadline(client);
			timeout = deadline - jiffies;
			if (timeout <= 0)
				break;
		}
		if (signal_pending(current)) {
			err = -ERESTARTSYS;
			break;
		}

		__set_current_state(TASK_INTERRUPTIBLE);
		snowflake_queue_unlock();
		schedule_timeout(timeout);
		/* Pairs with the release in serve_sleeper(). */
		if (smp_load_acquire(&self.served))
			return 0;
		snowflake_queue_lock();
	}

	snowflake_queue_leave(&self.waiter);
	if (deadline)
		WRITE_ONCE(client->give_up, err == -ERESTARTSYS ? deadline : 0);
	snowflake_queue_unlock();
	return ids->run.count ? 0 : err;
}

/* Takes up to @want ids at once, or queues the file, so that its pollers are woken. */
int snowflake_wait_try(struct snowflake_client *client, u64 want, struct snowflake_ids *ids)
{
	int err;

	snowflake_queue_lock();
	err = take_turn(client, want, ids);
	if (err) {
		snowflake_queue_join(&client->poller.waiter, want);
		snowflake_queue_set_few(&client->poller.waiter, want <= SNOWFLAKE_BLOCK_WANT_MAX);
	}
	snowflake_queue_unlock();
	return err;
}

__poll_t snowflake_wait_poll(struct snowflake_client *client, __poll_t wanted)
{
	struct snowflake_poller *poller = &client->poller;
	struct snowflake_permit permit;
	int err;

	snowflake_queue_lock();
	err = snowflake_queue_serve(&permit, false);
	if (!err && !snowflake_queue_room(poller, permit.tick))
		err = -EAGAIN;

	if (err && (wanted & (EPOLLIN | EPOLLRDNORM)))
		snowflake_queue_join(&poller->waiter, 1);
	else if (poller->waiter.turn == SNOWFLAKE_TURN_NONE)
		snowflake_queue_watch(poller);
	snowflake_queue_unlock();

	if (!err)
		return EPOLLIN | EPOLLRDNORM;
	return err == -EAGAIN ? 0 : snowflake_refusal_events(err);
}

/* For one that is zeroed. */
void snowflake_client_init(struct snowflake_client *client, struct snowflake_tenant *tenant)
{
	client->poller.waiter.tenant = tenant;
	INIT_LIST_HEAD(&client->poller.waiter.node);
	init_waitqueue_head(&client->poller.wakeup);
}

void snowflake_client_exit(struct snowflake_client *client)
{
	snowflake_queue_lock();
	snowflake_queue_leave(&client->poller.waiter);
	snowflake_queue_set_few(&client->poller.waiter, false);
	snowflake_queue_unlock();
}
