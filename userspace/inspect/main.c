// SPDX-License-Identifier: MIT
/* snowflake-inspect: the subcommands that read tables, which snowflake runs as its own. */

#include "../snowflake/command.h"
#include "../util/output.h"

static const struct command *const commands[] = {
	&decode_command, &backfill_command, &convert_command, &match_command, NULL,
};

int main(int argc, char **argv)
{
	if (argc < 2 || *argv[1] == '-')
		die(EXIT_USAGE, "this is a helper of snowflake; see 'snowflake --help'");
	return output_close(command_run(command_find(commands, argv[1]), argc - 1, argv + 1));
}
