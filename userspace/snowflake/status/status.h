/* SPDX-License-Identifier: MIT */
/* What "snowflake status" has found, and its reports. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include "health.h"

struct status {
	/* Why the module could not be asked. If set, only @verdict is known. */
	int error;
	struct snowflake_info info;
	struct daemon_signs daemon;
	struct verdict verdict;
};

#define STATUS_COUNTERS 5

struct status_counter {
	const char *name;
	uint64_t value;
	const char *help;
};

static inline struct status_counter status_counter(const struct snowflake_info *info,
						   unsigned int index)
{
	const struct status_counter counters[STATUS_COUNTERS] = {
		{ "ids", info->ids, "Ids drawn, with all of each reserved run." },
		{ "waits", info->waits, "Times that a caller met a full tick." },
		{ "refusals", info->refusals, "Times that ids were refused." },
		{ "clock_steps", info->clock_steps, "Steps of the wall clock." },
		{ "clones", info->clones, "Notices of being cloned." },
	};

	return counters[index];
}

void status_print_verdict(const struct verdict *verdict);
void status_print_text(const struct status *status);
void status_print_json(const struct status *status);
void status_print_metrics(const struct status *status);

#endif /* CLI_STATUS_H */
