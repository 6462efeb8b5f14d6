// SPDX-License-Identifier: MIT
/* snowflake layouts */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../util/output.h"
#include "command.h"
#include "layout.h"

#define HEADING \
	"LAYOUT      BITS(T/M/S)  TICK_MS      IDS/S   HOSTS  BEGINS      ENDS        ORDER\n"

static void print_layout(const struct snowflake_layout *layout, const struct layout_choice *choice)
{
	double per_second = (snowflake_sequence_max(layout) + 1.0) * MS_PER_S / layout->tick_ms;
	char bits[16];

	snprintf(bits, sizeof(bits), "%u/%u/%u", layout->time_bits, layout->machine_bits,
		 layout->sequence_bits);
	print("%-10s  %-11s  %7u  %9.*f  %6llu  %-10s  %-10s  %s\n", layout->name, bits,
	      layout->tick_ms, per_second < 10 ? 2 : 0, per_second,
	      snowflake_machine_max(layout) + 1, date_format_day(layout->epoch_ms).text,
	      layout_end_date(layout).text, layout_order(layout, choice).text);
}

/* Returns whether one of them is called @name. */
static bool print_presets(const char *name)
{
	const struct snowflake_layout *preset;
	bool found = false;

	for (unsigned int i = 0; (preset = snowflake_preset(i)); i++) {
		print_layout(preset, NULL);
		found |= !strcmp(preset->name, name);
	}
	return found;
}

static int layouts(struct args *args)
{
	static const struct option options[] = { LAYOUT_OPTIONS, ARGS_END };
	struct layout_choice choice = { 0 };
	struct snowflake_layout chosen;

	layout_args_next(args, options, &choice);
	args_limit(args, 0);
	chosen = layout_choose(&choice);

	print(HEADING);
	if (layout_is_given(&choice) || !print_presets(chosen.name))
		print_layout(&chosen, &choice);
	return EXIT_SUCCESS;
}

const struct command layouts_command = {
	.name = "layouts",
	.summary = "compare layouts by ids a second, hosts and end date",
	.help = "Usage: snowflake layouts [LAYOUT OPTION...]\n"
		"Show each preset, or the layout given: its time, machine and sequence bits, the\n"
		"ids a second that one host can have, the number of hosts, its years, and the\n"
		"order of its fields from high to low.\n"
		"\n" LAYOUT_HELP "\n"
		"Examples:\n"
		"  snowflake layouts\n"
		"  snowflake layouts --epoch 2026-01-01 --machine-bits 8 --sequence-bits 14\n",
	.run = layouts,
};
