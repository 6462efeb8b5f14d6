// SPDX-License-Identifier: GPL-2.0-only
/*
 * /sys/class/misc/snowflake/: fields of struct snowflake_info, one a file, and the files
 * of snowflake-guard. To open the device instead, the guard would make rmmod fail.
 */

#include <linux/capability.h>
#include <linux/device.h>
#include <linux/snowflake_layout.h>
#include <linux/sysfs.h>

#include "cursor.h"
#include "incarnation.h"
#include "mark.h"
#include "params.h"
#include "status.h"
#include "sysfs.h"

#define INFO_ATTR(name, format, value)						\
	static ssize_t name##_show(struct device *dev,				\
				   struct device_attribute *attr, char *buf)	\
	{									\
		struct snowflake_info info;					\
										\
		snowflake_status_get(&info);					\
		return sysfs_emit(buf, format "\n", value);			\
	}									\
	static DEVICE_ATTR_RO(name)

INFO_ATTR(state, "%s", snowflake_state_name(info.state));
INFO_ATTR(layout, "%s", info.layout.name);
INFO_ATTR(epoch_ms, "%llu", info.layout.epoch_ms);
INFO_ATTR(tick_ms, "%u", info.layout.tick_ms);
INFO_ATTR(time_bits, "%u", info.layout.time_bits);
INFO_ATTR(machine_bits, "%u", info.layout.machine_bits);
INFO_ATTR(machine_shift, "%u", snowflake_machine_shift(&info.layout));
INFO_ATTR(sequence_bits, "%u", info.layout.sequence_bits);
INFO_ATTR(machine_low, "%d", !!(info.layout.flags & SNOWFLAKE_LAYOUT_MACHINE_LOW));
INFO_ATTR(worker_bits, "%u", info.layout.worker_bits);
INFO_ATTR(end_ms, "%llu", snowflake_tick_start_ms(snowflake_params.end_tick));
INFO_ATTR(offset_ns, "%lld", info.offset_ns);
INFO_ATTR(detects_clones, "%d", !!(info.flags & SNOWFLAKE_INFO_DETECTS_CLONES));
INFO_ATTR(machine_count, "%llu", info.machine_count);
/* Signed, so that "no machine" and "forever" read as -1. */
INFO_ATTR(machine_id, "%lld", info.machine_id);
INFO_ATTR(not_before_ms, "%lld", info.not_before_ms);
INFO_ATTR(not_after_ms, "%lld", info.not_after_ms);
INFO_ATTR(ids, "%llu", info.ids);
INFO_ATTR(waits, "%llu", info.waits);
INFO_ATTR(refusals, "%llu", info.refusals);
INFO_ATTR(clock_steps, "%llu", info.clock_steps);
INFO_ATTR(clones, "%llu", info.clones);
INFO_ATTR(clock_ns, "%lld", info.clock_ns);
INFO_ATTR(managed, "%d", !!(info.flags & SNOWFLAKE_INFO_MANAGED));
INFO_ATTR(load_id, "%llu", snowflake_load_id);

/* Rounds @ms up to a tick, but not past the layout's end. */
static u64 tick_from(u64 ms)
{
	const struct snowflake_layout *l = &snowflake_params.layout;

	return min(DIV_ROUND_UP_ULL(ms - min(ms, l->epoch_ms), l->tick_ms),
		   snowflake_params.end_tick);
}

static int parse_order(const char *buf, s64 *ms)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return snowflake_params.managed ? -EBUSY : kstrtos64(buf, 10, ms);
}

static ssize_t fresh_ms_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", snowflake_tick_start_ms(snowflake_cursor_fresh_tick()));
}

static ssize_t fresh_ms_store(struct device *dev, struct device_attribute *attr, const char *buf,
			      size_t size)
{
	s64 ms;
	int err = parse_order(buf, &ms);

	if (err || ms < 0)
		return err ?: -EINVAL;

	snowflake_mark_start_at(tick_from(ms));
	return size;
}
static DEVICE_ATTR_RW(fresh_ms);

static ssize_t mark_ms_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u64 mark = snowflake_mark_read();

	if (mark != SNOWFLAKE_MARK_CLOSED && mark != SNOWFLAKE_MARK_NONE)
		mark = snowflake_tick_start_ms(mark);
	return sysfs_emit(buf, "%lld\n", mark);
}

static ssize_t mark_ms_store(struct device *dev, struct device_attribute *attr, const char *buf,
			     size_t size)
{
	s64 ms;
	int err = parse_order(buf, &ms);

	if (err || ms < -1)
		return err ?: -EINVAL;

	snowflake_mark_set(ms < 0 ? SNOWFLAKE_MARK_NONE : tick_from(ms));
	snowflake_status_update();
	return size;
}
static DEVICE_ATTR_ADMIN_RW(mark_ms);

static struct attribute *snowflake_attrs[] = {
	&dev_attr_state.attr,
	&dev_attr_layout.attr,
	&dev_attr_epoch_ms.attr,
	&dev_attr_tick_ms.attr,
	&dev_attr_time_bits.attr,
	&dev_attr_machine_bits.attr,
	&dev_attr_machine_shift.attr,
	&dev_attr_sequence_bits.attr,
	&dev_attr_machine_low.attr,
	&dev_attr_worker_bits.attr,
	&dev_attr_end_ms.attr,
	&dev_attr_offset_ns.attr,
	&dev_attr_detects_clones.attr,
	&dev_attr_machine_id.attr,
	&dev_attr_machine_count.attr,
	&dev_attr_not_before_ms.attr,
	&dev_attr_not_after_ms.attr,
	&dev_attr_ids.attr,
	&dev_attr_waits.attr,
	&dev_attr_refusals.attr,
	&dev_attr_clock_steps.attr,
	&dev_attr_clones.attr,
	&dev_attr_clock_ns.attr,
	&dev_attr_managed.attr,
	&dev_attr_load_id.attr,
	&dev_attr_fresh_ms.attr,
	&dev_attr_mark_ms.attr,
	NULL
};

static const struct attribute_group snowflake_group = { .attrs = snowflake_attrs };

const struct attribute_group *snowflake_groups[] = { &snowflake_group, NULL };
