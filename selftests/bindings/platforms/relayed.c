// SPDX-License-Identifier: GPL-2.0-only
/* The emulated half of relay.h. Only one thread may draw. */

#include <errno.h>
#include <linux/snowflake.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "relay.h"

int ioctl(int fd, unsigned long request, ...)
{
	struct iovec packet[2];
	int word = request;
	va_list args;
	__u32 *arg;

	va_start(args, request);
	arg = va_arg(args, __u32 *);
	va_end(args);

	if (_IOC_TYPE(request) != SNOWFLAKE_IOC_TYPE)
		return syscall(SYS_ioctl, fd, request, arg);

	/* Each of our structures begins with its size. */
	packet[0] = (struct iovec){ &word, sizeof(word) };
	packet[1] = (struct iovec){ arg, *arg };
	if (writev(RELAY_FD, packet, 2) < 0 || readv(RELAY_FD, packet, 2) <= 0)
		return -1;
	errno = word;
	return word ? -1 : 0;
}
