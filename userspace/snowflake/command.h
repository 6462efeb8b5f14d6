/* SPDX-License-Identifier: MIT */
/* A subcommand, of snowflake itself or of its helper, snowflake-inspect. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "../util/args.h"

struct command {
	const char *name;
	const char *summary;
	const char *help;
	/* Returns the exit status. */
	int (*run)(struct args *args);
};

extern const struct command gen_command, bounds_command, layouts_command, status_command,
	top_command, grant_command, resync_command;

/* The helper's. Their summaries are in the list that snowflake prints. */
extern const struct command decode_command, backfill_command, convert_command, match_command;

/* @commands ends with NULL. An unknown name ends the program. */
const struct command *command_find(const struct command *const *commands, const char *name);

int command_run(const struct command *command, int argc, char **argv);

#endif /* CLI_COMMAND_H */
