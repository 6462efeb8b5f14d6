// SPDX-License-Identifier: MIT

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "message.h"
#include "number.h"

uint64_t layout_machine_option(const struct snowflake_layout *layout, const char *option,
			       const char *text)
{
	const char *colon = strchr(text, ':');
	uint64_t high_max = snowflake_machine_max(layout) >> layout->worker_bits;
	uint64_t low_max = (1ULL << layout->worker_bits) - 1;
	uint64_t high, low;
	char *first;

	if (!colon || !layout->worker_bits)
		return number_option(option, text, 0, snowflake_machine_max(layout));

	first = allocated(strndup(text, colon - text));
	if (snowflake_parse(SNOWFLAKE_DEC, first, &high) || high > high_max ||
	    snowflake_parse(SNOWFLAKE_DEC, colon + 1, &low) || low > low_max)
		die(EXIT_USAGE, "%s " QUOTED " is not a pair from 0:0 to %" PRIu64 ":%" PRIu64,
		    option, text, high_max, low_max);

	free(first);
	return high << layout->worker_bits | low;
}
