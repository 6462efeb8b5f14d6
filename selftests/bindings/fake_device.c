// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, this takes the place of the device. Threads take turns in the native guest, so
 * only on the host can they really race for a run. Runs here are mostly short, follow each
 * other without a gap, and often end early, and some calls find the tick full.
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Forked children share it. */
static struct {
	struct snowflake_page page;
	__u64 drawn;
} * device;
static int device_fd;

static __attribute__((constructor)) void make_device(void)
{
	device_fd = memfd_create("snowflake", MFD_CLOEXEC);
	if (ftruncate(device_fd, sizeof(*device)))
		abort();
	device = mmap(NULL, sizeof(*device), PROT_READ | PROT_WRITE, MAP_SHARED, device_fd, 0);
	device->page.generation = 1;
}

int open64(const char *file, int oflag, ...)
{
	va_list args;
	int mode;

	if (!strcmp(file, "/dev/snowflake"))
		return fcntl(device_fd, F_DUPFD_CLOEXEC, 0);

	va_start(args, oflag);
	mode = va_arg(args, int);
	va_end(args);
	return syscall(SYS_openat, AT_FDCWD, file, oflag, mode);
}

/* The packages call it by its plain name, which glibc's header hides. */
int plain_open(const char *file, int oflag, ...) __asm__("open")
	__attribute__((alias("open64"), nonnull));

static int reserve(struct snowflake_reserve *req)
{
	__u64 *generation = &device->page.generation;

	if (random() % 64 == 0) {
		errno = EAGAIN;
		return -1;
	}

	req->count = 1 + random() % (random() % 16 ? 8 : 256);
	req->first = 1 + __atomic_fetch_add(&device->drawn, req->count, __ATOMIC_SEQ_CST);
	req->stride = 1;
	req->generation = __atomic_add_fetch(generation, random() % 2, __ATOMIC_SEQ_CST);
	if (random() % 8 == 0)
		__atomic_add_fetch(generation, 1, __ATOMIC_SEQ_CST);
	return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
	struct snowflake_info *info;
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	if (request == SNOWFLAKE_IOC_RESERVE)
		return reserve(arg);
	if (request != SNOWFLAKE_IOC_INFO)
		return syscall(SYS_ioctl, fd, request, arg);

	info = arg;
	info->magic = SNOWFLAKE_INFO_MAGIC;
	info->layout = *snowflake_preset(0);
	info->incarnation = 1;
	return 0;
}
