// SPDX-License-Identifier: MIT
/* The snowflake command: finding the subcommand. Each has a file of its own. */

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "../util/output.h"
#include "command.h"

/* Those that read tables need libraries, and this program must need libc alone. */
#define IN_HELPER(word, text) (&(const struct command){ .name = (word), .summary = (text) })

static const struct command *const commands[] = {
	&gen_command,
	IN_HELPER("decode", "show the time, machine and sequence of ids"),
	&bounds_command,
	IN_HELPER("backfill", "make ids for old rows from their times"),
	IN_HELPER("convert", "turn one text form of ids into another"),
	&layouts_command,
	IN_HELPER("match", "work out the layout of ids that you have"),
	&status_command,
	&top_command,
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

/* The helper lies in this program's own directory. It keeps our argv[0], and so our name. */
static _Noreturn void run_helper(char **argv)
{
	char self[PATH_MAX], *helper;

	/* Unlike /proc/self/exe, this is there in any chroot. */
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	if (!realpath((const char *)getauxval(AT_EXECFN), self) ||
	    asprintf(&helper, "%s/snowflake-inspect", dirname(self)) < 0)
		die(EXIT_FAILURE, "cannot find this program's directory: %m");

	execv(helper, argv);
	if (errno == ENOENT)
		die(EXIT_FAILURE,
		    "%s needs %s; install the package snowflake-inspect, or build with libcsv and json-c",
		    argv[1], helper);
	die(EXIT_FAILURE, "cannot run %s: %m", helper);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;

	if (argc < 2)
		return command_run(&gen_command, argc, argv);
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return help();
	if (!strcmp(argv[1], "--version")) {
		print("snowflake %s\n", SNOWFLAKE_VERSION);
		return EXIT_SUCCESS;
	}

	command = command_find(commands, argv[1]);
	if (!command->run)
		run_helper(argv);
	return command_run(command, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	return output_close(dispatch(argc, argv));
}
