// SPDX-License-Identifier: MIT
/* snowflake status --prometheus */

#include <inttypes.h>

#include "../../util/output.h"
#include "../common/layout.h"
#include "status.h"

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

static void flag(const char *name, bool value, const char *help)
{
	gauge(name, help);
	print(" %d\n", value);
}

static void seconds(const char *name, int64_t ms, const char *help)
{
	gauge(name, help);
	print(" %.3f\n", (double)ms / MS_PER_S);
}

/* Only what changes an id, so that hosts can be compared. */
static void print_layout(const struct snowflake_layout *layout)
{
	gauge("layout_info", "The layout that the module was loaded with.");
	print("{epoch_ms=\"%llu\",tick_ms=\"%u\",time_bits=\"%u\",machine_bits=\"%u\",sequence_bits=\"%u\",machine_low=\"%d\"} 1\n",
	      layout->epoch_ms, layout->tick_ms, layout->time_bits, layout->machine_bits,
	      layout->sequence_bits,
	      layout->machine_bits && layout->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW);
}

static void print_module(const struct snowflake_info *info)
{
	int64_t left_ms = health_grant_left_ms(info);

	metric_header("state", "", "gauge", "1 for the state that the module is in.");
	for (unsigned int state = 0; state <= SNOWFLAKE_STATE_SPENT; state++)
		print("snowflake_state{state=\"%s\"} %d\n", snowflake_state_name(state),
		      state == info->state);

	gauge("info", "The layout and the versions.");
	print("{layout=\"%s\",loaded_version=\"%s\",installed_version=\"%s\"} 1\n",
	      info->layout.name, info->version, SNOWFLAKE_VERSION);
	print_layout(&info->layout);
	seconds("layout_end_timestamp_seconds", layout_end_ms(&info->layout),
		"When the layout runs out of ids.");
	if (info->machine_id != SNOWFLAKE_NO_MACHINE) {
		gauge("machine_id", "The machine id.");
		print(" %llu\n", info->machine_id);
	}
	gauge("clock_offset_seconds", "The id clock minus the wall clock.");
	print(" %.6f\n", (double)info->offset_ns / NS_PER_MS / MS_PER_S);
	gauge("grant_left_seconds", "Time until the grant ends.");
	if (left_ms == GRANT_ENDLESS)
		print(" +Inf\n");
	else
		print(" %.3f\n", (double)left_ms / MS_PER_S);
	flag("detects_clones", info->flags & SNOWFLAKE_INFO_DETECTS_CLONES,
	     "1 if the module is told when this machine is cloned.");

	for (unsigned int i = 0; i < STATUS_COUNTERS; i++) {
		struct status_counter counter = status_counter(info, i);

		metric_header(counter.name, "_total", "counter", counter.help);
		print("snowflake_%s_total %" PRIu64 "\n", counter.name, counter.value);
	}
}

static void print_daemon(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	flag("daemon_up", daemon->running, "1 if a snowflaked process exists.");
	flag("daemon_warning", *daemon->warning, "1 if snowflaked has left a warning.");
	seconds("daemon_overdue_seconds", health_overdue_ms(info, daemon),
		"For how long snowflaked has been overdue with its renewals, or 0.");
}

void status_print_metrics(const struct status *status)
{
	gauge("health", "0 if healthy, 1 if degraded, 2 if not issuing.");
	print(" %d\n", status->verdict.health);
	seconds("status_timestamp_seconds", date_now(), "When these metrics were read.");
	if (status->error)
		return;

	print_module(&status->info);
	flag("guarded", !health_why_unguarded(&status->info, &status->daemon),
	     "1 if no id can repeat after a reboot, whatever the clock does.");
	flag("guard_failing", status->info.flags & SNOWFLAKE_INFO_GUARD_FAILED,
	     "1 if snowflake-guard has stopped saving its mark.");
	if (status->info.flags & SNOWFLAKE_INFO_MANAGED)
		print_daemon(&status->info, &status->daemon);
}
