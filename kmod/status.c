// SPDX-License-Identifier: GPL-2.0-only
/*
 * The state of the device, as people and the daemon see it.
 *
 * The state is worked out afresh whenever someone asks, and by a watcher once a second
 * and after each event; whoever finds it changed logs that. Asking cannot change it, so
 * asking cannot flood the log.
 */

#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "clock.h"
#include "draw.h"
#include "grant.h"
#include "mark.h"
#include "params.h"
#include "queue.h"
#include "status.h"

/*
 * Protects last_state, and keeps changes in order in the log. It is no mutex, since
 * any user can ask, and one who is throttled while holding it would stall the rest.
 */
static DEFINE_SPINLOCK(status_lock);
static u32 last_state = U32_MAX;

static u32 state_of(u32 error, bool cloned, const struct snowflake_clock_status *clock)
{
	if (error == EOVERFLOW)
		return SNOWFLAKE_STATE_SPENT;
	if (cloned)
		return SNOWFLAKE_STATE_CLONED;
	if (error == ENODATA)
		return SNOWFLAKE_STATE_WAITING;
	if (clock->holdover)
		return SNOWFLAKE_STATE_HOLDOVER;
	if (error == ETIME || clock->now.lead > SNOWFLAKE_LEAD_HEALTHY)
		return SNOWFLAKE_STATE_AHEAD;
	return SNOWFLAKE_STATE_HEALTHY;
}

static void log_state(const struct snowflake_info *info)
{
	const char *cure = snowflake_params.managed ? "start snowflaked or read its log" :
						      "run 'snowflake grant --machine-id N'";
	s64 offset_ms = div_s64(info->offset_ns, NSEC_PER_MSEC);

	switch (info->state) {
	case SNOWFLAKE_STATE_HEALTHY:
		if (info->machine_count > 1)
			pr_info("healthy: issuing %s ids as machines %llu-%llu\n",
				info->layout.name, info->machine_id,
				info->machine_id + info->machine_count - 1);
		else
			pr_info("healthy: issuing %s ids as machine %llu\n",
				info->layout.name, info->machine_id);
		break;
	case SNOWFLAKE_STATE_AHEAD:
		pr_warn("ahead: the id clock leads the wall clock by %lld ms and is slowed until they meet; %s; check the wall clock\n",
			offset_ms,
			info->error ? "ids are refused until the lead is within max_lead_s" :
				      "ids still flow");
		break;
	case SNOWFLAKE_STATE_HOLDOVER:
		pr_warn("holdover: the wall clock is %lld ms ahead, over max_step_s, and is not followed; correct it, or run 'snowflake resync' if it is right\n",
			-offset_ms);
		break;
	case SNOWFLAKE_STATE_WAITING:
		if (info->clock_ns < snowflake_params.epoch_ns)
			pr_notice("waiting: the wall clock is before the epoch, so no ids; set the clock\n");
		else if (info->flags & SNOWFLAKE_INFO_GUARD_REFUSES)
			pr_info("waiting: no ids until snowflake-guard allows them\n");
		else
			pr_notice("waiting: there is no valid grant, so no ids; %s\n", cure);
		break;
	case SNOWFLAKE_STATE_CLONED:
		pr_warn("cloned: this virtual machine is a copy and needs a machine id of its own; %s\n",
			cure);
		break;
	case SNOWFLAKE_STATE_SPENT:
		pr_err("spent: the layout's time field has run out, so no ids; check the wall clock, or reload with another layout\n");
		break;
	}
}

static void collect(struct snowflake_info *info)
{
	struct snowflake_clock_status clock;
	bool cloned;

	*info = (struct snowflake_info){
		.size = sizeof(*info),
		.magic = SNOWFLAKE_INFO_MAGIC,
		.layout = snowflake_params.layout,
		.version = SNOWFLAKE_VERSION,
		.machine_count = snowflake_params.machine_count,
	};

	snowflake_clock_status(&clock);
	info->clock_ns = clock.now.time;
	info->offset_ns = clock.offset;
	info->clock_steps = clock.steps;

	cloned = snowflake_grant_describe(info);
	snowflake_mark_describe(info);
	info->state = state_of(info->error, cloned, &clock);
}

static void refresh(struct snowflake_info *info)
{
	spin_lock(&status_lock);
	collect(info);
	if (info->state != last_state)
		log_state(info);
	last_state = info->state;
	spin_unlock(&status_lock);
}

void snowflake_status_get(struct snowflake_info *info)
{
	refresh(info);
	snowflake_incarnation_describe(info);
	snowflake_draw_describe(info);
}

/* Logs a change of state, and lets those who wait see it. */
void snowflake_status_update(void)
{
	struct snowflake_info info;

	refresh(&info);
	snowflake_queue_review();
}

static void watch(struct work_struct *work);
static DECLARE_DELAYED_WORK(watch_work, watch);

static void watch(struct work_struct *work)
{
	snowflake_mark_expire();
	snowflake_status_update();
	queue_delayed_work(system_power_efficient_wq, &watch_work, round_jiffies_relative(HZ));
}

/* Runs the watcher soon. For any context. */
void snowflake_status_changed(void)
{
	mod_delayed_work(system_power_efficient_wq, &watch_work, 0);
}

void __init snowflake_status_init(void)
{
	watch(NULL);
}

void snowflake_status_exit(void)
{
	cancel_delayed_work_sync(&watch_work);
}
