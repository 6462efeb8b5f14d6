// SPDX-License-Identifier: MIT
/* snowflake convert */

#include <stdlib.h>
#include <strings.h>

#include "../snowflake/command.h"
#include "../snowflake/id.h"
#include "../util/output.h"
#include "input/column.h"
#include "input/wide.h"

/* The bits are kept as they are, so a UUID's version does not matter here. */
static const struct format *find_format(const char *name)
{
	return format_find(strcasecmp(name, "uuid") ? name : "uuid7");
}

static int bits_of(const struct format *format)
{
	if (!format->wide)
		return 64;
	return format->scheme == SNOWFLAKE_OBJECTID ? 96 : 128;
}

/* Prints the result, or returns what is wrong with @item. */
static const char *convert_item(const struct format *from, const struct format *to,
				const char *item, struct id_zeros *zeros)
{
	struct snowflake_wide value;
	const char *fault;
	uint64_t id;

	if (from->wide) {
		fault = wide_parse(from->scheme, item, &value);
		if (!fault)
			format_print_wide(to, &value);
	} else {
		fault = parse_id(from->encoding, item, &id);
		if (!fault) {
			format_print(to, id);
			id_zeros_add(zeros, id);
		}
	}
	return fault;
}

static int convert(struct args *args)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, 'F' },
		{ "to", required_argument, NULL, 'T' },
		{ "column", required_argument, NULL, 'C' },
		ARGS_END,
	};
	const struct format *from = format_find("dec"), *to = from;
	const char *wanted = NULL;
	struct id_zeros zeros = { 0 };
	static struct table table;
	int option, column;
	struct value_type ids;

	while ((option = args_next(args, options))) {
		if (option == 'F')
			from = find_format(optarg);
		else if (option == 'T')
			to = find_format(optarg);
		else
			wanted = optarg;
	}
	if (from->binary)
		die(EXIT_USAGE, "--from binary is no text; 'od -An -v -tu8 -w8' makes it decimal");
	if (bits_of(from) != bits_of(to))
		die(EXIT_USAGE,
		    "--from %s has %d bits and --to %s has %d; convert changes only how a value is written",
		    from->name, bits_of(from), to->name, bits_of(to));
	format_check_output(to);

	ids = id_type(from);
	table_open(&table, args->operands, args->argv, stdin, &ids, wanted);
	column = column_choose(&table, &ids, wanted, COLUMN_OPTION);
	while (table_next(&table)) {
		const char *fault = convert_item(from, to, table_cell(&table, column), &zeros);

		if (fault)
			table_refuse(&table, column, fault);
	}
	id_zeros_report(&zeros);
	return table_close(&table);
}

const struct command convert_command = {
	.name = "convert",
	.help = "Usage: snowflake convert [--from F] [--to F] [--column C] [ID...]\n"
		"Write each ID, or those on standard input, in another form with the same bits.\n"
		"\n"
		"  --from F, --to F\n"
		"                 " FORMAT_TEXT_NAMES " or json, or binary\n"
		"                 for output; dec by default. Or uuid and ulid, into each other\n" COLUMN_HELP
		"\n"
		"Examples:\n"
		"  snowflake convert --to base62 175928847299117063\n"
		"  snowflake convert --from ulid --to uuid <ulids.txt\n",
	.run = convert,
};
