// SPDX-License-Identifier: MIT
/* snowflake gen */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../util/machine.h"
#include "../util/number.h"
#include "../util/output.h"
#include "command.h"
#include "device.h"
#include "format.h"
#include "layout.h"

/*
 * A tick in which no id is drawn is lost, so a batch must take less than a tick
 * to print. Larger ones would be slower.
 */
#define BATCH_MAX 4096

#define PROGRESS_AFTER_MS 1000
#define PROGRESS_EVERY_MS 250

struct job {
	/* NULL, and no layout, for a random format. */
	struct snowflake *sf;
	struct snowflake_layout layout;
	const struct format *format;
	uint64_t count;
	/* At most a tick's worth, so that a slow layout streams too. */
	uint64_t batch;
	/* Or SNOWFLAKE_NO_MACHINE. */
	uint64_t shard;
};

static void draw(const struct job *job, uint64_t *ids, size_t count)
{
	int err = snowflake_fill(job->sf, ids, count);

	for (size_t i = 0; !err && job->shard != SNOWFLAKE_NO_MACHINE && i < count; i++)
		err = snowflake_set_shard(&job->layout, job->shard, &ids[i]);
	if (err)
		die(EXIT_FAILURE, DEVICE ": %s", snowflake_explain(job->sf, err));
}

static char *put_wide(const struct job *job, const uint64_t *ids, size_t count, char *end)
{
	static struct snowflake_wide values[BATCH_MAX];
	enum snowflake_scheme scheme = job->format->scheme;
	int err;

	if (job->format->random)
		err = snowflake_wide_fill(NULL, scheme, values, count);
	else
		err = snowflake_wide_from_ids(&job->layout, scheme, ids, values, count);
	if (err == -ERANGE)
		die(EXIT_FAILURE, "the id clock is past the last time that --format %s can hold",
		    job->format->name);
	if (err)
		die(EXIT_FAILURE, "cannot get random bits: %s", strerror(-err));

	for (size_t i = 0; i < count; i++) {
		end += snowflake_wide_format(scheme, &values[i], end, FORMAT_RECORD_MAX);
		*end++ = '\n';
	}
	return end;
}

/* Neighbours differ in their last digits, so all but four are mostly copied from the line before. */
static char *put_decimals(const uint64_t *ids, size_t count, char *end)
{
	char line[SNOWFLAKE_TEXT_SIZE] = "";
	uint64_t base = 0;
	int length = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t low = ids[i] - base;

		if (!base || low >= 10000) {
			length = snowflake_format(SNOWFLAKE_DEC, ids[i], line, sizeof(line));
			low = ids[i] % 10000;
			base = ids[i] - low;
		}
		memcpy(end, line, sizeof(line));
		end += length;
		for (unsigned int digit = 1, rest = low; base && digit <= 4; digit++, rest /= 10)
			*(end - digit) = '0' + rest % 10;
		*end++ = '\n';
	}
	return end;
}

static void print_batch(const struct job *job, size_t count)
{
	static char records[BATCH_MAX * FORMAT_RECORD_MAX];
	static uint64_t ids[BATCH_MAX];
	char *end = records;

	if (job->sf)
		draw(job, ids, count);
	if (job->format->wide) {
		end = put_wide(job, ids, count, end);
	} else if (job->format == format_find("dec")) {
		end = put_decimals(ids, count, end);
	} else {
		for (size_t i = 0; i < count; i++)
			end = format_put(job->format, ids[i], end);
	}
	output_write(records, end - records);
}

static void print_ids(const struct job *job)
{
	bool watched = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO);
	uint64_t due_ms = clock_now_ms(CLOCK_MONOTONIC) + PROGRESS_AFTER_MS;

	for (uint64_t done = 0; done < job->count;) {
		uint64_t count = MIN(job->batch, job->count - done);

		print_batch(job, count);
		done += count;
		if (watched && clock_now_ms(CLOCK_MONOTONIC) >= due_ms) {
			say_progress("%" PRIu64 " of %" PRIu64 " ids (%d%%)", done, job->count,
				     (int)(100.0 * done / job->count));
			due_ms = clock_now_ms(CLOCK_MONOTONIC) + PROGRESS_EVERY_MS;
		}
	}
}

