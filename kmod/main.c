// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/snowflake: one source of unique, time-ordered 64-bit ids for a host.
 *
 * The module remembers nothing from one load to the next: snowflake-guard or snowflaked
 * does. Without them, a reload or a reboot repeats no id as long as the wall clock is
 * right, because both wait for it to reach the last tick used, and loading begins on a
 * tick after the wall clock's.
 */

#include <linux/delay.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/reboot.h>

#include "clock.h"
#include "cursor.h"
#include "device.h"
#include "events.h"
#include "expiry.h"
#include "grant.h"
#include "incarnation.h"
#include "mark.h"
#include "params.h"
#include "queue.h"
#include "status.h"

#define WAIT_MAX (2ULL * NSEC_PER_SEC)

/* Sleeps until @clock reaches @time, unless that would take over WAIT_MAX. */
static bool wait_for(u64 (*clock)(void), u64 time)
{
	ktime_t deadline = ktime_add_ns(ktime_get(), WAIT_MAX);
	u64 now;

	while ((now = clock()) < time) {
		if ((s64)(time - now) > ktime_sub(deadline, ktime_get()))
			return false;
		/* In halves, since a long sleep is rounded up coarsely. */
		fsleep(div_u64(time - now, 2 * NSEC_PER_USEC) + 50);
	}
	return true;
}

/* Call once no more ids can be drawn. */
static void wait_out_lead(void)
{
	/* An earlier load may have used the ticks before our first, even if we drew no id. */
	u64 fresh = max(snowflake_cursor_fresh_tick(), snowflake_clock_first_tick());

	if (fresh && !wait_for(ktime_get_real_ns, snowflake_tick_start(fresh - 1)))
		pr_warn("unloaded ahead of the wall clock; unless the host is guarded, load with not_before_ms=%llu, or ids can repeat\n",
			snowflake_tick_start_ms(fresh));
}

static int going_down(struct notifier_block *block, unsigned long action, void *data)
{
	snowflake_mark_set(SNOWFLAKE_MARK_CLOSED);
	wait_out_lead();
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = { .notifier_call = going_down };

static u64 __init id_clock(void)
{
	return snowflake_clock_read().time;
}

static int __init snowflake_init(void)
{
	int err;

	/* vmgenid and the RTC can be probed asynchronously. */
	if (IS_BUILTIN(CONFIG_SNOWFLAKE))
		wait_for_device_probe();

	err = snowflake_params_parse();
	if (err)
		return err;

	err = snowflake_incarnation_init();
	if (err)
		return err;

	err = snowflake_events_init(snowflake_status_changed);
	if (err)
		return err;

	snowflake_clock_init();
	snowflake_expiry_init();
	snowflake_mark_init();
	snowflake_grant_init();
	snowflake_queue_init();

	err = snowflake_incarnation_watch();
	if (err)
		goto err_events;

	/* So that even the first caller need not wait. */
	wait_for(id_clock, snowflake_tick_start(snowflake_clock_first_tick()));

	err = snowflake_device_init();
	if (err)
		goto err_watch;

	snowflake_status_init();
	register_reboot_notifier(&reboot_notifier);
	return 0;

err_watch:
	snowflake_incarnation_unwatch();
	snowflake_status_exit();
err_events:
	snowflake_events_exit();
	return err;
}

static void __exit snowflake_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	snowflake_device_exit();
	snowflake_incarnation_unwatch();
	/* With no file open, nothing starts the timers again. They can start the watcher. */
	snowflake_queue_exit();
	snowflake_expiry_exit();
	snowflake_status_exit();
	snowflake_events_exit();

	/* snowflake-guard reads this line, and brings the mark on disk down to it. */
	if (!snowflake_params.managed)
		pr_info("load %016llx has ended below %llu\n", snowflake_load_id,
			snowflake_tick_start_ms(snowflake_cursor_fresh_tick()));
	wait_out_lead();
}

/* When built in, start after vmgenid has bound and the RTC has set the wall clock. */
late_initcall(snowflake_init);
module_exit(snowflake_exit);

MODULE_DESCRIPTION("Unique, time-ordered 64-bit ids");
MODULE_LICENSE("GPL");
MODULE_VERSION(SNOWFLAKE_VERSION);
