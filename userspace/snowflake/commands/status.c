// SPDX-License-Identifier: MIT
/* snowflake status: one look at the host, told in one of four ways. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../util/message.h"
#include "../common/device.h"
#include "../common/layout.h"
#include "../status/status.h"
#include "command.h"

#define DAEMON_DIRECTORY "/run/snowflaked"
#define GUARD_WARNING "/run/snowflake-guard.warning"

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

enum style {
	TEXT = LAYOUT_OPTIONS_END,
	JSON,
	PROMETHEUS,
	CHECK
};

static enum style read_options(struct args *args, struct layout_choice *choice)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, JSON },
		{ "prometheus", no_argument, NULL, PROMETHEUS },
		{ "check", no_argument, NULL, CHECK },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	enum style style = TEXT, option;

	while ((option = args_next(args, options))) {
		if (option < TEXT)
			layout_take(choice, args, option);
		else if (style != TEXT && style != option)
			die(EXIT_USAGE, "give only one of --json, --prometheus and --check");
		else
			style = option;
	}
	args_limit(args, 0);
	return style;
}

/* To a monitor, a missing module is a finding: a failure would keep its last report. */
static int run(struct args *args)
{
	struct layout_choice choice = { 0 };
	enum style style = read_options(args, &choice);
	struct status status = { 0 };

	look(&status);
	if (layout_is_given(&choice)) {
		struct snowflake_layout stated = layout_choose(&choice);

		if (status.verdict.health != HEALTH_NOT_ISSUING)
			check_layout(&status, &stated);
	}

	switch (style) {
	case TEXT:
		if (status.error)
			device_fail(status.error);
		status_print_text(&status);
		break;
	case JSON:
		status_print_json(&status);
		break;
	case PROMETHEUS:
		status_print_metrics(&status);
		break;
	case CHECK:
		status_print_verdict(&status.verdict);
		return status.verdict.health;
	}
	return EXIT_SUCCESS;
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
