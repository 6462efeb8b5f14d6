// SPDX-License-Identifier: MIT
/*
 * snowflake backfill
 *
 * A row's sequence is the number of earlier rows in its tick. The ids are held back
 * until the last row is read, since a list with a gap would pair ids with wrong rows.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../snowflake/command.h"
#include "../snowflake/device.h"
#include "../snowflake/layout.h"
#include "../util/machine.h"
#include "../util/output.h"
#include "../util/text.h"
#include "input/column.h"

#define SYSFS "/sys/class/misc/snowflake/"

#define FIRST_ROOM_BITS 10

struct backfill {
	struct snowflake_layout layout;
	uint64_t machine;
	const struct zone *zone;
	int64_t now_ms;
	/* The ids so far, in the order of their rows. */
	uint64_t *ids;
	size_t count, room;
	/* A hash table of 2^@slot_bits slots. Each is 0, or 1 + the latest id of a tick. */
	uint64_t *slots;
	unsigned int slot_bits;
	size_t ticks;
};

static void *enough(void *memory)
{
	if (!memory)
		die(EXIT_FAILURE, "out of memory; give the rows in parts that share no tick");
	return memory;
}

static uint64_t *find_slot(const struct backfill *job, uint64_t tick)
{
	size_t at = tick * 0x9e3779b97f4a7c15ULL >> (64 - job->slot_bits);

	while (job->slots[at] && snowflake_tick_of(&job->layout, job->slots[at] - 1) != tick)
		at = (at + 1) & (((size_t)1 << job->slot_bits) - 1);
	return &job->slots[at];
}

static void make_room(struct backfill *job)
{
	size_t size = job->slots ? (size_t)1 << job->slot_bits : 0;
	uint64_t *old = job->slots;

	if (job->count == job->room) {
		job->room = job->room ? 2 * job->room : 1 << FIRST_ROOM_BITS;
		job->ids = enough(reallocarray(job->ids, job->room, sizeof(*job->ids)));
	}
	if (job->ticks < size / 4 * 3)
		return;

	job->slot_bits = old ? job->slot_bits + 1 : FIRST_ROOM_BITS;
	job->slots = enough(calloc((size_t)1 << job->slot_bits, sizeof(*job->slots)));
	for (size_t i = 0; i < size; i++) {
		if (old[i])
			*find_slot(job, snowflake_tick_of(&job->layout, old[i] - 1)) = old[i];
	}
	free(old);
}

/* Returns false if the tick is full. */
static bool add_id(struct backfill *job, uint64_t tick)
{
	const struct snowflake_layout *layout = &job->layout;
	uint64_t *slot, sequence;

	make_room(job);
	slot = find_slot(job, tick);
	sequence = *slot ? snowflake_sequence_of(layout, *slot - 1) + 1 : 0;
	if (sequence > snowflake_sequence_max(layout))
		return false;

	job->ticks += !*slot;
	job->ids[job->count] = snowflake_pack(layout, tick, job->machine, sequence);
	*slot = job->ids[job->count++] + 1;
	return true;
}

/* Returns NULL, or what is wrong with @text. */
static const char *add_row(struct backfill *job, const char *text)
{
	const struct snowflake_layout *layout = &job->layout;
	static char words[160];
	struct date date;
	const char *fault = date_parse_cell(text, job->zone, &date);
	int64_t unix_ms;

	if (fault)
		return fault;

	unix_ms = date.period.first_ms;
	if (*text == '@' && snowflake_looks_like_seconds(unix_ms))
		return "looks like seconds, but @ is for milliseconds; leave the @ out";
	if (unix_ms > job->now_ms + SKEW_MS)
		return date.zoned ? "is in the future" :
				    "is in the future; if it is local time, give --zone";
	if (unix_ms < (int64_t)layout->epoch_ms || unix_ms > layout_last_ms(layout))
		snprintf(words, sizeof(words), "is outside the layout, which runs from %s to %s",
			 date_format(layout->epoch_ms).text, layout_end_date(layout).text);
	else if (!add_id(job, (unix_ms - layout->epoch_ms) / layout->tick_ms))
		snprintf(
			words, sizeof(words),
			"overflows its tick, which has %llu ids; give finer times, or some of the rows another machine id",
			snowflake_sequence_max(layout) + 1);
	else
		return NULL;
	return words;
}

