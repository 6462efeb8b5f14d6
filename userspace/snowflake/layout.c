// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../util/message.h"
#include "../util/number.h"
#include "../util/text.h"
#include "device.h"
#include "layout.h"

#define PRESET_PARAMETER "/sys/module/snowflake/parameters/layout"

static void take_option(struct layout_choice *choice, const struct args *args, int option)
{
	const char *next = optind < args->argc ? args->argv[optind] : "";

	/* Only --machine-low can lack a value. A 0 or 1 after it is its value, and no id. */
	if (optarg)
		choice->given[option] = optarg;
	else if (!strcmp(next, "0") || !strcmp(next, "1"))
		choice->given[option] = args->argv[optind++];
	else
		choice->given[option] = "1";
}

int layout_args_next(struct args *args, const struct option *options, struct layout_choice *choice)
{
	int option;

	while ((option = args_next(args, options)) && option < LAYOUT_OPTIONS_END)
		take_option(choice, args, option);
	return option;
}

bool layout_is_given(const struct layout_choice *choice)
{
	for (int option = LAYOUT_TEXT; option < LAYOUT_OPTIONS_END; option++) {
		if (choice->given[option])
			return true;
	}
	return false;
}

static bool comes_from_discord(const struct snowflake_layout *layout,
			       const struct layout_choice *choice)
{
	struct fault fault;
	char loaded[32];

	if (strcmp(layout->name, "custom") != 0)
		return !strcmp(layout->name, "discord");
	if (choice && layout_is_given(choice))
		return strcasestr(choice->given[LAYOUT_TEXT] ?: "", "discord");
	return !text_read(PRESET_PARAMETER, loaded, sizeof(loaded), &fault) &&
	       !strcasecmp(text_trim(loaded), "discord");
}

bool layout_halves(const struct snowflake_layout *layout, const struct layout_choice *choice,
		   struct field halves[2])
{
	unsigned int shift = snowflake_machine_shift(layout), low = layout->worker_bits;
	bool discord = comes_from_discord(layout, choice);

	halves[0] = (struct field){ discord ? "worker" : "datacenter", shift + low,
				    layout->machine_bits - low };
	halves[1] = (struct field){ discord ? "process" : "worker", shift, low };
	return low;
}

struct layout_text layout_order(const struct snowflake_layout *layout,
				const struct layout_choice *choice)
{
	bool low = layout->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW;
	struct layout_text order;
	struct field halves[2];
	char machine[32] = "";

	if (layout_halves(layout, choice, halves))
		snprintf(machine, sizeof(machine), ", %s %u, %s %u", halves[0].name, halves[0].bits,
			 halves[1].name, halves[1].bits);
	else if (layout->machine_bits)
		snprintf(machine, sizeof(machine), ", machine %u", layout->machine_bits);

	snprintf(order.text, sizeof(order.text),
		 low ? "time %1$u, sequence %3$u%2$s" : "time %1$u%2$s, sequence %3$u",
		 layout->time_bits, machine, layout->sequence_bits);
	return order;
}

int64_t layout_last_ms(const struct snowflake_layout *layout)
{
	uint64_t ticks = snowflake_layout_ticks(layout);

	if (ticks > (INT64_MAX - layout->epoch_ms) / layout->tick_ms)
		return INT64_MAX;
	return snowflake_tick_to_ms(layout, ticks) - 1;
}

int64_t layout_end_ms(const struct snowflake_layout *layout)
{
	uint64_t room = (SNOWFLAKE_UNIX_MS_MAX - layout->epoch_ms) / layout->tick_ms;

	return snowflake_tick_to_ms(layout, MIN(snowflake_layout_ticks(layout), room));
}

struct date_text layout_end_date(const struct snowflake_layout *layout)
{
	return date_format_day(layout_end_ms(layout) - 1);
}

struct layout_text layout_line(const struct snowflake_layout *layout)
{
	struct layout_text line;

	if (snowflake_layout_format(layout, line.text, sizeof(line.text)) < 0)
		die(EXIT_FAILURE, "the layout is not valid");
	return line;
}

static void announce(const struct snowflake_layout *layout, const struct layout_choice *choice,
		     const char *name, const char *why)
{
	say("using layout %s, %s (%s; ends %s)", name, why, layout_order(layout, choice).text,
	    layout_end_date(layout).text);
}

static struct snowflake_layout host_layout(void)
{
	const struct snowflake_layout *fallback = snowflake_preset(0);
	struct snowflake_info info;
	int err = device_info(&info);

	if (!err) {
		announce(&info.layout, NULL, info.layout.name, "that of the loaded module");
		return info.layout;
	}

