// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../util/message.h"
#include "run.h"

#ifndef RUN_DIRECTORY
#define RUN_DIRECTORY "/run/snowflaked"
#endif

/* A file is made under this name, and then renamed. */
#define DRAFT "draft"

struct path {
	char text[sizeof(RUN_DIRECTORY) + 16];
};

static struct path path_of(const char *name)
{
	struct path path = { RUN_DIRECTORY "/" };

	memcpy(path.text + sizeof(RUN_DIRECTORY), name, strlen(name) + 1);
	return path;
}

void run_remove(const char *name)
{
	unlink(path_of(name).text);
}

static int open_private(const char *name)
{
	return open(path_of(name).text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static int open_draft(void)
{
	run_remove(DRAFT);
	return open_private(DRAFT);
}

static int publish(int draft, const char *name)
{
	return fchmod(draft, 0644) ?: rename(path_of(DRAFT).text, path_of(name).text);
}

static int take_lock(int fd)
{
	return fd < 0 ? fd : fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK });
}

/*
 * Any user who can read a file can put a read lock on it, which would keep the daemon
 * from starting. So daemons exclude each other with the private file "guard". The public
 * "lock" only shows that one runs, and is locked before anyone else can open it. Both
 * stay open.
 */
void run_lock(void)
{
	int lock;

	if (!mkdir(RUN_DIRECTORY, 0755))
		chmod(RUN_DIRECTORY, 0755);
	else if (errno != EEXIST)
		die(EXIT_FAILURE, "cannot create " RUN_DIRECTORY ": %m");

	if (take_lock(open_private("guard"))) {
		if (errno == EAGAIN)
			die(EXIT_FAILURE, "another snowflaked is running; stop it first");
		die(EXIT_FAILURE, "cannot lock " RUN_DIRECTORY "/guard: %m");
	}

	lock = open_draft();
	if (take_lock(lock) || publish(lock, "lock"))
		die(EXIT_FAILURE, "cannot lock " RUN_DIRECTORY "/lock: %m");
}

void *run_map(const char *name, size_t size)
{
	int fd = open_private(name);
	void *memory = MAP_FAILED;

	if (fd >= 0) {
		errno = posix_fallocate(fd, 0, size);
		if (!errno)
			memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	if (memory == MAP_FAILED)
		say("cannot keep " RUN_DIRECTORY "/%s: %m", name);
	if (fd >= 0)
		close(fd);
	return memory == MAP_FAILED ? NULL : memory;
}

/* If /run is full the file is still published, empty, so that a warning shows. */
int run_publish(const char *name, const char *line)
{
	int draft = open_draft(), written, err;

	if (draft < 0)
		return -1;
	written = dprintf(draft, "%s\n", line);
	err = publish(draft, name);
	close(draft);
	return written < 0 ? -1 : err;
}
