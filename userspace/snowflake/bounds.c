// SPDX-License-Identifier: MIT
/* snowflake bounds */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../util/output.h"
#include "../util/text.h"
#include "command.h"
#include "format.h"
#include "layout.h"

/* Says what was understood, wherever that may not be what was meant. */
static void explain(const char *text, const struct date *date, bool alone)
{
	struct date_text first = date_format(date->period.first_ms);
	int64_t first_ms = date->period.first_ms;

	if (*text == '@' && snowflake_looks_like_seconds(first_ms))
		say(QUOTED " is read as milliseconds, %s; if it is seconds, %s, write @%" PRId64
			   "000",
		    text, first.text, date_format(first_ms * MS_PER_S).text, first_ms);
	else if (date->unit_ms >= MS_PER_DAY && date->relative)
		say(QUOTED " is read as %s to %s", text, first.text,
		    date_format(date->period.last_ms).text);
	else if (date->unit_ms > 1 && date->unit_ms < MS_PER_DAY && alone)
		say(QUOTED " is read as the one millisecond %s; for a range, give its end too",
		    text, first.text);
	else if (date->unit_ms == MS_PER_HOUR || date->relative)
		say(QUOTED " is read as the one millisecond %s", text, first.text);

	if (date->repeated)
		say(QUOTED " came twice as the clocks went back, and is read as the first, %s",
		    text, first.text);
}

static struct period read_period(char *word, const struct zone *zone, bool alone)
{
	const char *text = text_tidy(word), *fault;
	struct date date;

	fault = date_parse(text, zone, &date);
	if (fault)
		die(EXIT_FAILURE, QUOTED " %s", text, fault);
	explain(text, &date, alone);
	return date.period;
}

static struct period read_range(const struct args *args, const struct zone *zone)
{
	struct period range = read_period(args->argv[0], zone, args->operands == 1);

	if (args->operands > 1)
		range.last_ms = read_period(args->argv[1], zone, false).last_ms;
	if (range.last_ms < range.first_ms)
		die(EXIT_FAILURE, "the range ends at %s, before it starts at %s",
		    date_format(range.last_ms).text, date_format(range.first_ms).text);
	return range;
}

/* Cuts @range to the @years of the layout or format that is called @name. */
static struct period clamp(struct period range, struct period years, const char *what,
			   const char *name)
{
	/* Clamped, such a range would select the ids of a time that it does not name. */
	if (range.last_ms < years.first_ms || range.first_ms > years.last_ms)
		die(EXIT_FAILURE, "no id lies between %s and %s: %s %s runs from %s to %s",
		    date_format(range.first_ms).text, date_format(range.last_ms).text, what, name,
		    date_format(years.first_ms).text, date_format(years.last_ms).text);
	if (range.first_ms < years.first_ms)
		say("the start is clamped to %s, when %s %s begins",
		    date_format(years.first_ms).text, what, name);
	if (range.last_ms > years.last_ms)
		say("the end is clamped to %s, when %s %s ends", date_format(years.last_ms).text,
		    what, name);
	return (struct period){ MAX(range.first_ms, years.first_ms),
				MIN(range.last_ms, years.last_ms) };
}

static void print_id_bounds(const struct format *format, const struct layout_choice *choice,
			    struct period range)
{
	struct snowflake_layout layout = layout_choose(choice);
	struct period years = { layout.epoch_ms, layout_last_ms(&layout) };
	uint64_t low, high;
	int err;

	range = clamp(range, years, "layout", layout.name);
	err = snowflake_bounds(&layout, range.first_ms, range.last_ms, &low, &high);
	if (err)
		die(EXIT_FAILURE, "%s", strerror(-err));

	if (format->encoding == SNOWFLAKE_BASE58 || format->encoding == SNOWFLAKE_ZBASE32)
		say("%s does not sort as its numbers do, so BETWEEN on the text would be wrong",
		    format->name);
	format_print(format, low);
	format_print(format, high);
}

/* The value that begins with @time, in @size bytes, and has @fill in every byte that is free. */
static void print_wide_bound(const struct format *format, uint64_t time, int size, uint8_t fill)
{
	struct snowflake_wide value;

	memset(value.bytes, fill, sizeof(value.bytes));
	for (; size--; time >>= 8)
		value.bytes[size] = time;
	if (format->scheme == SNOWFLAKE_UUID7) {
		value.bytes[6] = 0x70 | (fill & 0x0f);
		value.bytes[8] = 0x80 | (fill & 0x3f);
	}
	format_print_wide(format, &value);
}

/* These hold Unix time, so the bounds are good for anyone's values, in any layout. */
static void print_wide_bounds(const struct format *format, struct period range)
{
	bool objectid = format->scheme == SNOWFLAKE_OBJECTID;
	int size = objectid ? 4 : 6, unit_ms = objectid ? MS_PER_S : 1;

	range = clamp(range, (struct period){ 0, (1LL << 8 * size) * unit_ms - 1 }, "format",
		      format->name);
	print_wide_bound(format, range.first_ms / unit_ms, size, 0x00);
	print_wide_bound(format, range.last_ms / unit_ms, size, 0xff);
}

static int bounds(struct args *args)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'F' },
		{ "zone", required_argument, NULL, 'Z' },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	const struct format *format = format_find("dec");
	struct layout_choice choice = { 0 };
	const struct zone *zone = NULL;
	struct period range;
	int option;

	while ((option = layout_args_next(args, options, &choice))) {
		if (option == 'F')
			format = format_find(optarg);
		else
			zone = zone_option(optarg);
	}
	if (args->operands < 1 || args->operands > 2)
		die(EXIT_USAGE,
		    "bounds takes FROM and perhaps TO, each in quotes if it has a space; see 'snowflake bounds --help'");
	if (format->random)
		die(EXIT_USAGE, "a uuid4 is random and holds no time, so it has no bounds");
	format_check_output(format);

	range = read_range(args, zone);
	if (format->wide)
		print_wide_bounds(format, range);
	else
		print_id_bounds(format, &choice, range);
	return EXIT_SUCCESS;
}

const struct command bounds_command = {
	.name = "bounds",
	.summary = "print the lowest and the highest id of a time range",
	.help = "Usage: snowflake bounds [--format F] [--zone Z] [LAYOUT OPTION...] FROM [TO]\n"
		"Print the lowest and the highest id from FROM to TO, both included, for WHERE id\n"
		"BETWEEN. The layout is that given, else the loaded module's, else twitter.\n"
		"\n"
		"A time is ISO 8601, 9:00, today, yesterday, now or @UNIX_MS, and may end in a\n"
		"zone. A date stands for the whole day. Without TO, the range is FROM alone.\n"
		"\n"
		"  --format F     " FORMAT_TEXT_NAMES ", json, binary,\n"
		"                 uuid7, ulid, objectid\n" ZONE_HELP LAYOUT_HELP "\n"
		"Examples:\n"
		"  snowflake bounds 2026-03-17\n"
		"  snowflake bounds '2026-03-17 09:30+01:00' now\n"
		"  snowflake bounds --format uuid7 'yesterday Europe/Berlin'\n",
	.run = bounds,
};
