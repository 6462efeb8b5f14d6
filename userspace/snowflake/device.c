// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../util/machine.h"
#include "../util/message.h"
#include "device.h"

int device_info(struct snowflake_info *info)
{
	/* A strict handle maps no page. */
	struct snowflake *sf = snowflake_open(DEVICE, SNOWFLAKE_STRICT);
	int err;

	*info = (struct snowflake_info){ 0 };
	if (!sf)
		return -errno;

	err = snowflake_get_info(sf, info, sizeof(*info));
	snowflake_close(sf);
	return err;
}

double device_ceiling(const struct snowflake_info *info)
{
	return 1000.0 * (machine_count(info) << info->layout.sequence_bits) / info->layout.tick_ms;
}

void device_fail(int error)
{
	/* A module that fails to load leaves neither directory behind. */
	if (!access("/sys/module/snowflake", F_OK) && access("/sys/class/misc/snowflake", F_OK))
		die(EXIT_FAILURE, DEVICE
		    ": the driver is built into this kernel, but did not start; 'dmesg | grep snowflake' says why");
	die(EXIT_FAILURE, DEVICE ": %s", snowflake_strerror(error));
}

int device_administer(unsigned int request, void *arg, const char *command)
{
	struct snowflake *sf = snowflake_open(DEVICE, SNOWFLAKE_STRICT);
	int err;

	if (!sf)
		device_fail(errno);

	err = ioctl(snowflake_fd(sf), request, arg) ? -errno : 0;
	snowflake_close(sf);
	if (err == -EPERM)
		die(EXIT_FAILURE, "this needs CAP_SYS_ADMIN on the host; run 'sudo %s' there",
		    command);
	return err;
}
