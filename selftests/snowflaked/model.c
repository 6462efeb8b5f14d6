// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>

#include "../../userspace/snowflaked/record.h"
#include "../../userspace/snowflaked/window.h"
#include "model.h"

#define MAX_STEP_MS 86400000

static uint64_t next_tick_ms(const struct model *m)
{
	const struct snowflake_layout *l = &m->info.layout;

	return snowflake_tick_to_ms(l, (id_clock_ms(&m->info) - l->epoch_ms) / l->tick_ms + 1);
}

bool model_issuing(const struct model *m)
{
	uint64_t now = id_clock_ms(&m->info);

	return now >= m->info.not_before_ms && now < m->info.not_after_ms;
}

static void move_clock(struct model *m, int64_t clock_ns, int64_t wall_ns)
{
	struct snowflake_info *info = &m->info;

	if (m->idle)
		clock_ns = m->used_ms * NS_PER_MS;
	info->clock_ns = most(clock_ns, wall_ns);
	info->offset_ns = info->clock_ns - wall_ns;
	info->ids = !m->idle;
	if (!m->idle && id_clock_ms(info) >= info->not_before_ms)
		m->used_ms = most(m->used_ms, least(next_tick_ms(m), info->not_after_ms));
}

void model_advance(struct model *m, uint64_t elapsed_ms, uint64_t wall_ms)
{
	move_clock(m, m->info.clock_ns + elapsed_ms * NS_PER_MS / 8 * 7, wall_ms * NS_PER_MS);
}

void model_catch_up(struct model *m)
{
	uint64_t now = clock_now_ms(CLOCK_REALTIME);
	uint64_t then = (m->info.clock_ns - m->info.offset_ns) / NS_PER_MS;

	model_advance(m, now - least(then, now), now);
}

void model_load(struct model *m, const struct snowflake_layout *layout, uint64_t incarnation,
		uint64_t wall_ms)
{
	m->info = (struct snowflake_info){
		.magic = SNOWFLAKE_INFO_MAGIC,
		.layout = *layout,
		.flags = SNOWFLAKE_INFO_MANAGED,
		.machine_id = SNOWFLAKE_NO_MACHINE,
		.incarnation = incarnation,
		.clock_ns = wall_ms * NS_PER_MS,
	};
	m->used_ms = m->idle ? layout->epoch_ms : next_tick_ms(m);
}

void model_clone(struct model *m, uint64_t incarnation)
{
	m->info.incarnation = incarnation;
	m->info.state = SNOWFLAKE_STATE_CLONED;
	m->info.clones++;
	m->info.not_before_ms = m->info.not_after_ms = 0;
}

static int grant(struct model *m, const struct snowflake_grant *g)
{
	struct snowflake_info *info = &m->info;
	const struct snowflake_layout *l = &info->layout;

	if (g->incarnation != info->incarnation)
		return -ESTALE;
	if (g->machine_count && !info->machine_count)
		return -E2BIG;
	if (g->machine_id > snowflake_machine_max(l) || g->machine_id % machine_count(info) ||
	    (g->machine_count ?: 1) != machine_count(info))
		return -EADDRNOTAVAIL;
	if (g->not_before_ms >= g->not_after_ms || (g->not_after_ms - l->epoch_ms) % l->tick_ms ||
	    (g->not_before_ms && (g->not_before_ms - l->epoch_ms) % l->tick_ms))
		return -EINVAL;
	if (g->not_after_ms <= id_clock_ms(info))
		return -ETIMEDOUT;
	if (g->not_before_ms > id_clock_ms(info) + MAX_STEP_MS)
		return -ERANGE;

	if (info->not_after_ms && g->machine_id == info->machine_id &&
	    g->not_before_ms <= info->not_after_ms && g->not_after_ms >= info->not_before_ms) {
		info->not_after_ms = most(info->not_after_ms, g->not_after_ms);
	} else {
		info->machine_id = g->machine_id;
		info->not_before_ms = m->used_ms = most(g->not_before_ms, m->used_ms);
		info->not_after_ms = g->not_after_ms;
	}
	info->state = SNOWFLAKE_STATE_HEALTHY;
	move_clock(m, most(info->clock_ns, g->not_before_ms * NS_PER_MS),
		   info->clock_ns - info->offset_ns);
	return 0;
}

static int withdraw(struct model *m, struct snowflake_revoke *r)
{
	if (r->incarnation != m->info.incarnation)
		return -ESTALE;
	m->info.not_before_ms = m->info.not_after_ms = 0;
	r->mark_ms = m->used_ms;
	return 0;
}

int model_ioctl(struct model *m, unsigned long command, void *argument)
{
	switch (command) {
	case SNOWFLAKE_IOC_INFO:
		*(struct snowflake_info *)argument = m->info;
		return 0;
	case SNOWFLAKE_IOC_GRANT:
		return grant(m, argument);
	case SNOWFLAKE_IOC_REVOKE:
		return withdraw(m, argument);
	default:
		return -ENOTTY;
	}
}
