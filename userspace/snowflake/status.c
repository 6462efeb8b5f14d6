// SPDX-License-Identifier: MIT
/* snowflake status: one look at the host, told in one of four ways. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../util/machine.h"
#include "../util/output.h"
#include "command.h"
#include "device.h"
#include "health.h"
#include "layout.h"

#define DAEMON_DIRECTORY "/run/snowflaked"
#define GUARD_WARNING "/run/snowflake-guard.warning"
/* Each is a series for Prometheus to store. */
#define LISTED_MACHINES_MAX 4096

struct status {
	/* Why the module could not be asked. If set, only @verdict is known. */
	int error;
	struct snowflake_info info;
	struct daemon_signs daemon;
	struct verdict verdict;
};

static const char *const health_names[] = {
	[HEALTH_HEALTHY] = "healthy",
	[HEALTH_DEGRADED] = "degraded",
	[HEALTH_NOT_ISSUING] = "not issuing",
};

#define COUNTER(member) #member, offsetof(struct snowflake_info, member)

static const struct counter {
	const char *name;
	size_t offset;
	const char *help;
} counters[] = {
	{ COUNTER(ids), "Ids drawn, with all of each reserved run." },
	{ COUNTER(waits), "Times that a caller met a full tick." },
	{ COUNTER(refusals), "Times that ids were refused." },
	{ COUNTER(clock_steps), "Steps of the wall clock." },
	{ COUNTER(clones), "Notices of being cloned." },
	{ 0 },
};

static uint64_t counter_value(const struct counter *counter, const struct snowflake_info *info)
{
	return *(const __u64 *)((const char *)info + counter->offset);
}

static void print_verdict(const struct verdict *verdict)
{
	print("%s%s%s\n", health_names[verdict->health], verdict->reason ? ": " : "",
	      verdict->reason ? verdict->reason : "");
}

#define LABEL "%-19s"

static void print_machine(const struct snowflake_info *info)
{
	uint64_t id = snowflake_pack(&info->layout, 0, info->machine_id, 0);
	struct field halves[2];

	print(LABEL, "machine id");
	if (info->machine_id == SNOWFLAKE_NO_MACHINE)
		print("none\n");
	else if (info->machine_count > 1)
		print("%llu to %llu\n", info->machine_id,
		      info->machine_id + info->machine_count - 1);
	else if (layout_halves(&info->layout, NULL, halves))
		print("%llu (%s %" PRIu64 ", %s %" PRIu64 ")\n", info->machine_id, halves[0].name,
		      field_value(&halves[0], id), halves[1].name, field_value(&halves[1], id));
	else
		print("%llu\n", info->machine_id);
}

static void print_grant(const struct status *status)
{
	const char *unguarded = health_why_unguarded(&status->info, &status->daemon);
	int64_t left_ms = health_grant_left_ms(&status->info);

	print(LABEL, "grant");
	if (left_ms == GRANT_ENDLESS)
		print("endless");
	else if (left_ms)
		print("%.1f s left", (double)left_ms / MS_PER_S);
	else
		print("none");
	if (status->info.flags & SNOWFLAKE_INFO_MANAGED)
		print(" (managed; snowflaked %s)", status->daemon.running ? "runs" : "not seen");
	print("\n");

	if (unguarded)
		print(LABEL "no: %s\n", "guarded", unguarded);
	else
		print(LABEL "yes\n", "guarded");
	if (status->info.flags & SNOWFLAKE_INFO_MANAGED && *status->daemon.warning &&
	    status->verdict.reason != status->daemon.warning)
		print(LABEL "%s\n", "warning", status->daemon.warning);
}

