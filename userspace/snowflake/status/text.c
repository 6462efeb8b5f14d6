// SPDX-License-Identifier: MIT
/* snowflake status, and its --check */

#include <inttypes.h>
#include <string.h>

#include "../../util/output.h"
#include "../common/layout.h"
#include "status.h"

void status_print_verdict(const struct verdict *verdict)
{
	print("%s%s%s\n", health_name(verdict->health), verdict->reason ? ": " : "",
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

void status_print_text(const struct status *status)
{
	const struct snowflake_info *info = &status->info;
	const struct snowflake_layout *layout = &info->layout;

	print(LABEL, "health");
	status_print_verdict(&status->verdict);
	print(LABEL "%s\n", "state", snowflake_state_name(info->state));
	print_machine(info);
	print(LABEL "%s (bits %u/%u/%u, tick %u ms, epoch %llu)\n", "layout", layout->name,
	      layout->time_bits, layout->machine_bits, layout->sequence_bits, layout->tick_ms,
	      layout->epoch_ms);
	print(LABEL "%s\n", "layout fields", layout_order(layout, NULL).text);
	print(LABEL "%s\n", "layout ends", date_format(layout_end_ms(layout)).text);
	print(LABEL "%+.3f ms\n", "clock offset", (double)info->offset_ns / NS_PER_MS);
	print_grant(status);
	print(LABEL "%s\n", "detects clones",
	      info->flags & SNOWFLAKE_INFO_DETECTS_CLONES ? "yes" : "no");
	for (unsigned int i = 0; i < STATUS_COUNTERS; i++) {
		struct status_counter counter = status_counter(info, i);

		print(LABEL "%" PRIu64 "\n", counter.name, counter.value);
	}
	print(LABEL "%s\n", "loaded version", info->version);
	print(LABEL "%s%s\n", "installed version", SNOWFLAKE_VERSION,
	      strcmp(info->version, SNOWFLAKE_VERSION) ? " (not the one loaded)" : "");
}