static bool read_rows(struct backfill *job, const struct args *args, const char *wanted)
{
	static struct table table;
	uint64_t previous = 0;
	bool paired;
	int column;

	table_open(&table, args->operands, args->argv, stdin, &time_type, wanted);
	column = column_choose(&table, &time_type, wanted, COLUMN_OPTION);
	/* The elements of an array pair with the ids in their order, and not by line. */
	paired = !table.page.elements;
	while (table_next(&table)) {
		const char *fault = add_row(job, table_cell(&table, column));

		if (fault) {
			table_refuse(&table, column, fault);
			break;
		}
		if (paired && previous && table.number != previous + 1) {
			say("line %" PRIu64
			    " begins no row and gets no id, so the output does not pair with the input line by line",
			    previous + 1);
			paired = false;
		}
		previous = table.number;
	}
	return table_close(&table) == EXIT_SUCCESS;
}

static uint64_t sysfs_number(const char *path, uint64_t otherwise)
{
	struct fault fault;
	uint64_t number;
	char text[32];

	if (text_read(path, text, sizeof(text), &fault) ||
	    snowflake_parse(SNOWFLAKE_DEC, text_trim(text), &number))
		return otherwise;
	return number;
}

/* Sysfs tells those who may not open the device. */
static bool host_has(uint64_t machine)
{
	struct snowflake_info info;

	if (device_info(&info)) {
		info.machine_id = sysfs_number(SYSFS "machine_id", SNOWFLAKE_NO_MACHINE);
		info.machine_count = sysfs_number(SYSFS "machine_count", 1);
	}
	return machine >= info.machine_id && machine - info.machine_id < machine_count(&info);
}

static int backfill(struct args *args)
{
	static const struct option options[] = {
		{ "machine-id", required_argument, NULL, 'M' },
		{ "column", required_argument, NULL, 'C' },
		{ "zone", required_argument, NULL, 'Z' },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	const struct format *format = format_find("dec");
	struct backfill job = { .now_ms = date_now() };
	const char *machine = NULL, *column = NULL;
	struct layout_choice choice = { 0 };
	int option;
	bool whole;

	while ((option = layout_args_next(args, options, &choice))) {
		if (option == 'M')
			machine = optarg;
		else if (option == 'C')
			column = optarg;
		else
			job.zone = zone_option(optarg);
	}
	if (!machine)
		die(EXIT_USAGE, "backfill needs --machine-id, with one that nothing else uses");

	job.layout = layout_choose(&choice);
	job.machine = layout_machine_option(&job.layout, "--machine-id", machine);
	if (host_has(job.machine))
		die(EXIT_FAILURE,
		    "machine id %" PRIu64
		    " is this host's own, whose ids these could repeat; give one that nothing else uses",
		    job.machine);

	whole = read_rows(&job, args, column);
	if (whole)
		say("machine id %" PRIu64
		    " must be used for nothing else: no host, no pool and no other backfill, or ids will repeat",
		    job.machine);
	else
		say("no ids were printed, since every row must have one");
	for (size_t i = 0; whole && i < job.count; i++)
		format_print(format, job.ids[i]);

	free(job.ids);
	free(job.slots);
	return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command backfill_command = {
	.name = "backfill",
	.help = "Usage: snowflake backfill --machine-id M [OPTION...] [TIME...]\n"
		"Print a distinct id for each TIME, or each on standard input, in the order given.\n"
		"It needs no module. If any time is refused, it prints no id.\n"
		"\n"
		"  --machine-id M must be used for nothing else: no host, no pool and no other\n"
		"                 backfill, since a second run would repeat these ids\n" COLUMN_HELP
			ZONE_HELP LAYOUT_HELP "\n"
		"Examples:\n"
		"  snowflake backfill --layout twitter --machine-id 1023 <times.txt >ids.txt\n",
	.run = backfill,
};
