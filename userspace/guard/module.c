// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "../util/message.h"
#include "module.h"

#define SYSFS "/sys/class/misc/snowflake"
#define FORGOTTEN "snowflake-guard: the loads up to here are forgotten\n"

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
	/* An older module stays loaded until the next boot. */
	if (!faccessat(load->directory, "machine_count", F_OK, 0) || errno != ENOENT)
		load->info.machine_count = number(load, "machine_count", &err, fault);
	load->info.clones = number(load, "clones", &err, fault);
	load->info.clock_ns = number(load, "clock_ns", &err, fault);
	load->id = number(load, "load_id", &err, fault);
	load->mark_ms = number(load, "mark_ms", &err, fault);
	load->fresh_ms = number(load, "fresh_ms", &err, fault);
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

/* An entry of the log is "LEVEL,...;TEXT". Level 6 is the kernel's, which no process can write. */
static void read_entry(const char *entry, uint64_t wanted, struct endings *endings)
{
	const char *text = strchrnul(entry, ';');
	uint64_t id, ms;

	if (!strcmp(text, ";" FORGOTTEN))
		endings->of_all_ms = 0;
	/* NOLINTNEXTLINE(cert-err34-c): the module has written the numbers */
	if (sscanf(entry, "6,%*[^;];snowflake: load %" SCNx64 " has ended below %" SCNu64, &id,
		   &ms) != 2)
		return;
	if (id == wanted)
		endings->of_one_ms = ms;
	if (ms > endings->of_all_ms)
		endings->of_all_ms = ms;
}

struct endings load_endings(uint64_t id)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct endings endings = { 0 };
	char entry[8192];
	ssize_t size;

	if (log < 0)
		return endings;
	/* EPIPE only means that older entries were overwritten. */
	while ((size = read(log, entry, sizeof(entry) - 1)) > 0 || (size && errno == EPIPE)) {
		entry[size < 0 ? 0 : size] = '\0';
		read_entry(entry, id, &endings);
	}
	close(log);
	return endings;
}

void load_forget_endings(void)
{
	int log = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);

	/* Not dprintf(), which first seeks, and fails on this file. */
	if (log < 0 || write(log, FORGOTTEN, strlen(FORGOTTEN)) < 0)
		say("cannot write to /dev/kmsg, so reboot before the next load: %m");
	if (log >= 0)
		close(log);
}
