// SPDX-License-Identifier: MIT
/*
 * Putting a shard in the machine field, where the host's ids stay unique without that field.
 *
 * The caller need have no handle, so the host is asked by name. Each load of the module begins
 * on a fresh tick. An answer therefore holds for the other ids of one tick, and for no more.
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "shard.h"

#define COUNT_PATH "/sys/class/misc/snowflake/machine_count"

bool snowflake_opened_range;

static bool is_out_of_sight(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -EACCES || err == -EPERM;
}

static int ask_sysfs(void)
{
	int fd = open(COUNT_PATH, O_RDONLY | O_CLOEXEC), err;
	char count[4] = "";

	if (fd < 0)
		return -errno;
	err = read(fd, count, sizeof(count) - 1) < 0 ? -errno : 0;
	close(fd);
	return err ?: strcmp(count, "1\n") == 0 ? 0 : -ENOTUNIQ;
}

static int ask_device(void)
{
	struct snowflake_device device;
	int err = snowflake_device_open(&device, SNOWFLAKE_PATH);

	if (err)
		return err;
	close(device.fd);
	return device.machine_count > 1 ? -ENOTUNIQ : 0;
}

/* A container may lack sysfs or have the node elsewhere, and a sandbox may hide both by now. */
static int check_host(void)
{
	int err = ask_sysfs();

	if (is_out_of_sight(err))
		err = ask_device();
	if (is_out_of_sight(err))
		err = __atomic_load_n(&snowflake_opened_range, __ATOMIC_RELAXED) ? -ENOTUNIQ : 0;
	return err;
}

int snowflake_set_shard(const struct snowflake_layout *layout, uint64_t shard, uint64_t *id)
{
	static __thread uint64_t checked_ms = UINT64_MAX;
	uint64_t tick, ms;

	if (!snowflake_layout_valid(layout))
		return -EINVAL;
	if (shard > snowflake_machine_max(layout))
		return -ERANGE;

	tick = snowflake_tick_of(layout, *id);
	ms = snowflake_tick_to_ms(layout, tick);
	if (ms != checked_ms) {
		int err = check_host();

		if (err)
			return err;
		checked_ms = ms;
	}

	*id = snowflake_pack(layout, tick, shard, snowflake_sequence_of(layout, *id));
	return 0;
}
