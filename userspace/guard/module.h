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
 * @info: only the layout, the machine id, the clock, the clones and the flag for managed
 */
struct load {
	int directory;
	int lock;
	uint64_t id;
	int64_t mark_ms;
	struct snowflake_info info;
};

/* Waits for its turn, and looks. -ENODEV means that no module is loaded that takes a mark. */
int load_open(struct load *load, struct fault *fault);
void load_close(struct load *load);

/* Writes the file @name, and looks again. */
int load_order(struct load *load, const char *name, int64_t ms, struct fault *fault);

/* If the kernel's log says that the load @id has ended, gives a time above all its ids. */
bool load_has_ended(uint64_t id, uint64_t *ms);

#endif /* GUARD_MODULE_H */
