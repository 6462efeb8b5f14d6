// SPDX-License-Identifier: GPL-2.0-only
/*
 * The incarnation is a random name for this copy of the running module. A grant
 * is valid only for the incarnation that it was made for, so a clone of a virtual
 * machine loses its grant by taking a new one. That needs no lock, which matters
 * because the notification can come in a hard interrupt.
 */

#include <linux/acpi.h>
#include <linux/kmod.h>
#include <linux/notifier.h>
#include <linux/platform_device.h>
#include <linux/random.h>
#include <linux/snowflake.h>

#include "compat.h"
#include "events.h"
#include "incarnation.h"

atomic64_t snowflake_incarnation __read_mostly;
u64 snowflake_load_id __ro_after_init;

static atomic64_t clones;
static bool detects_clones __ro_after_init;

static void reincarnate(void)
{
	atomic64_set(&snowflake_incarnation, get_random_u64() ?: 1);
}

/* The random generator has been reseeded, so each clone draws its own name. */
static int vm_forked(struct notifier_block *block, unsigned long action, void *data)
{
	reincarnate();
	snowflake_generation_bump();
	atomic64_inc(&clones);
	snowflake_events_announce();
	return NOTIFY_OK;
}

static struct notifier_block vm_fork_notifier = { .notifier_call = vm_forked };

static int __init is_vmgenid(struct device *dev, void *unused)
{
	bool bound;

	device_lock(dev);
	bound = dev->driver && !strcmp(dev->driver->name, "vmgenid");
	device_unlock(dev);
	return bound;
}

/* Registering for the notification succeeds even where none can ever come. */
static bool __init vmgenid_is_bound(void)
{
#ifdef CONFIG_ACPI
	if (acpi_bus_for_each_dev(is_vmgenid, NULL) > 0)
		return true;
#endif
	return bus_for_each_dev(&platform_bus_type, NULL, NULL, is_vmgenid) > 0;
}

void snowflake_incarnation_describe(struct snowflake_info *info)
{
	info->clones = atomic64_read(&clones);
	if (detects_clones)
		info->flags |= SNOWFLAKE_INFO_DETECTS_CLONES;
}

/* Call once the first grant is set up, since a notification can come at once. */
int __init snowflake_incarnation_watch(void)
{
	return register_random_vmfork_notifier(&vm_fork_notifier);
}

void snowflake_incarnation_unwatch(void)
{
	unregister_random_vmfork_notifier(&vm_fork_notifier);
}

int __init snowflake_incarnation_init(void)
{
	int err = wait_for_random_bytes();

	if (err)
		return err;

	/* Not MODULE_SOFTDEP(), with which modprobe would skip the guard's install rule. */
	if (IS_MODULE(CONFIG_VMGENID))
		request_module("vmgenid");

	detects_clones = SNOWFLAKE_HEARS_OF_CLONES && vmgenid_is_bound();
	reincarnate();
	snowflake_load_id = snowflake_incarnation_read();
	return 0;
}
