// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "output.h"

/* "-5" is a bad id, to be reported as one, rather than a bad option. */
static bool is_operand(const char *word)
{
	return word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]);
}

static int take_option(struct args *args, const struct option *options)
{
	/* Keep the order, and leave the messages, which need escaping, to us. */
	char letters[sizeof("+:") + 2 * 26] = "+:", *end = letters + 2;
	const char *word = args->argv[optind];
	int value;

	for (const struct option *option = options; option->name; option++) {
		if (option->val < 'a' || option->val > 'z')
			continue;
		*end++ = option->val;
		if (option->has_arg)
			*end++ = ':';
	}

	value = getopt_long(args->argc, args->argv, letters, options, NULL);
	if (value == ':')
		die(EXIT_USAGE, QUOTED " needs a value; see '%s --help'", word, args->command);
	/* Only its name, since its value may be a password. */
	if (value == '?')
		die(EXIT_USAGE, "unknown option '%.*s'; see '%s --help'",
		    word[1] == '-' ? (int)strcspn(word, "= ") : 2, word, args->command);
	if (value == 'h') {
		print("%s", args->help);
		exit(output_close(EXIT_SUCCESS));
	}
	if (value == 'V') {
		print("%s " SNOWFLAKE_VERSION "\n", args->command);
		exit(output_close(EXIT_SUCCESS));
	}
	return value;
}

int args_next(struct args *args, const struct option *options)
{
	bool only_operands = false;

	for (; optind < args->argc; optind++) {
		char *word = args->argv[optind];

		if (only_operands || is_operand(word))
			args->argv[args->operands++] = word;
		else if (!strcmp(word, "--"))
			only_operands = true;
		else
			return take_option(args, options);
	}
	return 0;
}

void args_limit(const struct args *args, int most)
{
	if (args->operands > most)
		die(EXIT_USAGE, "unexpected argument; see '%s --help'", args->command);
}
