// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../util/message.h"
#include "socket.h"

/* See sd_listen_fds(3). */
#define PASSED_FD 3

static bool is_passed(void)
{
	return strtol(getenv("LISTEN_PID") ?: "", NULL, 10) == getpid();
}

static int new_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot make a socket: %m");
	return fd;
}

/* A server that was killed leaves its socket behind. Nothing else is removed. */
static void remove_dead(const struct sockaddr_un *address)
{
	const char *path = address->sun_path;
	struct stat st;
	int fd;

	if (lstat(path, &st))
		return;
	if (!S_ISSOCK(st.st_mode))
		die(EXIT_FAILURE, "cannot listen on %s: it exists, and is not a socket", path);

	fd = new_socket();
	if (!connect(fd, (const struct sockaddr *)address, sizeof(*address)) || errno == EAGAIN)
		die(EXIT_FAILURE, "cannot listen on %s: another server does", path);
	if (errno != ECONNREFUSED || unlink(path))
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	close(fd);
}

int socket_listen(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t size = strlen(path);
	int fd;

	if (is_passed()) {
		if (fcntl(PASSED_FD, F_SETFL, O_NONBLOCK))
			die(EXIT_FAILURE, "cannot use the socket that systemd passed: %m");
		return PASSED_FD;
	}

	if (!size || size >= sizeof(address.sun_path))
		die(EXIT_USAGE, "--serve " QUOTED " is not a path of 1 to %zu bytes", path,
		    sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, size + 1);
	remove_dead(&address);

	fd = new_socket();
	if (bind(fd, (const struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	return fd;
}

void socket_remove(const char *path)
{
	if (!is_passed())
		unlink(path);
}
