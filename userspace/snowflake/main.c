// SPDX-License-Identifier: MIT
/* The snowflake command: finding the subcommand. Each has a file of its own. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../util/output.h"
#include "commands/command.h"

static const struct command *const commands[] = {
	&gen_command,
	&decode_command,
	&bounds_command,
	&backfill_command,
	&convert_command,
	&layouts_command,
	&match_command,
	&status_command,
	&grant_command,
	&resync_command,
	NULL,
};

static int help(void)
{
	print("Usage: snowflake [COMMAND] [OPTION...]\n"
	      "Make and read unique, time-ordered 64-bit ids. With no command, print one.\n\n");
	for (const struct command *const *command = commands; *command; command++)
		print("  %-10s%s\n", (*command)->name, (*command)->summary);
	print("\n"
	      "  -h, --help     show this, or after a command its own options\n"
	      "      --version  show the version\n"
	      "\n"
	      "Examples:\n"
	      "  snowflake gen -n 1000 >ids.txt\n"
	      "  snowflake decode --layout discord 175928847299117063\n"
	      "  snowflake bounds 2026-03-17\n"
	      "  snowflake match <rows.csv\n"
	      "  snowflake status --check\n");
	return EXIT_SUCCESS;
}

static int version(void)
{
	print("snowflake %s\n", SNOWFLAKE_VERSION);
	return EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	char typed[32];
	struct args args = { .command = typed, .help = command->help, .argc = argc, .argv = argv };

	snprintf(typed, sizeof(typed), "snowflake %s", command->name);
	return command->run(&args);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2)
		return run(&gen_command, argc, argv);
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return help();
	if (!strcmp(argv[1], "--version"))
		return version();

	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp(argv[1], (*command)->name))
			return run(*command, argc - 1, argv + 1);
	}
	die(EXIT_USAGE, QUOTED " is not a command; see 'snowflake --help'", argv[1]);
}

int main(int argc, char **argv)
{
	return output_close(dispatch(argc, argv));
}
