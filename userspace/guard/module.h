/* SPDX-License-Identifier: MIT */
/* The loaded module, through sysfs. An open device would make rmmod fail. */
#ifndef GUARD_MODULE_H
#define GUARD_MODULE_H

#include <linux/snowflake.h>

#include "../util/fault.h"

#define MARK_CLOSED 0
#define MARK_NONE (-1)

/**
 * struct load - one load of the module. Once that has ended, every call fails.
 * @directory: its folder in sysfs
 * @lock: keeps out other guards
 * @id: names it in the record
 * @mark_ms: the mark that is in force, MARK_CLOSED or MARK_NONE
 * @fresh_ms: a time above every id so far
 * @info: only the layout, the machine ids, the clock, the clones and the flag for managed
 */
struct load {
	int directory;
	int lock;
	uint64_t id;
	int64_t mark_ms;
	uint64_t fresh_ms;
	struct snowflake_info info;
};

/* Waits for its turn, and looks. -ENODEV means that no module is loaded that takes a mark. */
int load_open(struct load *load, struct fault *fault);
void load_close(struct load *load);

/* Writes the file @name, and looks again. */
int load_order(struct load *load, const char *name, int64_t ms, struct fault *fault);

/**
 * struct endings - what the kernel's log says of loads that have ended, as times above their ids
 * @of_one_ms: of the load that was asked for, or 0 if the log does not have it
 * @of_all_ms: of every load since load_forget_endings()
 */
struct endings {
	uint64_t of_one_ms;
	uint64_t of_all_ms;
};

struct endings load_endings(uint64_t id);
void load_forget_endings(void);

#endif /* GUARD_MODULE_H */
