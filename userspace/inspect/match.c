// SPDX-License-Identifier: MIT
/* snowflake match */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../snowflake/command.h"
#include "../util/number.h"
#include "../util/output.h"
#include "match/match.h"

/* The line was printed, but part of it is a guess. */
#define EXIT_OPEN 3

/* The start of the tick after that of the highest id. */
static int64_t find_not_before(const struct match_rows *rows, const struct snowflake_layout *layout)
{
	const struct match_row *highest = rows->row;
	int64_t not_before_ms;

	foreach (row, rows)
		highest = row->id > highest->id ? row : highest;
	not_before_ms = snowflake_tick_to_ms(layout, snowflake_tick_of(layout, highest->id) + 1);
	if (layout_end_ms(layout) <= not_before_ms || layout_end_ms(layout) <= date_now())
		die(EXIT_FAILURE, "this layout has no ids after %s, so the module cannot issue it",
		    layout_end_date(layout).text);

	say("not_before_ms is %s, just above line %" PRIu64
	    ", which must be the highest id of any table",
	    date_format(not_before_ms).text, highest->line);
	return not_before_ms;
}

static void describe(const struct snowflake_layout *layout)
{
	/* Any option will do to say that this is not the loaded module's layout. */
	const struct layout_choice choice = { .given[LAYOUT_TEXT] = layout->name };

	say("layout %s: %s; ends %s", layout->name, layout_order(layout, &choice).text,
	    layout_end_date(layout).text);
	layout_warn(layout);
	if (layout->machine_bits)
		say("the machine id of an id is (id >> %u) & %llu", snowflake_machine_shift(layout),
		    snowflake_machine_max(layout));
	else
		say("it has no machine field, so stop all old writers before the first new id");
}

static int match(struct args *args)
{
	static const struct option options[] = {
		{ "column", required_argument, NULL, 'C' },
		{ "zone", required_argument, NULL, 'Z' },
		{ "epoch", required_argument, NULL, LAYOUT_EPOCH },
		{ "epoch-ms", required_argument, NULL, LAYOUT_EPOCH_MS },
		{ "tick-ms", required_argument, NULL, 'T' },
		ARGS_END,
	};
	struct time_field known = { .epoch_ms = -1 }, time;
	struct layout_choice choice = { 0 };
	struct snowflake_layout layout;
	static struct match_rows rows;
	const struct zone *zone = NULL;
	char *columns = NULL;
	bool settled;
	int option;

	while ((option = layout_args_next(args, options, &choice))) {
		if (option == 'C')
			columns = optarg;
		else if (option == 'Z')
			zone = zone_option(optarg);
		else
			known.tick_ms =
				number_option("--tick-ms", optarg, 1, SNOWFLAKE_TICK_MS_MAX);
	}
	if (args->operands > 1 || (args->operands && strcmp(args->argv[0], "-") != 0))
		die(EXIT_USAGE,
		    "unexpected argument " QUOTED
		    "; give a file on standard input, with < before its name",
		    args->argv[args->operands - 1]);
	if (layout_is_given(&choice))
		known.epoch_ms = layout_epoch_option(&choice);

	match_read(&rows, columns, zone);
	settled = match_time(&rows, &known, &time);
	settled &= match_fields(&rows, time, known.tick_ms, &layout);

	describe(&layout);
	print("%s not_before_ms=%" PRId64 "\n", layout_line(&layout).text,
	      find_not_before(&rows, &layout));
	return settled ? EXIT_SUCCESS : EXIT_OPEN;
}

const struct command match_command = {
	.name = "match",
	.help = "Usage: snowflake match [OPTION...] <ROWS\n"
		"Read rows of 'id, time[, machine id]' and print their layout, as programs and\n"
		"the module take it. Give a few, from different weeks and machines, and the highest id.\n"
		"Standard error says what was assumed. The exit status is 3 if part is a guess.\n"
		"\n"
		"  --column ID,TIME[,MACHINE[,WORKER]]\n"
		"                 the columns or keys to read, by name or by number from 1\n" ZONE_HELP
		"  --epoch DATE, --epoch-ms N, --tick-ms N\n"
		"                 the constants in the old code, to be checked\n"
		"\n"
		"Examples:\n"
		"  echo '175928847299117063, 2016-04-30 11:18:25Z, 1:0' | snowflake match\n"
		"  psql -c 'SELECT id, created_at, node FROM sample' | snowflake match\n",
	.run = match,
};
