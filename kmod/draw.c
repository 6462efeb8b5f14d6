// SPDX-License-Identifier: GPL-2.0-only
/*
 * The path of an id: past the grant, then from this CPU's block, from the cursor,
 * or, if the tick is full, from the queue.
 */

#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/rcupdate.h>

#include "block.h"
#include "draw.h"
#include "trace.h"

struct counters {
	u64 ids;
	u64 waits;
	u64 refusals;
};

/* Changed with this_cpu operations, and summed without a lock. */
static DEFINE_PER_CPU(struct counters, counters);

/* Has a file whose lowest position is @lowest drawn nothing in @tick, or in the one before? */
static bool is_occasional(u64 lowest, u64 tick)
{
	return lowest + snowflake_capacity() <= snowflake_position(tick);
}

/* Keeps @want of a run that was asked for with @padding more. */
static noinline void drop_padding(struct snowflake_run *run, u64 want, u64 padding)
{
	u32 extra = run->count - min(run->count, want);

	/* A run that came short may end on a round number. */
	run->first += extra == padding ? extra : get_random_u32() % (extra + 1);
	run->count -= extra;
}

static noinline int wait_for_turn(struct snowflake_client *client, u64 want, unsigned int flags,
				  struct snowflake_ids *ids)
{
	int err;

	trace_snowflake_wait(want, !(flags & SNOWFLAKE_DRAW_NOWAIT));
	if (flags & SNOWFLAKE_DRAW_NOWAIT)
		err = snowflake_wait_try(client, want, ids);
	else
		err = snowflake_wait_sleep(client, want, flags & SNOWFLAKE_DRAW_CATCH_UP, ids);

	if (!err || err == -EAGAIN || err == -ERESTARTSYS) {
		this_cpu_inc(counters.waits);
		atomic64_inc(&client->waits);
	} else {
		this_cpu_inc(counters.refusals);
	}
	return err;
}

/**
 * snowflake_draw() - take one run of ids
 * @client: the open file, whose ids rise
 * @want: the most that the run may hold, from 1 to SNOWFLAKE_BATCH_MAX
 * @flags: SNOWFLAKE_DRAW_*
 * @ids: the result
 *
 * What the cursor gives is above everything taken so far, so only a block is not strict.
 *
 * Return: 0, -ERESTARTSYS, or an error that <linux/snowflake.h> describes.
 */
int snowflake_draw(struct snowflake_client *client, u64 want, unsigned int flags,
		   struct snowflake_ids *ids)
{
	struct snowflake_run run = {};
	u64 padding = 0;

	rcu_read_lock();
	if (likely(!snowflake_grant_check(&ids->permit, true))) {
		u64 reserved = atomic64_read(&snowflake_queue_reserved);
		u64 lowest = atomic64_read(&client->lowest);
		u64 tick;

		if (unlikely(flags & SNOWFLAKE_DRAW_CATCH_UP) && !reserved)
			snowflake_grant_catch_up(&ids->permit);
		tick = ids->permit.tick;

		if (want <= SNOWFLAKE_BLOCK_WANT_MAX) {
			if (unlikely(is_occasional(lowest, tick)))
				padding = snowflake_cursor_padding(tick, want + reserved);
			if (likely(!padding && !(flags & SNOWFLAKE_DRAW_STRICT)))
				run = snowflake_block_take(tick, want, reserved, lowest);
		}
		if (!run.count)
			run = snowflake_cursor_take(tick, want + padding, reserved);
	}
	rcu_read_unlock();

	ids->run = run;
	if (unlikely(!run.count)) {
		int err;

		/* The queue has its own padding for a caller that comes back later. */
		if (flags & SNOWFLAKE_DRAW_NOWAIT)
			padding = 0;
		err = wait_for_turn(client, want + padding, flags, ids);
		if (err)
			return err;
	}
	if (unlikely(padding))
		drop_padding(&ids->run, want, padding);
	if (unlikely(READ_ONCE(client->give_up)))
		WRITE_ONCE(client->give_up, 0);

	snowflake_position_raise(&client->lowest, ids->run.first + ids->run.count);
	this_cpu_add(counters.ids, ids->run.count);
	atomic64_add(ids->run.count, &client->ids);
	trace_snowflake_draw(ids);
	return 0;
}

void snowflake_draw_describe(struct snowflake_info *info)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct counters *of_cpu = per_cpu_ptr(&counters, cpu);

		info->ids += READ_ONCE(of_cpu->ids);
		info->waits += READ_ONCE(of_cpu->waits);
		info->refusals += READ_ONCE(of_cpu->refusals);
	}
}
