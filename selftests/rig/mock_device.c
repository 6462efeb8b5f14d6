// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, this takes the place of the device, on the host. It has two modes.
 *
 * For benchmarks, it gives ids by the real clock, and makes a system call wherever the device
 * would need one. Calls of it must not overlap. The layout is twitter, with as many sequence
 * bits as SEQUENCE_BITS says.
 *
 * With SHORT_RUNS set, it is for races, since threads take turns in the native guest. Runs are
 * mostly short, follow each other without a gap, and often end early, and some calls find the
 * tick full.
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
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Forked children share it. */
static struct {
	struct snowflake_page page;
	__u64 last_tick, used;
} * device;
static struct snowflake_layout layout;
static char device_path[32];
static int last_opened = -1;
static bool short_runs;

static __attribute__((constructor)) void make_device(void)
{
	const char *bits = getenv("SEQUENCE_BITS");
	int fd = memfd_create("snowflake", MFD_CLOEXEC);

	short_runs = getenv("SHORT_RUNS");
	layout = *snowflake_preset(0);
	if (bits) {
		layout.sequence_bits = strtol(bits, NULL, 10);
		layout.machine_bits = 22 - layout.sequence_bits;
		layout.worker_bits = 0;
	}

	if (ftruncate(fd, sizeof(*device)))
		abort();
	device = mmap(NULL, sizeof(*device), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	device->page.generation = 1;
	snprintf(device_path, sizeof(device_path), "/proc/self/fd/%d", fd);
}

int open64(const char *file, int oflag, ...)
{
	va_list args;
	int mode;

	va_start(args, oflag);
	mode = va_arg(args, int);
	va_end(args);
	if (strcmp(file, "/dev/snowflake") != 0)
		return syscall(SYS_openat, AT_FDCWD, file, oflag, mode);

	last_opened = syscall(SYS_openat, AT_FDCWD, device_path, O_RDONLY | O_CLOEXEC);
	return last_opened;
}

/* The packages call it by its plain name, which glibc's header hides. */
int plain_open(const char *file, int oflag, ...) __asm__("open")
	__attribute__((alias("open64"), nonnull));

static int reserve_short_run(struct snowflake_reserve *req)
{
	__u64 *generation = &device->page.generation;

	if (random() % 64 == 0) {
		errno = EAGAIN;
		return -1;
	}

	req->count = 1 + random() % (random() % 16 ? 8 : 256);
	req->first = 1 + __atomic_fetch_add(&device->used, req->count, __ATOMIC_SEQ_CST);
	req->stride = 1;
	req->generation = __atomic_add_fetch(generation, random() % 2, __ATOMIC_SEQ_CST);
	if (random() % 8 == 0)
		__atomic_add_fetch(generation, 1, __ATOMIC_SEQ_CST);
	return 0;
}

static int reserve(struct snowflake_reserve *req)
{
	struct timespec now;
	__u64 tick;

	clock_gettime(CLOCK_REALTIME, &now);
	tick = now.tv_sec * 1000 + now.tv_nsec / 1000000 - layout.epoch_ms;
	if (tick > device->last_tick) {
		device->last_tick = tick;
		device->used = 0;
		device->page.generation++;
	}

	if (device->used >> layout.sequence_bits) {
		errno = EAGAIN;
		return -1;
	}
	req->count = MIN(req->count, (1ULL << layout.sequence_bits) - device->used);
	req->first = device->last_tick << 22 | device->used;
	req->stride = 1;
	req->generation = device->page.generation;
	device->used += req->count;
	return 0;
}

static void wait_for_tick(void)
{
	__u64 ms = layout.epoch_ms + device->last_tick + 1;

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

	if (nfds != 1 || fds->fd != last_opened || short_runs)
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

	if (request == SNOWFLAKE_IOC_RESERVE && short_runs)
		return reserve_short_run(arg);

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
