/* SPDX-License-Identifier: MIT */
/* Choosing a layout on the command line, and speaking of one. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include <linux/snowflake_layout.h>
#include <snowflake.h>
#include <stdbool.h>

#include "../util/args.h"
#include "date.h"

/* Values for getopt_long(), below those of any letter. */
enum layout_option {
	LAYOUT_TEXT = 1,
	LAYOUT_EPOCH,
	LAYOUT_EPOCH_MS,
	LAYOUT_TICK_MS,
	LAYOUT_TIME_BITS,
	LAYOUT_MACHINE_BITS,
	LAYOUT_SEQUENCE_BITS,
	LAYOUT_MACHINE_LOW,
	LAYOUT_WORKER_BITS,
	LAYOUT_OPTIONS_END
};

/* clang-format off */
#define LAYOUT_OPTIONS \
	{ "layout", required_argument, NULL, LAYOUT_TEXT }, \
	{ "epoch", required_argument, NULL, LAYOUT_EPOCH }, \
	{ "epoch-ms", required_argument, NULL, LAYOUT_EPOCH_MS }, \
	{ "tick-ms", required_argument, NULL, LAYOUT_TICK_MS }, \
	{ "time-bits", required_argument, NULL, LAYOUT_TIME_BITS }, \
	{ "machine-bits", required_argument, NULL, LAYOUT_MACHINE_BITS }, \
	{ "sequence-bits", required_argument, NULL, LAYOUT_SEQUENCE_BITS }, \
	{ "machine-low", optional_argument, NULL, LAYOUT_MACHINE_LOW }, \
	{ "worker-bits", required_argument, NULL, LAYOUT_WORKER_BITS }

#define LAYOUT_HELP \
	"  --layout L     a preset, such as discord, or the line that 'snowflake match' prints\n" \
	"  --epoch DATE, --epoch-ms N, --tick-ms N, --time-bits N, --machine-bits N,\n" \
	"  --sequence-bits N, --machine-low[=0|1], --worker-bits N\n" \
	"                 change that layout, or twitter if none is given\n"
/* clang-format on */

/* What was typed for each option, or NULL. */
struct layout_choice {
	const char *given[LAYOUT_OPTIONS_END];
};

/* As args_next(), but those of LAYOUT_OPTIONS go into @choice, and are not returned. */
int layout_args_next(struct args *args, const struct option *options, struct layout_choice *choice);

bool layout_is_given(const struct layout_choice *choice);

/* The epoch, if one was given. A bad one ends the program. */
uint64_t layout_epoch_option(const struct layout_choice *choice);

/*
 * The layout that was given, else the module's, else the default. Unless it was
 * named, this says which, and it warns of one that looks like a mistake. One that
 * is not valid ends the program.
 */
struct snowflake_layout layout_choose(const struct layout_choice *choice);

/* Says so if the epoch looks like seconds, or under a year is left. */
void layout_warn(const struct snowflake_layout *layout);

struct field {
	const char *name;
	unsigned int shift;
	unsigned int bits;
};

static inline uint64_t field_value(const struct field *field, uint64_t id)
{
	return id >> field->shift & ((1ULL << field->bits) - 1);
}

/*
 * An override makes a layout "custom", but its fields keep the names that its preset
 * gave them. So the functions below take the @choice that led to the layout, or NULL
 * for the loaded module's.
 */

/* Stores the two halves of the machine id, high one first, if it has them. */
bool layout_halves(const struct snowflake_layout *layout, const struct layout_choice *choice,
		   struct field halves[2]);

struct layout_text {
	char text[SNOWFLAKE_LAYOUT_TEXT_SIZE];
};

/* As --layout and the module take it. */
struct layout_text layout_line(const struct snowflake_layout *layout);

/* The fields from high to low, as "time 41, datacenter 5, worker 5, sequence 12". */
struct layout_text layout_order(const struct snowflake_layout *layout,
				const struct layout_choice *choice);

/* The last millisecond that @layout has ids for, at most INT64_MAX. */
int64_t layout_last_ms(const struct snowflake_layout *layout);

/* The first millisecond for which the module has no id: it also stops in 2255. */
int64_t layout_end_ms(const struct snowflake_layout *layout);

/* The last day on which it has, as "2080-07-10". */
struct date_text layout_end_date(const struct snowflake_layout *layout);

#endif /* CLI_LAYOUT_H */
