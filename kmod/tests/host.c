// SPDX-License-Identifier: GPL-2.0-only
/*
 * The path of an id over a simulated clock. The module exports nothing, so the code
 * under test is compiled in.
 */

/* The tracepoints are the module's. */
#define NOTRACE

#include "host.h"

#include "../block.c"
#include "../cursor.c"
#include "../draw.c"
#include "../grant.c"
#include "../mark.c"
#include "../queue.c"
#include "../wait.c"

static struct snowflake_reading host_clock;
static atomic64_t host_generation;
static struct snowflake_tenant host_tenants[2];

struct snowflake_params snowflake_params;
atomic64_t snowflake_incarnation;
atomic64_t *snowflake_generation = &host_generation;
bool snowflake_clock_is_committed;

void snowflake_generation_bump(void)
{
	atomic64_inc(snowflake_generation);
}

void snowflake_expiry_catch_up(u64 tick)
{
}

struct snowflake_reading snowflake_clock_read(void)
{
	return host_clock;
}

u64 snowflake_clock_first_tick(void)
{
	return 1;
}

u64 snowflake_clock_steady_since(void)
{
	return 0;
}

bool snowflake_clock_commit(void)
{
	snowflake_clock_is_committed = true;
	return true;
}

void snowflake_clock_raise_earliest(u64 time)
{
	host_clock.time = max(host_clock.time, time);
}

void host_set_tick(u64 tick)
{
	host_clock.time = snowflake_tick_start(tick);
}

void host_set_lead(u64 ns)
{
	host_clock.lead = ns;
}

void host_load(unsigned int sequence_bits)
{
	int cpu;

	snowflake_params = (struct snowflake_params){
		.layout = { .tick_ms = HOST_TICK_MS, .sequence_bits = sequence_bits,
			    .machine_bits = 4 },
		.tick_ns = (u64)HOST_TICK_MS * NSEC_PER_MSEC,
		.end_tick = 1000,
		.max_lead_ns = NSEC_PER_SEC,
		.max_step_ns = U64_MAX,
		.machine_id = 7,
		.machine_count = 1,
		.position_bits = sequence_bits,
	};
	for_each_possible_cpu(cpu)
		per_cpu_ptr(&cpu_block, cpu)->tick = U64_MAX - 1;
	atomic64_set(&cursor, 0);
	atomic64_set(&padded_tick, 0);
	atomic64_set(&snowflake_incarnation, 1);
	atomic64_set(&snowflake_queue_reserved, 0);
	memset(&queue, 0, sizeof(queue));
	memset(host_tenants, 0, sizeof(host_tenants));
	INIT_LIST_HEAD(&host_tenants[0].waiters);
	INIT_LIST_HEAD(&host_tenants[1].waiters);
	snowflake_clock_is_committed = false;
	host_set_lead(0);
	host_set_tick(1);

	snowflake_mark_init();
	snowflake_grant_init();
	snowflake_queue_init();
}

void host_unload(struct kunit *test)
{
	snowflake_queue_exit();
}

struct snowflake_client *host_open_as(struct kunit *test, unsigned int tenant)
{
	struct snowflake_client *client = kunit_kzalloc(test, sizeof(*client), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, client);
	snowflake_client_init(client, &host_tenants[tenant]);
	return client;
}

bool host_queue_is_locked(void)
{
	if (!spin_trylock(&queue_lock))
		return true;
	spin_unlock(&queue_lock);
	return false;
}

s64 host_draw(struct snowflake_client *client, u64 want)
{
	struct snowflake_ids ids;

	return snowflake_draw(client, want, SNOWFLAKE_DRAW_NOWAIT, &ids) ?: (s64)ids.run.count;
}