/* @stated is NULL for the host's own layout. */
static void open_device(struct job *job, unsigned int flags, const struct snowflake_layout *stated)
{
	const struct format *format = job->format;
	struct snowflake_info info = { 0 };
	int err;

	job->sf = snowflake_open(DEVICE, flags);
	err = job->sf ? snowflake_get_info(job->sf, &info, sizeof(info)) : -errno;
	if (err || !job->sf)
		device_fail(err);
	job->batch = MIN(job->batch, machine_count(&info) << info.layout.sequence_bits);
	job->layout = stated ? *stated : info.layout;
	err = stated ? snowflake_use_layout(job->sf, stated) : 0;
	if (err)
		die(EXIT_FAILURE, DEVICE ": %s", snowflake_explain(job->sf, err));

	if (format->wide && snowflake_wide_from_ids(&job->layout, format->scheme, NULL, NULL, 0))
		die(EXIT_FAILURE,
		    "the layout's %u machine and sequence bits do not fit in --format %s",
		    snowflake_time_shift(&job->layout), format->name);
}

static int gen(struct args *args)
{
	static const struct option options[] = {
		{ "count", required_argument, NULL, 'n' },
		{ "format", required_argument, NULL, 'F' },
		{ "shard", required_argument, NULL, 'S' },
		{ "strict", no_argument, NULL, 'T' },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	struct job job = { .format = format_find("dec"),
			   .count = 1,
			   .batch = BATCH_MAX,
			   .shard = SNOWFLAKE_NO_MACHINE };
	struct layout_choice choice = { 0 };
	struct snowflake_layout layout;
	const char *shard = NULL;
	unsigned int flags = 0;
	int option;

	while ((option = layout_args_next(args, options, &choice))) {
		if (option == 'n')
			job.count = number_option("-n", optarg, 0, UINT64_MAX);
		else if (option == 'F')
			job.format = format_find(optarg);
		else if (option == 'S')
			shard = optarg;
		else
			flags |= SNOWFLAKE_STRICT;
	}
	args_limit(args, 0);
	format_check_output(job.format);
	if (job.format->random && (shard || flags))
		die(EXIT_USAGE, "a uuid4 is random, and so has no --shard and no --strict order");

	if (layout_is_given(&choice))
		layout = layout_choose(&choice);
	if (!job.format->random)
		open_device(&job, flags, layout_is_given(&choice) ? &layout : NULL);
	if (shard)
		job.shard = layout_machine_option(&job.layout, "--shard", shard);

	output_allow_closed_pipe();
	print_ids(&job);
	snowflake_close(job.sf);
	return EXIT_SUCCESS;
}

const struct command gen_command = {
	.name = "gen",
	.summary = "print new ids",
	.help = "Usage: snowflake gen [-n N] [--format F] [--shard S] [--strict] [LAYOUT OPTION...]\n"
		"Print new ids, one a line, in rising order. They have the layout given, or it is an\n"
		"error. If none is given, they have the loaded module's.\n"
		"\n"
		"  -n, --count N  how many; 1 by default\n"
		"  --format F     " FORMAT_TEXT_NAMES ", json, binary,\n"
		"                 " FORMAT_WIDE_NAMES "; the last needs no module\n"
		"  --shard S      put S in the machine field; one host at a time must own S\n"
		"  --strict       above every id that this host has returned before\n" LAYOUT_HELP
		"\n"
		"Examples:\n"
		"  snowflake gen --layout discord -n 1000000 >ids.txt\n"
		"  snowflake gen --format base62\n"
		"  snowflake gen --format uuid7\n",
	.run = gen,
};
