/* SPDX-License-Identifier: MIT */
/* Who has the device open, and what they have drawn, as /proc shows it. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include <snowflake.h>
#include <stdbool.h>

/* An open file of the device. If processes share it, @pid is the lowest of theirs. */
struct usage_file {
	uint64_t number, ids, waits;
	int pid;
	bool shared;
};

struct usage {
	uint64_t time_ms;
	/* The host's counts on either side of the walk through /proc. */
	struct snowflake_info before, after;
	/* Files with a higher number were opened after the walk began. */
	uint64_t newest;
	/* Each once, by rising number. */
	struct usage_file *files;
	size_t count;
};

/* Printable ASCII, in which any other byte has become \xNN. */
struct usage_process {
	char name[64], user[128], cgroup[4096];
};

/*
 * Replaces @usage, which starts as zeros. Returns 0, or a negative errno if the
 * device cannot be asked. The device is open only during the call.
 */
int usage_read(struct usage *usage);

/* Returns the file with the number of @file, or NULL. */
const struct usage_file *usage_find(const struct usage *usage, const struct usage_file *file);

/* Returns false if the process has gone. */
bool usage_describe(int pid, struct usage_process *process);

#endif /* CLI_USAGE_H */
