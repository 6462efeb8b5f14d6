/* SPDX-License-Identifier: MIT */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "../../util/args.h"

struct command {
	const char *name;
	const char *summary;
	const char *help;
	/* Returns the exit status. */
	int (*run)(struct args *args);
};

extern const struct command gen_command, decode_command, bounds_command, backfill_command,
	convert_command, layouts_command, match_command, status_command, grant_command,
	resync_command;

#endif /* CLI_COMMAND_H */
