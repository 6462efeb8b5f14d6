// SPDX-License-Identifier: MIT

#include <errno.h>
#include <poll.h>
#include <snowflake.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>

#include "device.h"

static struct snowflake *handle;

/* Readable once the wall clock has been set, or the host has resumed. */
static int clock_watch;

static int device_ioctl(struct device *device, unsigned long command, void *argument)
{
	(void)device;
	return ioctl(snowflake_fd(handle), command, argument) ? -errno : 0;
}

/* Setting the timer again also makes it unreadable until the next change. */
static void watch_clock(void)
{
	struct itimerspec never = { 0 };

	timerfd_settime(clock_watch, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
}

static bool device_wait(struct device *device, int ms)
{
	struct pollfd wanted[] = {
		{ .fd = clock_watch, .events = POLLIN },
		{ .fd = snowflake_fd(handle), .events = POLLPRI },
	};

	(void)device;
	poll(wanted, 2, ms);
	/* POLLERR cannot be masked and a grant does not clear it, so sleep without the device. */
	if (wanted[1].revents == POLLERR)
		poll(wanted, 1, ms);
	if (wanted[0].revents && ms)
		watch_clock();
	return wanted[1].revents & POLLPRI;
}

struct device *device_open(const char *path, struct fault *fault)
{
	static struct device device = { device_ioctl, device_wait };

	/* A strict handle maps nothing. */
	handle = snowflake_open(path, SNOWFLAKE_STRICT);
	if (!handle) {
		if (errno == ENOENT || errno == ENODEV)
			fault_set(
				fault,
				"the module is not loaded; run 'sudo modprobe snowflake managed=1', or boot with snowflake.managed=1 if it is built in");
		else if (errno == ENOTTY)
			fault_set(fault, "%s is not a snowflake device", path);
		else
			fault_set(fault, "cannot open %s: %m", path);
		return NULL;
	}

	clock_watch = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	if (clock_watch < 0) {
		fault_set(fault, "cannot create a timer: %m");
		return NULL;
	}
	watch_clock();
	return &device;
}
