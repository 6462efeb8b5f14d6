// SPDX-License-Identifier: MIT
/* snowflake resync */

#include <stdlib.h>

#include "../util/output.h"
#include "command.h"
#include "date.h"
#include "device.h"

static int resync(struct args *args)
{
	static const struct option options[] = { ARGS_END };
	struct snowflake_info info;
	int err;

	args_next(args, options);
	args_limit(args, 0);

	/* The first look proves that the node is the device. */
	err = device_info(&info);
	if (!err)
		err = device_administer(SNOWFLAKE_IOC_RESYNC, NULL, args->command);
	if (!err)
		err = device_info(&info);
	if (err)
		device_fail(err);

	say("the id clock reads %s", date_format(info.clock_ns / NS_PER_MS).text);
	if (info.state == SNOWFLAKE_STATE_AHEAD)
		say("it never goes back, and runs slower until the wall clock has caught up");
	return EXIT_SUCCESS;
}

const struct command resync_command = {
	.name = "resync",
	.summary = "accept a jump of the wall clock, which ends a holdover",
	.help = "Usage: snowflake resync\n"
		"Move the id clock forward to the wall clock, which ends the state 'holdover'.\n"
		"It needs root. Check the date first: the id clock never goes back.\n"
		"\n"
		"Examples:\n"
		"  date && sudo snowflake resync\n",
	.run = resync,
};
