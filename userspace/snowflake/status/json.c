// SPDX-License-Identifier: MIT
/* snowflake status --json */

#include <inttypes.h>

#include "../../util/output.h"
#include "../common/layout.h"
#include "status.h"

/* @text is printable ASCII. If there is none, the value is null. */
static void json_string(const char *key, const char *text)
{
	if (!text || !*text) {
		print(",\"%s\":null", key);
		return;
	}

	print(",\"%s\":\"", key);
	for (; *text; text++)
		print("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
	print("\"");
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

static void print_layout(const struct snowflake_layout *layout)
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

static void print_module(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	const char *unguarded = health_why_unguarded(info, daemon);
	int64_t left_ms = health_grant_left_ms(info);

	json_string("state", snowflake_state_name(info->state));
	json_number("machine_id", info->machine_id, info->machine_id != SNOWFLAKE_NO_MACHINE);
	print_layout(&info->layout);
	json_number("offset_ns", info->offset_ns, true);
	json_bool("managed", info->flags & SNOWFLAKE_INFO_MANAGED);
	json_number("grant_left_ms", left_ms, left_ms != GRANT_ENDLESS);
	json_bool("daemon_up", daemon->running);
	json_number("daemon_overdue_ms", health_overdue_ms(info, daemon), true);
	json_string("warning", info->flags & SNOWFLAKE_INFO_MANAGED ? daemon->warning : NULL);
	json_bool("guarded", !unguarded);
	json_string("unguarded_reason", unguarded);
	json_bool("detects_clones", info->flags & SNOWFLAKE_INFO_DETECTS_CLONES);
	for (unsigned int i = 0; i < STATUS_COUNTERS; i++) {
		struct status_counter counter = status_counter(info, i);

		json_number(counter.name, counter.value, true);
	}
	json_string("loaded_version", info->version);
}

void status_print_json(const struct status *status)
{
	print("{\"health\":\"%s\"", health_name(status->verdict.health));
	json_string("reason", status->verdict.reason);
	if (!status->error)
		print_module(&status->info, &status->daemon);
	json_string("installed_version", SNOWFLAKE_VERSION);
	print("}\n");
}
