/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module as <linux/snowflake.h> specifies it, loaded with managed=1, with a
 * caller that draws an id in every tick that it may, unless it is @idle.
 */
#ifndef SELFTESTS_DAEMON_MODEL_H
#define SELFTESTS_DAEMON_MODEL_H

#include <linux/snowflake_layout.h>
#include <stdbool.h>

#include "../../userspace/util/clock.h"

#define NS_PER_MS 1000000LL

struct model {
	struct snowflake_info info;
	/* What REVOKE would return. */
	uint64_t used_ms;
	/* No id has been drawn, and none is: the clock follows the wall clock back to @used_ms. */
	bool idle;
};

/* As a module from before machine_count, until the caller sets that in @info. */
void model_load(struct model *m, const struct snowflake_layout *layout, uint64_t incarnation,
		uint64_t wall_ms);
void model_clone(struct model *m, uint64_t incarnation);

/* @elapsed_ms have passed, and the wall clock now says @wall_ms. */
void model_advance(struct model *m, uint64_t elapsed_ms, uint64_t wall_ms);

/* For a model that lives in real time. */
void model_catch_up(struct model *m);

bool model_issuing(const struct model *m);
int model_ioctl(struct model *m, unsigned long command, void *argument);

#endif /* SELFTESTS_DAEMON_MODEL_H */