static void print_text(const struct status *status)
{
	const struct snowflake_info *info = &status->info;
	const struct snowflake_layout *layout = &info->layout;

	print(LABEL, "health");
	print_verdict(&status->verdict);
	print(LABEL "%s\n", "state", snowflake_state_name(info->state));
	print_machine(info);
	print(LABEL "%.15g ids a second\n", "ceiling", device_ceiling(info));
	print(LABEL "%s (bits %u/%u/%u, tick %u ms, epoch %llu)\n", "layout", layout->name,
	      layout->time_bits, layout->machine_bits, layout->sequence_bits, layout->tick_ms,
	      layout->epoch_ms);
	print(LABEL "%s\n", "layout fields", layout_order(layout, NULL).text);
	print(LABEL "%s\n", "layout ends", date_format(layout_end_ms(layout)).text);
	print(LABEL "%+.3f ms\n", "clock offset", (double)info->offset_ns / NS_PER_MS);
	print_grant(status);
	print(LABEL "%s\n", "detects clones",
	      info->flags & SNOWFLAKE_INFO_DETECTS_CLONES ? "yes" : "no");
	for (const struct counter *counter = counters; counter->name; counter++)
		print(LABEL "%" PRIu64 "\n", counter->name, counter_value(counter, info));
	print(LABEL "%s\n", "loaded version", info->version);
	print(LABEL "%s%s\n", "installed version", SNOWFLAKE_VERSION,
	      strcmp(info->version, SNOWFLAKE_VERSION) ? " (not the one loaded)" : "");
}

/* @text is printable ASCII. If there is none, the value is null. */
static void json_string(const char *key, const char *text)
{
	if (text && *text)
		print_json_string(key, text);
	else
		print(",\"%s\":null", key);
}

static void json_number(const char *key, int64_t value, bool known)
{
	if (known)
		print(",\"%s\":%" PRId64, key, value);
	else
		print(",\"%s\":null", key);
}

static void json_bool(const char *key, bool value)
{
	print(",\"%s\":%s", key, value ? "true" : "false");
}

static void json_layout(const struct snowflake_layout *layout)
{
	json_string("layout", layout->name);
	json_number("epoch_ms", layout->epoch_ms, true);
	json_number("tick_ms", layout->tick_ms, true);
	json_number("time_bits", layout->time_bits, true);
	json_number("machine_bits", layout->machine_bits, true);
	json_number("sequence_bits", layout->sequence_bits, true);
	json_number("worker_bits", layout->worker_bits, true);
	json_bool("machine_low", layout->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW);
	json_number("end_ms", layout_end_ms(layout), true);
}

static void json_module(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	const char *unguarded = health_why_unguarded(info, daemon);
	int64_t left_ms = health_grant_left_ms(info);

	json_string("state", snowflake_state_name(info->state));
	json_number("machine_id", info->machine_id, info->machine_id != SNOWFLAKE_NO_MACHINE);
	json_number("machine_count", machine_count(info), true);
	print(",\"ceiling\":%.15g", device_ceiling(info));
	json_layout(&info->layout);
	json_number("offset_ns", info->offset_ns, true);
	json_bool("managed", info->flags & SNOWFLAKE_INFO_MANAGED);
	json_number("grant_left_ms", left_ms, left_ms != GRANT_ENDLESS);
	json_bool("daemon_up", daemon->running);
	json_number("daemon_overdue_ms", health_overdue_ms(info, daemon), true);
	json_string("warning", info->flags & SNOWFLAKE_INFO_MANAGED ? daemon->warning : NULL);
	json_bool("guarded", !unguarded);
	json_string("unguarded_reason", unguarded);
	json_bool("detects_clones", info->flags & SNOWFLAKE_INFO_DETECTS_CLONES);
	for (const struct counter *counter = counters; counter->name; counter++)
		json_number(counter->name, counter_value(counter, info), true);
	json_string("loaded_version", info->version);
}

static void print_json(const struct status *status)
{
	print("{\"health\":\"%s\"", health_names[status->verdict.health]);
	json_string("reason", status->verdict.reason);
	if (!status->error)
		json_module(&status->info, &status->daemon);
	json_string("installed_version", SNOWFLAKE_VERSION);
	print("}\n");
}

static void metric_header(const char *name, const char *suffix, const char *type, const char *help)
{
	print("# HELP snowflake_%s%s %s\n", name, suffix, help);
	print("# TYPE snowflake_%s%s %s\n", name, suffix, type);
}

/* Begins a gauge's one sample; the caller adds any labels, and the value. */
static void gauge(const char *name, const char *help)
{
	metric_header(name, "", "gauge", help);
	print("snowflake_%s", name);
}

