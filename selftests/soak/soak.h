/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SOAK_H
#define SOAK_H

#include <sys/param.h>

#include "../kernel/crowd.h"

#define WORKERS 4
/* Each worker has a second slot, for the child that it forks. */
#define SLOTS (2 * WORKERS)
#define REPORT_RUNS 240

/* What workers send to the checker, through one pipe. It is under PIPE_BUF, so never torn. */
struct report {
	unsigned int slot;
	unsigned int nr_runs;
	/* Every id that this slot reports later is above it. */
	uint64_t mark;
	uint64_t ids[NR_WAYS];
	struct crowd_run runs[REPORT_RUNS];
};

_Noreturn void work(unsigned int slot, int checker);
/* Starts the workers, and troubles them and the device until it is killed. */
_Noreturn void make_trouble(int checker);

#endif /* SOAK_H */