	announce(fallback, NULL, fallback->name, "the default; name another with --layout");
	if (err != -ENOENT && err != -ENODEV)
		say("that may not be the module's; " DEVICE ": %s", snowflake_strerror(err));
	return *fallback;
}

/* Either option takes either form. They differ on 2020 and 20200101, which can be both. */
uint64_t layout_epoch_option(const struct layout_choice *choice)
{
	const char *const *given = choice->given;
	const char *option = given[LAYOUT_EPOCH] ? "--epoch" : "--epoch-ms";
	const char *text = given[LAYOUT_EPOCH] ?: given[LAYOUT_EPOCH_MS];
	struct date date;
	const char *fault = date_parse(text, NULL, &date);

	if (given[LAYOUT_EPOCH] && given[LAYOUT_EPOCH_MS])
		die(EXIT_USAGE, "give only one of --epoch and --epoch-ms");
	if (!text[strspn(text, "-0123456789")] && !strchr(text + !!*text, '-') &&
	    (fault || given[LAYOUT_EPOCH_MS]))
		return number_option(option, text, 0, SNOWFLAKE_UNIX_MS_MAX);

	if (!fault && (uint64_t)date.period.first_ms > SNOWFLAKE_UNIX_MS_MAX)
		fault = "is not between 1970 and 2255";
	if (fault)
		die(EXIT_USAGE, "%s " QUOTED " %s", option, text, fault);
	return date.period.first_ms;
}

static void override(struct snowflake_layout *layout, const struct layout_choice *choice)
{
	const char *const *given = choice->given;
	const struct snowflake_layout preset = *layout;
	int worker_bits = -1;

	if (given[LAYOUT_EPOCH] || given[LAYOUT_EPOCH_MS])
		layout->epoch_ms = layout_epoch_option(choice);
	if (given[LAYOUT_TICK_MS])
		layout->tick_ms =
			number_option("--tick-ms", given[LAYOUT_TICK_MS], 1, SNOWFLAKE_TICK_MS_MAX);
	if (given[LAYOUT_TIME_BITS])
		layout->time_bits = number_option("--time-bits", given[LAYOUT_TIME_BITS], 1, 63);
	if (given[LAYOUT_MACHINE_BITS])
		layout->machine_bits =
			number_option("--machine-bits", given[LAYOUT_MACHINE_BITS], 0, 61);
	if (given[LAYOUT_SEQUENCE_BITS])
		layout->sequence_bits =
			number_option("--sequence-bits", given[LAYOUT_SEQUENCE_BITS], 1, 62);
	if (given[LAYOUT_MACHINE_LOW])
		layout->flags = number_option("--machine-low", given[LAYOUT_MACHINE_LOW], 0, 1) ?
					SNOWFLAKE_LAYOUT_MACHINE_LOW :
					0;
	if (given[LAYOUT_WORKER_BITS])
		worker_bits = number_option("--worker-bits", given[LAYOUT_WORKER_BITS], 0,
					    layout->machine_bits);
	snowflake_layout_derive(layout, &preset, worker_bits);
}

static struct snowflake_layout given_layout(const struct layout_choice *choice)
{
	struct snowflake_layout layout = *snowflake_preset(0);
	const char *text = choice->given[LAYOUT_TEXT];
	char why[256];

	if (text && snowflake_layout_parse(text, &layout, why, sizeof(why)))
		die(EXIT_USAGE, "--layout: %s", why);

	override(&layout, choice);
	if (!snowflake_layout_valid(&layout))
		die(EXIT_USAGE,
		    "%u time, %u machine and %u sequence bits do not fit: an id has 64, and the last two may share 62",
		    layout.time_bits, layout.machine_bits, layout.sequence_bits);

	if (!text)
		announce(&layout, choice, snowflake_preset(0)->name, "with the changes given");
	return layout;
}

void layout_warn(const struct snowflake_layout *layout)
{
	int64_t left_ms = layout_end_ms(layout) - date_now();

	if (snowflake_looks_like_seconds(layout->epoch_ms))
		say("epoch %llu is in 1970 and looks like seconds; in milliseconds, %s would be %llu000",
		    layout->epoch_ms, date_format_day(layout->epoch_ms * MS_PER_S).text,
		    layout->epoch_ms);
	if (left_ms < (int64_t)SNOWFLAKE_ENDS_SOON_MS)
		say("the layout %s: it has no ids after %s",
		    left_ms > 0 ? "has under a year left" : "has ended",
		    layout_end_date(layout).text);
}

struct snowflake_layout layout_choose(const struct layout_choice *choice)
{
	struct snowflake_layout layout =
		layout_is_given(choice) ? given_layout(choice) : host_layout();

	layout_warn(&layout);
	return layout;
}