static void integer(const char *name, uint64_t value, const char *help)
{
	gauge(name, help);
	print(" %" PRIu64 "\n", value);
}

static void seconds(const char *name, int64_t ms, const char *help)
{
	gauge(name, help);
	print(" %.3f\n", (double)ms / MS_PER_S);
}

/* Only what changes an id, so that hosts can be compared. */
static void metrics_layout(const struct snowflake_layout *layout)
{
	gauge("layout_info", "The layout that the module was loaded with.");
	print("{epoch_ms=\"%llu\",tick_ms=\"%u\",time_bits=\"%u\",machine_bits=\"%u\",sequence_bits=\"%u\",machine_low=\"%d\"} 1\n",
	      layout->epoch_ms, layout->tick_ms, layout->time_bits, layout->machine_bits,
	      layout->sequence_bits,
	      layout->machine_bits && layout->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW);
}

static void metrics_machines(const struct snowflake_info *info)
{
	uint64_t count = machine_count(info);

	integer("machine_ids", count, "How many machine ids the host has.");
	gauge("ceiling_ids_per_second", "The rate at which every tick is full.");
	print(" %.15g\n", device_ceiling(info));
	if (info->machine_id == SNOWFLAKE_NO_MACHINE)
		return;

	integer("machine_id", info->machine_id, "The first machine id.");
	/* PromQL can find equal values, but cannot compare each pair of ranges. */
	metric_header("machine_range", "", "gauge", "Each of the machine ids.");
	for (unsigned int i = 0; i < MIN(count, LISTED_MACHINES_MAX); i++)
		print("snowflake_machine_range{index=\"%u\"} %llu\n", i, info->machine_id + i);
}

static void metrics_module(const struct snowflake_info *info)
{
	int64_t left_ms = health_grant_left_ms(info);

	metric_header("state", "", "gauge", "1 for the state that the module is in.");
	for (unsigned int state = 0; state <= SNOWFLAKE_STATE_SPENT; state++)
		print("snowflake_state{state=\"%s\"} %d\n", snowflake_state_name(state),
		      state == info->state);

	gauge("info", "The layout and the versions.");
	print("{layout=\"%s\",loaded_version=\"%s\",installed_version=\"%s\"} 1\n",
	      info->layout.name, info->version, SNOWFLAKE_VERSION);
	metrics_layout(&info->layout);
	seconds("layout_end_timestamp_seconds", layout_end_ms(&info->layout),
		"When the layout runs out of ids.");
	metrics_machines(info);
	gauge("clock_offset_seconds", "The id clock minus the wall clock.");
	print(" %.6f\n", (double)info->offset_ns / NS_PER_MS / MS_PER_S);
	gauge("grant_left_seconds", "Time until the grant ends.");
	if (left_ms == GRANT_ENDLESS)
		print(" +Inf\n");
	else
		print(" %.3f\n", (double)left_ms / MS_PER_S);
	integer("detects_clones", !!(info->flags & SNOWFLAKE_INFO_DETECTS_CLONES),
		"1 if the module is told when this machine is cloned.");

	for (const struct counter *counter = counters; counter->name; counter++) {
		metric_header(counter->name, "_total", "counter", counter->help);
		print("snowflake_%s_total %" PRIu64 "\n", counter->name,
		      counter_value(counter, info));
	}
}

static void metrics_daemon(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	integer("daemon_up", daemon->running, "1 if a snowflaked process exists.");
	integer("daemon_warning", !!*daemon->warning, "1 if snowflaked has left a warning.");
	seconds("daemon_overdue_seconds", health_overdue_ms(info, daemon),
		"For how long snowflaked has been overdue with its renewals, or 0.");
}

static void print_metrics(const struct status *status)
{
	integer("health", status->verdict.health, "0 if healthy, 1 if degraded, 2 if not issuing.");
	seconds("status_timestamp_seconds", date_now(), "When these metrics were read.");
	if (status->error)
		return;

	metrics_module(&status->info);
	integer("guarded", !health_why_unguarded(&status->info, &status->daemon),
		"1 if no id can repeat after a reboot, whatever the clock does.");
	integer("guard_failing", !!(status->info.flags & SNOWFLAKE_INFO_GUARD_FAILED),
		"1 if snowflake-guard has stopped saving its mark.");
	if (status->info.flags & SNOWFLAKE_INFO_MANAGED)
		metrics_daemon(&status->info, &status->daemon);
}

