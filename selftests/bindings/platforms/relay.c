// SPDX-License-Identifier: GPL-2.0-only
/* relay COMMAND...: runs it, and makes the ioctls that it sends. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "relay.h"

static void serve(int peer)
{
	int device = open("/dev/snowflake", O_RDONLY | O_NONBLOCK);
	int packet[256];
	ssize_t size;

	if (device < 0)
		err(1, "/dev/snowflake");
	while ((size = read(peer, packet, sizeof(packet))) > 0) {
		packet[0] = ioctl(device, packet[0], packet + 1) ? errno : 0;
		if (write(peer, packet, size) != size)
			err(1, "write");
	}
}

int main(int argc, char **argv)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		err(1, "socketpair");
	child = fork();
	if (!child) {
		close(ends[0]);
		serve(ends[1]);
		return 0;
	}
	if (child > 0 && dup2(ends[0], RELAY_FD) >= 0)
		execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
