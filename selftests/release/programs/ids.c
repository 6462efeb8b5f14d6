// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <snowflake.h>
#include <stdio.h>

int main(void)
{
	struct snowflake *sf = snowflake_open(NULL, 0);
	struct snowflake_layout layout;
	struct snowflake_parts parts;
	uint64_t ids[3];

	if (!sf || snowflake_next(sf, ids) || snowflake_fill(sf, ids + 1, 2) ||
	    snowflake_layout_find("twitter", &layout) || snowflake_decode(&layout, ids[0], &parts))
		return 1;
	snowflake_close(sf);
	for (int i = 0; i < 3; i++)
		printf("%" PRIu64 "\n", ids[i]);
	printf("%" PRIu64 "\n", parts.machine);
	return 0;
}