static void look(struct status *status)
{
	status->error = device_info(&status->info);
	if (status->error) {
		status->verdict.health = HEALTH_NOT_ISSUING;
		status->verdict.reason = snowflake_strerror(status->error);
		return;
	}
	/* An earlier daemon's files say nothing of a module that needs none. */
	if (status->info.flags & SNOWFLAKE_INFO_MANAGED)
		health_read_daemon(DAEMON_DIRECTORY, &status->daemon);
	else
		health_read_guard(GUARD_WARNING, &status->daemon);
	status->verdict = health_judge(&status->info, &status->daemon);
}

/* Worsens the verdict if the host was not loaded with @stated. */
static void check_layout(struct status *status, const struct snowflake_layout *stated)
{
	const struct snowflake_layout *host = &status->info.layout;
	int64_t now_ms = status->info.clock_ns / NS_PER_MS;
	struct snowflake *sf = snowflake_open(DEVICE, SNOWFLAKE_STRICT);
	int err = sf ? snowflake_use_layout(sf, stated) : -errno;
	static char reason[1024];

	if (!err && (now_ms < (int64_t)stated->epoch_ms || now_ms > layout_last_ms(stated)))
		err = -EDOM;
	if (err) {
		snprintf(reason, sizeof(reason), "%s", snowflake_explain(sf, err));
		status->verdict = (struct verdict){ HEALTH_NOT_ISSUING, reason };
	} else if (host->epoch_ms != stated->epoch_ms && status->verdict.health == HEALTH_HEALTHY) {
		snprintf(
			reason, sizeof(reason),
			"the host's layout (%s) has another epoch than the stated one (%s), which only programs that state it get; load the module with the stated one",
			layout_line(host).text, layout_line(stated).text);
		status->verdict = (struct verdict){ HEALTH_DEGRADED, reason };
	}
	snowflake_close(sf);
}

/* To a monitor, a missing module is a finding: a failure would keep its last report. */
static int run(struct args *args)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'J' },
		{ "prometheus", no_argument, NULL, 'P' },
		{ "check", no_argument, NULL, 'C' },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	struct layout_choice choice = { 0 };
	struct status status = { 0 };
	int option, style = 0;

	while ((option = layout_args_next(args, options, &choice))) {
		if (style && style != option)
			die(EXIT_USAGE, "give only one of --json, --prometheus and --check");
		style = option;
	}
	args_limit(args, 0);

	look(&status);
	if (layout_is_given(&choice)) {
		struct snowflake_layout stated = layout_choose(&choice);

		if (status.verdict.health != HEALTH_NOT_ISSUING)
			check_layout(&status, &stated);
	}

	if (style == 'J')
		print_json(&status);
	else if (style == 'P')
		print_metrics(&status);
	else if (style == 'C')
		print_verdict(&status.verdict);
	else if (status.error)
		device_fail(status.error);
	else
		print_text(&status);
	return style == 'C' ? status.verdict.health : EXIT_SUCCESS;
}

const struct command status_command = {
	.name = "status",
	.summary = "show the module's state, for a person or a monitor",
	.help = "Usage: snowflake status [--json | --prometheus | --check] [LAYOUT OPTION...]\n"
		"Show the module's state, machine id, layout, clock, grant, counters and version.\n"
		"With a layout, a host that was loaded with another epoch is degraded, and one that\n"
		"cannot give that layout is not issuing.\n"
		"\n"
		"  --json         as one object\n"
		"  --prometheus   as metrics, for node_exporter's textfile collector\n"
		"  --check        as one line; exit 0 if healthy, 1 if degraded, 2 if not issuing\n" LAYOUT_HELP
		"\n"
		"--json and --prometheus report a missing module as not issuing, and exit 0.\n"
		"\n"
		"Examples:\n"
		"  snowflake status\n"
		"  snowflake status --check --layout discord\n",
	.run = run,
};
