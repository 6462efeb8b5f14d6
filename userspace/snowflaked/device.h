/* SPDX-License-Identifier: MIT */
/* The module, as the daemon sees it. */
#ifndef DAEMON_DEVICE_H
#define DAEMON_DEVICE_H

#include <linux/snowflake.h>
#include <stdbool.h>

#include "../util/fault.h"

/**
 * struct device
 * @ioctl: returns 0 or a negative errno value
 * @wait: sleeps for @ms, until the wall clock is set, or until there is no valid
 *	grant, and says whether there is none
 */
struct device {
	int (*ioctl)(struct device *device, unsigned long command, void *argument);
	bool (*wait)(struct device *device, int ms);
};

/* It stays open, so the module cannot be replaced under the daemon. NULL on failure. */
struct device *device_open(const char *path, struct fault *fault);

#endif /* DAEMON_DEVICE_H */
