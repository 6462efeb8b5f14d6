// SPDX-License-Identifier: MIT
/* snowflake grant */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../util/machine.h"
#include "../util/output.h"
#include "command.h"
#include "device.h"
#include "layout.h"

static const char *explain(int error)
{
	switch (-error) {
	case ESTALE:
		return "the module was reloaded or this machine was cloned meanwhile; try again";
	case EADDRNOTAVAIL:
		return "the module is pinned to another machine id";
	case ETIMEDOUT:
	case ERANGE:
		return snowflake_strerror(EOVERFLOW);
	default:
		return strerror(-error);
	}
}

static int grant(struct args *args)
{
	static const struct option options[] = {
		{ "machine-id", required_argument, NULL, 'M' },
		ARGS_END,
	};
	struct snowflake_grant req = { .size = sizeof(req), .not_after_ms = SNOWFLAKE_FOREVER };
	const char *machine_id = NULL;
	struct snowflake_info info;
	char command[64];
	int err;

	while (args_next(args, options))
		machine_id = optarg;
	args_limit(args, 0);
	if (!machine_id)
		die(EXIT_USAGE, "grant needs --machine-id N, with an id that no other host has");

	err = device_info(&info);
	if (err)
		device_fail(err);
	/* No mark in the daemon's store would cover a grant without an end. */
	if (info.flags & SNOWFLAKE_INFO_MANAGED)
		die(EXIT_FAILURE,
		    "the module was loaded with managed=1, so only snowflaked may grant; 'snowflake status --check' says whether it does");

	req.incarnation = info.incarnation;
	req.machine_id = layout_machine_option(&info.layout, "--machine-id", machine_id);
	req.machine_count = info.machine_count;
	if (req.machine_id % machine_count(&info))
		die(EXIT_USAGE,
		    "--machine-id %llu is not a multiple of the module's machine_count=%llu",
		    req.machine_id, info.machine_count);
	snprintf(command, sizeof(command), "snowflake grant --machine-id %llu", req.machine_id);
	err = device_administer(SNOWFLAKE_IOC_GRANT, &req, command);
	if (err)
		die(EXIT_FAILURE, "the grant was refused: %s", explain(err));

	if (req.machine_id != info.machine_id)
		say("machine id %llu holds until the module is unloaded; to keep it, change machine_id in /etc/modprobe.d or on the kernel's command line",
		    req.machine_id);
	else if (info.state == SNOWFLAKE_STATE_CLONED)
		say("the original of this clone has machine id %llu too; ids will repeat if both run",
		    req.machine_id);
	return EXIT_SUCCESS;
}

const struct command grant_command = {
	.name = "grant",
	.summary = "give this host a machine id, as a clone needs",
	.help = "Usage: snowflake grant --machine-id N\n"
		"Issue ids with machine id N from now on, which ends the state 'cloned'. It needs\n"
		"root, and a module that was loaded without managed=1.\n"
		"\n"
		"  --machine-id N  one that no other host has; 3:17 is datacenter 3, worker 17\n"
		"                  With machine_count, it is the first of the host's range.\n"
		"\n"
		"Examples:\n"
		"  sudo snowflake grant --machine-id 8\n",
	.run = grant,
};
