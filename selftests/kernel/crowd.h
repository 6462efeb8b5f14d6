/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_CROWD_H
#define SELFTESTS_CROWD_H

/*
 * Processes that draw ids by every path while they hop between CPUs. Each checks
 * that its ids rise and are not from the future, and keeps them all, as runs.
 */

#include "device.h"

#define CROWD_MAX 64
/* A crowd of this many has a member for each way that crowds draw in. */
#define CROWD_WAYS 5

/* Those before BY_NEXT use a file, and the others the library. */
enum way {
	BY_TEXT,
	BY_READ,
	BY_FETCH,
	BY_RESERVE,
	BY_POLL,
	BY_NEXT,
	BY_FILL,
	BY_WIDE,
	NR_WAYS
};

enum crowd_flags {
	/* Never pause. */
	CROWD_FLAT_OUT = 1 << 0,
	/* The wall clock will not be set, so ids must agree with it too. */
	CROWD_STEADY_WALL = 1 << 1,
};

struct crowd_run {
	uint64_t first;
	uint64_t last;
};

struct crowd_result {
	/* Sorted, and none overlaps another. */
	struct crowd_run *runs;
	size_t nr_runs;
};

/* Draws up to @count ids, and returns how many, or a negative error. */
int draw_by(enum way way, int fd, struct snowflake *sf, uint64_t *ids, int count);
void sort_runs(struct crowd_run *runs, size_t count);

/* A member fails on any error but @tolerated, which may be 0. */
void crowd_start(unsigned int members, unsigned int flags, int tolerated);
uint64_t crowd_ids(void);
/* Wait until every member has made a new call and got ids, or been refused. */
bool crowd_is_served(void);
bool crowd_is_refused(void);
/* True if every member was content and no id was drawn twice. */
bool crowd_stop(struct crowd_result *result);

enum greed {
	GREED_SLEEPING,
	/* Non-blocking files, all under one epoll, or each in a process that never rests. */
	GREED_POLLING,
	GREED_SPINNING,
};

/* Starts @count files that take all they can, and returns once the ticks are full. */
void greedy_start(int count, enum greed greed);
/* Loads the module. Beside 64 greedy files, does @draw_one mostly get its id within 3 ticks? */
bool latecomer_is_served(enum greed greed, uint64_t (*draw_one)(void));

#endif /* SELFTESTS_CROWD_H */
