// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, this takes the place of the device for a program whose calls of it never overlap.
 * It gives ids by the real clock, and makes a system call wherever the device would need one.
 * The layout is twitter, with as many sequence bits as SEQUENCE_BITS says.
 */

/* glibc says that poll() only writes its array. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct snowflake_layout layout;
static struct snowflake_page *page;
static int device_fd = -1;
static __u64 last_tick, used;

static int open_device(void)
{
	const char *bits = getenv("SEQUENCE_BITS");

	layout = *snowflake_preset(0);
	if (bits) {
		layout.sequence_bits = strtol(bits, NULL, 10);
		layout.machine_bits = 22 - layout.sequence_bits;
		layout.worker_bits = 0;
	}

	device_fd = memfd_create("snowflake", MFD_CLOEXEC);
	if (ftruncate(device_fd, sizeof(*page)))
		return -1;
	page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE, MAP_SHARED, device_fd, 0);
	return device_fd;
}

int open64(const char *file, int oflag, ...)
{
	va_list args;
	int mode;

	va_start(args, oflag);
	mode = va_arg(args, int);
	va_end(args);
	if (!strcmp(file, "/dev/snowflake"))
		return open_device();
	return syscall(SYS_openat, AT_FDCWD, file, oflag, mode);
}

/* The packages call it by its plain name, which glibc's header hides. */
int plain_open(const char *file, int oflag, ...) __asm__("open")
	__attribute__((alias("open64"), nonnull));

static int reserve(struct snowflake_reserve *req)
{
	struct timespec now;
	__u64 tick;

	clock_gettime(CLOCK_REALTIME, &now);
	tick = now.tv_sec * 1000 + now.tv_nsec / 1000000 - layout.epoch_ms;
	if (tick > last_tick) {
		last_tick = tick;
		used = 0;
		page->generation++;
	}

	if (used >> layout.sequence_bits) {
		errno = EAGAIN;
		return -1;
	}
	req->count = MIN(req->count, (1ULL << layout.sequence_bits) - used);
	req->first = last_tick << (layout.machine_bits + layout.sequence_bits) | used;
	req->stride = 1;
	req->generation = page->generation;
	used += req->count;
	return 0;
}

static void wait_for_tick(void)
{
	__u64 ms = layout.epoch_ms + last_tick + 1;

	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME,
			&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}

static int reserve_or_wait(int fd, struct snowflake_reserve *req)
{
	while (reserve(req)) {
		if (req->flags & SNOWFLAKE_DRAW_NOWAIT || fcntl(fd, F_GETFL) & O_NONBLOCK)
			return -1;
		wait_for_tick();
	}
	return 0;
}

/* A wait for the device alone ends with the tick. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	struct timespec time = { timeout / 1000, timeout % 1000 * 1000000L };

	if (nfds != 1 || fds->fd != device_fd)
		return ppoll(fds, nfds, timeout < 0 ? NULL : &time, NULL);

	wait_for_tick();
	fds->revents = POLLIN;
	return 1;
}

int ioctl(int fd, unsigned long request, ...)
{
	struct snowflake_info *info;
	va_list args;
	int result;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	result = syscall(SYS_ioctl, fd, request, arg);
	if (request == SNOWFLAKE_IOC_RESERVE)
		return reserve_or_wait(fd, arg);
	if (request != SNOWFLAKE_IOC_INFO)
		return result;

	info = arg;
	info->magic = SNOWFLAKE_INFO_MAGIC;
	info->layout = layout;
	info->incarnation = 1;
	return 0;
}
