/* SPDX-License-Identifier: MIT */
/* Command lines, on which options and operands may come in any order. */
#ifndef UTIL_ARGS_H
#define UTIL_ARGS_H

#include <getopt.h>

struct args {
	/* What was typed to get here, such as "snowflake gen", and its --help. */
	const char *command;
	const char *help;
	/* As for main(). The operands are gathered at the start of @argv. */
	int argc;
	char **argv;
	int operands;
};

/* Every table of options ends with ARGS_END, and that of a whole program has both. */
/* clang-format off */
#define ARGS_VERSION { "version", no_argument, NULL, 'V' }
#define ARGS_END { "help", no_argument, NULL, 'h' }, { 0 }
/* clang-format on */

/*
 * Returns the value of the next option, with its argument in optarg, or 0 when
 * there are no more. An option whose value is a small letter can be given as that
 * letter too. --help, --version and a bad option end the program.
 */
int args_next(struct args *args, const struct option *options);

/* Ends the program if there were more operands than @most. One may be a password: none is shown. */
void args_limit(const struct args *args, int most);

#endif /* UTIL_ARGS_H */
