// SPDX-License-Identifier: MIT
/* Opening the device, and the calls that go to it. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "device.h"

/* A wrong path may name a FIFO or a terminal: neither may hold us. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

int snowflake_device_info(const struct snowflake_device *device, struct snowflake_info *info,
			  size_t size)
{
	info->size = size;
	return ioctl(device->fd, SNOWFLAKE_IOC_INFO, info) ? -errno : 0;
}

int snowflake_device_open(struct snowflake_device *device, const char *path)
{
	struct snowflake_info info = { 0 };
	int err;

	*device = (struct snowflake_device){ .limit = 1ULL << 63, .opener = getpid() };
	device->fd = open(path, OPEN_FLAGS);
	if (device->fd < 0)
		return errno == ENXIO ? -ENODEV : -errno;

	err = snowflake_device_info(device, &info, sizeof(info));
	if (info.magic != SNOWFLAKE_INFO_MAGIC) {
		close(device->fd);
		device->fd = -1;
		/* A sandbox that forbids the ioctl is no proof of another device. */
		return err == -EACCES ? err : -ENOTTY;
	}

	device->layout = info.layout;
	device->host = info.layout;
	device->machine_count = info.machine_count;
	device->incarnation = info.incarnation;
	return 0;
}

/*
 * Non-blocking callers have one place in the module's queue for each open file, and a fork
 * shares the file. A child that may not open the device goes on sharing, which costs it
 * only time.
 */
void snowflake_device_unshare(struct snowflake_device *device)
{
	pid_t self = getpid();
	char path[32];
	int fd;

	if (__atomic_exchange_n(&device->opener, self, __ATOMIC_RELAXED) == self)
		return;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", device->fd);
	fd = open(path, OPEN_FLAGS);
	if (fd >= 0) {
		dup3(fd, device->fd, O_CLOEXEC);
		close(fd);
	}
}

static int draw(struct snowflake_device *device, unsigned long request, void *arg)
{
	int result;

	if (device->refusal)
		return device->refusal;

	while ((result = ioctl(device->fd, request, arg)) < 0) {
		int err = -errno;

		if (err == -EAGAIN && !__atomic_load_n(&device->lent, __ATOMIC_RELAXED))
			snowflake_device_unshare(device);
		if (err != -EINTR)
			return err;
	}
	return result;
}

int snowflake_device_reserve(struct snowflake_device *device, size_t count, unsigned int flags,
			     struct snowflake_reserve *run)
{
	int err;

	*run = (struct snowflake_reserve){ .size = sizeof(*run),
					   .flags = flags,
					   .count = MIN(count, SNOWFLAKE_BATCH_MAX) };
	err = draw(device, SNOWFLAKE_IOC_RESERVE, run);
	if (err)
		return err;

	/* A run lies in one tick, so its first id speaks for all. */
	return run->first + device->offset < device->limit ? 0 : -EDOM;
}

int snowflake_device_fetch(struct snowflake_device *device, uint64_t *ids, size_t count,
			   unsigned int flags)
{
	struct snowflake_fetch req = { .size = sizeof(req),
				       .flags = flags,
				       .count = MIN(count, SNOWFLAKE_BATCH_MAX),
				       .ids = (uintptr_t)ids };
	int got = draw(device, SNOWFLAKE_IOC_FETCH, &req);

	for (int i = 0; i < got; i++) {
		ids[i] += device->offset;
		if (ids[i] >= device->limit)
			return -EDOM;
	}
	return got;
}
