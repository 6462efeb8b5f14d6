// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <string.h>

#include "../util/message.h"
#include "command.h"

const struct command *command_find(const struct command *const *commands, const char *name)
{
	for (; *commands; commands++) {
		if (!strcmp(name, (*commands)->name))
			return *commands;
	}
	die(EXIT_USAGE, QUOTED " is not a command; see 'snowflake --help'", name);
}

int command_run(const struct command *command, int argc, char **argv)
{
	char typed[32];
	struct args args = { .command = typed, .help = command->help, .argc = argc, .argv = argv };

	snprintf(typed, sizeof(typed), "snowflake %s", command->name);
	return command->run(&args);
}
