// SPDX-License-Identifier: GPL-2.0-only
/*
 * hold SOCKET COUNT: opens that many connections, takes a number over each, and keeps
 * them. Prints each answer, and then "holding".
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (argc != 3)
		errx(2, "usage: hold SOCKET COUNT");
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);

	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		int fd = socket(AF_UNIX, SOCK_STREAM, 0);
		char answer[256];
		ssize_t size;

		if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
			err(1, "%s", argv[1]);
		/* This fails if we have been refused already, and the reason is there to read. */
		send(fd, "1\n", 2, MSG_NOSIGNAL);
		size = read(fd, answer, sizeof(answer));
		if (size <= 0)
			err(1, "no answer");
		fwrite(answer, size, 1, stdout);
	}
	puts("holding");
	fflush(stdout);
	pause();
	return 0;
}
