/* SPDX-License-Identifier: MIT */
#ifndef TICKET_OPTIONS_H
#define TICKET_OPTIONS_H

#include "../store/settings.h"
#include "counter.h"

enum action {
	ACTION_PRINT,
	ACTION_SERVE,
	ACTION_REPAIR,
};

struct options {
	enum action action;
	struct counter counter;
	struct config config;

	/* For each of the actions in turn. */
	uint64_t count;
	bool range;

	const char *socket;
	uint64_t batch;

	uint64_t highest;
};

/* Bad usage ends the program. */
void options_parse(struct options *options, int argc, char **argv);

#endif /* TICKET_OPTIONS_H */
