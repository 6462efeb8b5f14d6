// SPDX-License-Identifier: MIT
/* snowflake top: what each process drew between two looks at the host. */

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../util/output.h"
#include "command.h"
#include "date.h"
#include "device.h"
#include "usage.h"

struct row {
	uint64_t ids, waits;
	int pid;
	bool shared;
};

struct sample {
	uint64_t ms;
	double ceiling;
	struct row host, unlisted;
	struct row *rows;
	size_t count;
};

static int busiest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->ids != b->ids)
		return a->ids < b->ids ? 1 : -1;
	if (a->waits != b->waits)
		return a->waits < b->waits ? 1 : -1;
	return a->pid - b->pid;
}

/* Adds the file's counts since @was to the row of its process. */
static void add_file(struct sample *sample, const struct usage_file *file,
		     const struct usage_file *was)
{
	uint64_t ids = file->ids - was->ids, waits = file->waits - was->waits;
	struct row *row = sample->rows, *end = row + sample->count;

	if (!ids && !waits)
		return;
	while (row < end && row->pid != file->pid)
		row++;
	sample->count += row == end;
	*row = (struct row){ row->ids + ids, row->waits + waits, file->pid,
			     row->shared || file->shared };
}

static struct sample compare(const struct usage *old, const struct usage *new)
{
	const struct snowflake_info *info = &new->before;
	struct sample sample = {
		.ms = new->time_ms - old->time_ms,
		.ceiling = device_ceiling(info),
		.host.ids = info->ids - old->before.ids,
		.host.waits = info->waits - old->before.waits,
		/* Only from between the walks, lest a listed file's ids seem to be nobody's. */
		.unlisted.ids = info->ids - old->after.ids,
		.unlisted.waits = info->waits - old->after.waits,
		.rows = allocated(calloc(new->count + 1, sizeof(struct row))),
	};

	for (size_t i = 0; i < new->count; i++) {
		const struct usage_file *file = &new->files[i], *was = usage_find(old, file);

		/* An older file that has only now come into view has counts of any age. */
		if (was || file->number > old->newest)
			add_file(&sample, file, was ?: &(struct usage_file){ 0 });
	}
	qsort(sample.rows, sample.count, sizeof(struct row), busiest_first);
	return sample;
}

static double rate(const struct sample *sample, uint64_t count)
{
	return (double)count * MS_PER_S / (double)sample->ms;
}

/* A process that has gone by now stays among the unlisted. */
static bool list_row(struct sample *sample, const struct row *row, struct usage_process *process)
{
	struct row *rest = &sample->unlisted;

	if (!usage_describe(row->pid, process))
		return false;
	rest->ids -= MIN(row->ids, rest->ids);
	rest->waits -= MIN(row->waits, rest->waits);
	return true;
}

static void print_text(struct sample *sample)
{
	double ids = rate(sample, sample->host.ids);
	const struct row *rest = &sample->unlisted;
	struct usage_process process;

	print("%.0f ids/s, %.1f%% of the host's ceiling of %.0f; %.0f waits/s\n", ids,
	      100 * ids / sample->ceiling, sample->ceiling, rate(sample, sample->host.waits));
	print("%11s %8s %8s  %-12s %-15s %s\n", "IDS/S", "WAITS/S", "PID", "USER", "COMMAND",
	      "CGROUP");
	for (const struct row *row = sample->rows; row < sample->rows + sample->count; row++) {
		if (list_row(sample, row, &process))
			print("%11.0f %8.0f %8d%c %-12s %-15s %s\n", rate(sample, row->ids),
			      rate(sample, row->waits), row->pid, row->shared ? '+' : ' ',
			      process.user, process.name, process.cgroup);
	}
	if (rest->ids || rest->waits)
		print("%11.0f %8.0f %8s  short-lived or %s; the tracepoint snowflake:snowflake_draw names them\n",
		      rate(sample, rest->ids), rate(sample, rest->waits), "-",
		      geteuid() ? "other users' (try sudo)" : "in another PID namespace");
}

static void json_counts(const struct sample *sample, const struct row *row)
{
	print("{\"ids\":%" PRIu64 ",\"ids_per_second\":%.1f,\"waits\":%" PRIu64, row->ids,
	      rate(sample, row->ids), row->waits);
}

static void print_json(struct sample *sample)
{
	struct usage_process process;
	const char *comma = "";

	json_counts(sample, &sample->host);
	print(",\"interval_ms\":%" PRIu64 ",\"ceiling\":%.3f,\"share\":%.4f,\"processes\":[",
	      sample->ms, sample->ceiling, rate(sample, sample->host.ids) / sample->ceiling);
	for (const struct row *row = sample->rows; row < sample->rows + sample->count; row++) {
		if (!list_row(sample, row, &process))
			continue;
		print("%s", comma);
		json_counts(sample, row);
		print(",\"pid\":%d,\"shared\":%s", row->pid, row->shared ? "true" : "false");
		print_json_string("user", process.user);
		print_json_string("command", process.name);
		print_json_string("cgroup", process.cgroup);
		print("}");
		comma = ",";
	}
	print("],\"unlisted\":");
	json_counts(sample, &sample->unlisted);
	print("}}");
}

static int watch(bool once, bool json)
{
	static struct usage looks[2];
	struct usage *old = &looks[0], *new = &looks[1], *spare;
	int err = usage_read(old);

	if (err)
		device_fail(err);

	for (;; spare = old, old = new, new = spare) {
		struct sample sample;
		bool was_there = !err;

		sleep(1);
		err = usage_read(new);
		if (err && once)
			device_fail(err);
		if (err && was_there)
			say("waiting for " DEVICE ": %s", snowflake_strerror(err));
		/* A reload starts every count again. */
		if (err || !was_there || new->before.incarnation != old->before.incarnation)
			continue;

		sample = compare(old, new);
		if (json)
			print_json(&sample);
		else
			print_text(&sample);
		free(sample.rows);
		/* This ends an object's line, or sets a table apart from the next. */
		if (json || !once)
			output_write("\n", 1);
		if (once)
			return EXIT_SUCCESS;
	}
}

static int top(struct args *args)
{
	static const struct option options[] = {
		{ "once", no_argument, NULL, 'O' },
		{ "json", no_argument, NULL, 'J' },
		ARGS_END,
	};
	bool once = false, json = false;
	int option;

	while ((option = args_next(args, options))) {
		once |= option == 'O';
		json |= option == 'J';
	}
	args_limit(args, 0);
	output_allow_closed_pipe();
	return watch(once, json);
}

const struct command top_command = {
	.name = "top",
	.summary = "show which processes take the ids",
	.help = "Usage: snowflake top [--once] [--json]\n"
		"Each second, show how much of its ceiling the host uses, and list the processes\n"
		"that drew ids or waited for them. Only root sees other users' processes.\n"
		"\n"
		"  --once   print one sample, and exit\n"
		"  --json   as one object a line\n"
		"\n"
		"Examples:\n"
		"  sudo snowflake top\n"
		"  sudo snowflake top --once --json\n",
	.run = top,
};
