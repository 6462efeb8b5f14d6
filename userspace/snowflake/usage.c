// SPDX-License-Identifier: MIT

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "device.h"
#include "usage.h"

/* Returns the start of a file in /proc, less its last newline, until the next call; or NULL. */
static PRINTF_LIKE(1) const char *proc_read(const char *format, ...)
{
	static char text[16384];
	char path[PATH_MAX];
	va_list args;
	ssize_t size;
	int fd;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	size = read(fd, text, sizeof(text));
	close(fd);
	if (size <= 0)
		return NULL;
	text[size - 1] = '\0';
	return text;
}

static bool field(const char *text, const char *key, uint64_t *value)
{
	const char *found = text ? strstr(text, key) : NULL;

	if (found)
		*value = strtoull(found + strlen(key), NULL, 10);
	return found;
}

static bool parse_fdinfo(const char *text, struct usage_file *file)
{
	return field(text, "\nsnowflake-file:", &file->number) &&
	       field(text, "\nsnowflake-ids:", &file->ids) &&
	       field(text, "\nsnowflake-waits:", &file->waits);
}

/* A process that has gone, or is not ours to see, adds nothing. */
static void add_process(struct usage *usage, int pid, dev_t device)
{
	struct dirent *entry;
	char path[32];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return;

	while ((entry = readdir(fds))) {
		struct usage_file file = { .pid = pid };
		struct statx st;

		/* A container's node may have any name. Do not wait for a file's NFS server. */
		if (statx(dirfd(fds), entry->d_name, AT_STATX_DONT_SYNC, STATX_TYPE, &st) ||
		    !S_ISCHR(st.stx_mode) ||
		    makedev(st.stx_rdev_major, st.stx_rdev_minor) != device ||
		    !parse_fdinfo(proc_read("/proc/%d/fdinfo/%s", pid, entry->d_name), &file))
			continue;
		usage->files =
			allocated(reallocarray(usage->files, usage->count + 1, sizeof(file)));
		usage->files[usage->count++] = file;
	}
	closedir(fds);
}

static int by_number(const void *left, const void *right)
{
	const struct usage_file *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static void merge_descriptors(struct usage *usage)
{
	struct usage_file *kept = usage->files;

	if (!usage->count)
		return;

	qsort(usage->files, usage->count, sizeof(*kept), by_number);
	for (size_t i = 1; i < usage->count; i++) {
		const struct usage_file *file = &usage->files[i];

		if (file->number != kept->number) {
			*++kept = *file;
		} else if (file->pid != kept->pid) {
			if (file->pid < kept->pid)
				*kept = *file;
			kept->shared = true;
		}
	}
	usage->count = kept - usage->files + 1;
}

/* Our own file, @fd, tells which device to look for, and how far the numbers have come. */
static void walk(struct usage *usage, int fd)
{
	const char *fdinfo = proc_read("/proc/self/fdinfo/%d", fd);
	DIR *proc = fdinfo ? opendir("/proc") : NULL;
	struct usage_file own;
	struct dirent *entry;
	struct stat st;

	if (!proc || fstat(fd, &st))
		die(EXIT_FAILURE, "cannot read /proc: %m");
	if (!parse_fdinfo(fdinfo, &own))
		die(EXIT_FAILURE,
		    "the loaded module, version %s, is too old to show who takes its ids; run 'sudo snowflake-reload', or reboot",
		    usage->before.version);
	usage->newest = own.number;

	while ((entry = readdir(proc))) {
		int pid = strtol(entry->d_name, NULL, 10);

		if (pid)
			add_process(usage, pid, st.st_rdev);
	}
	closedir(proc);
	merge_descriptors(usage);
}

int usage_read(struct usage *usage)
{
	struct snowflake *sf;
	int err;

	free(usage->files);
	*usage = (struct usage){ .time_ms = clock_now_ms(CLOCK_MONOTONIC) };

	/* While it is open there can be no reload, which would start the numbers again. */
	sf = snowflake_open(DEVICE, SNOWFLAKE_STRICT);
	if (!sf)
		return -errno;
	err = snowflake_get_info(sf, &usage->before, sizeof(usage->before));
	if (!err) {
		walk(usage, snowflake_fd(sf));
		err = snowflake_get_info(sf, &usage->after, sizeof(usage->after));
	}
	snowflake_close(sf);
	return err;
}

const struct usage_file *usage_find(const struct usage *usage, const struct usage_file *file)
{
	if (!usage->count)
		return NULL;
	return bsearch(file, usage->files, usage->count, sizeof(*file), by_number);
}

bool usage_describe(int pid, struct usage_process *process)
{
	const struct passwd *account;
	const char *text;
	uint64_t uid;

	if (!field(proc_read("/proc/%d/status", pid), "\nUid:", &uid))
		return false;
	account = getpwuid(uid);
	if (account)
		escape(process->user, sizeof(process->user), account->pw_name);
	else
		snprintf(process->user, sizeof(process->user), "%u", (uid_t)uid);

	/* The last line is the unified hierarchy's, or else the first one mounted. */
	text = proc_read("/proc/%d/cgroup", pid) ?: "";
	text = strchr(strrchr(text, '\n') ?: text, '/');
	escape(process->cgroup, sizeof(process->cgroup), text ?: "");

	text = proc_read("/proc/%d/comm", pid);
	if (text)
		escape(process->name, sizeof(process->name), text);
	return text;
}
