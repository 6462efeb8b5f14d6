// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "module.h"

#define SYSFS "/sys/class/misc/snowflake"

static int cannot(struct fault *fault, const char *verb, const char *name)
{
	if (errno == ENOENT || errno == ENODEV)
		return fail(fault, ENODEV, "the module is not loaded");
	return fail(fault, EPERM, "cannot %s " SYSFS "/%s: %m", verb, name);
}

/* A failure stays in *@err, so that a caller can read many files and check once. */
static uint64_t number(const struct load *load, const char *name, int *err, struct fault *fault)
{
	int fd = openat(load->directory, name, O_RDONLY | O_CLOEXEC);
	char text[32] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		*err = cannot(fault, "read", name);
	if (fd >= 0)
		close(fd);
	return strtoull(text, NULL, 10);
}

static int look(struct load *load, struct fault *fault)
{
	struct snowflake_layout *layout = &load->info.layout;
	int err = 0;

	layout->epoch_ms = number(load, "epoch_ms", &err, fault);
	layout->tick_ms = number(load, "tick_ms", &err, fault);
	layout->time_bits = number(load, "time_bits", &err, fault);
	layout->machine_bits = number(load, "machine_bits", &err, fault);
	layout->sequence_bits = number(load, "sequence_bits", &err, fault);
	layout->flags = number(load, "machine_low", &err, fault) ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
	load->info.flags = number(load, "managed", &err, fault) ? SNOWFLAKE_INFO_MANAGED : 0;
	load->info.machine_id = number(load, "machine_id", &err, fault);
	load->info.clones = number(load, "clones", &err, fault);
	load->info.clock_ns = number(load, "clock_ns", &err, fault);
	load->id = number(load, "load_id", &err, fault);
	load->mark_ms = number(load, "mark_ms", &err, fault);
	return err;
}

int load_open(struct load *load, struct fault *fault)
{
	int err;

	*load = (struct load){ .directory = open(SYSFS, O_PATH | O_DIRECTORY | O_CLOEXEC) };
	if (load->directory < 0)
		return cannot(fault, "open", "");

	/* Only root can open this file, so nobody else can hold the lock. */
	load->lock = openat(load->directory, "mark_ms", O_RDONLY | O_CLOEXEC);
	if (load->lock < 0 || flock(load->lock, LOCK_EX))
		err = cannot(fault, "lock", "mark_ms");
	else
		err = look(load, fault);
	if (err)
		load_close(load);
	return err;
}

void load_close(struct load *load)
{
	if (load->lock >= 0)
		close(load->lock);
	close(load->directory);
}

int load_order(struct load *load, const char *name, int64_t ms, struct fault *fault)
{
	int fd = openat(load->directory, name, O_WRONLY | O_CLOEXEC), err = 0;

	if (fd < 0 || dprintf(fd, "%" PRId64, ms) < 0)
		err = cannot(fault, "write", name);
	if (fd >= 0)
		close(fd);
	return err ?: look(load, fault);
}

bool load_has_ended(uint64_t id, uint64_t *ms)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char wanted[64], entry[8192], *found = NULL;

	if (log < 0)
		return false;

	snprintf(wanted, sizeof(wanted), ";snowflake: load %016" PRIx64 " has ended below ", id);
	while (!found) {
		ssize_t size = read(log, entry, sizeof(entry) - 1);

		/* EPIPE only means that older entries were overwritten. */
		if (size < 0 && errno == EPIPE)
			continue;
		if (size <= 0)
			break;
		entry[size] = '\0';
		/* The kernel's own level "info", which no process can write. */
		if (!strncmp(entry, "6,", 2) &&
		    !strncmp(strchrnul(entry, ';'), wanted, strlen(wanted)))
			found = strchr(entry, ';') + strlen(wanted);
	}
	close(log);

	if (found)
		*ms = strtoull(found, NULL, 10);
	return found;
}
