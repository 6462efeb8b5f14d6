// SPDX-License-Identifier: MIT
/*
 * This host's files as a store. A key is a path, and a symbolic link is followed.
 * A file survives a power cut whole: a reader finds the old contents or the new.
 * Beside PATH live PATH.lock and, briefly, PATH.new. Any number of processes may
 * race. Files have no revisions, so a swap compares their contents.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "../../util/file.h"
#include "../backend.h"

#define NAME_ROOM (PATH_MAX + sizeof(".lock"))

static int file_get(struct endpoint *endpoint, struct store_entry *entry, struct fault *fault)
{
	struct value *value = &entry->value;
	ssize_t size = file_read(entry->key, value->text, sizeof(value->text), fault);

	(void)endpoint;
	entry->revision = size >= 0;
	value->size = size >= 0 ? size : 0;
	return size >= 0 || size == -ENOENT ? 0 : size;
}

static int replace(const char *path, const struct value *value, struct fault *fault)
{
	char fresh[NAME_ROOM];
	int fd, err = 0;

	snprintf(fresh, sizeof(fresh), "%s.new", path);
	unlink(fresh);
	fd = open(fresh, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return file_cannot(fault, "create", fresh);

	if (dprintf(fd, "%s", value->text) < 0 || fsync(fd))
		err = file_cannot(fault, "write", fresh);
	if (close(fd) && !err)
		err = file_cannot(fault, "write", fresh);
	if (!err && rename(fresh, path))
		err = file_cannot(fault, "replace", path);
	if (err)
		unlink(fresh);
	return err ?: file_sync_parent(path, fault);
}

static int compare(const struct store_entry *old, struct fault *fault)
{
	struct store_entry now = *old;
	int err = file_get(NULL, &now, fault);

	if (err)
		return err;
	if (now.revision != old->revision || !value_equal(&now.value, &old->value))
		return fail(fault, EAGAIN, "something else has changed %s", old->key);
	return 0;
}

static int file_swap(struct endpoint *endpoint, struct store_entry *entry,
		     const struct value *value, struct fault *fault)
{
	char target[PATH_MAX], lock[NAME_ROOM];
	const char *path = entry->key;
	int fd, err;

	(void)endpoint;
	if (realpath(path, target))
		path = target;
	else if (errno != ENOENT)
		return file_cannot(fault, "find", path);

	/* Whoever can open a lock can hold it for ever, hence the mode. */
	snprintf(lock, sizeof(lock), "%s.lock", path);
	fd = open(lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0)
		return file_cannot(fault, "open", lock);

	err = flock(fd, LOCK_EX) ? file_cannot(fault, "lock", lock) : compare(entry, fault);
	if (!err)
		err = replace(path, value, fault);
	if (!err)
		entry->revision = 1;
	close(fd);
	return err;
}

/* It has no endpoints to open, and nothing to list. */
const struct store_backend file_backend = {
	.read = file_get,
	.swap = file_swap,
};
