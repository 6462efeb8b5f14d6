// SPDX-License-Identifier: GPL-2.0-only
/*
 * A caller that never stops. For each batch it prints "LAST_ID MACHINE_ID ok", or
 * the name of the error.
 */

#include <inttypes.h>
#include <linux/snowflake_layout.h>
#include <snowflake.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BATCH 4096

int main(void)
{
	struct snowflake *sf = snowflake_open(NULL, 0);
	static uint64_t ids[BATCH];
	struct snowflake_info info;

	if (!sf || snowflake_get_info(sf, &info, sizeof(info))) {
		perror("draw");
		return 1;
	}

	for (;; usleep(20000)) {
		int err = snowflake_fill(sf, ids, BATCH);

		if (err)
			dprintf(STDOUT_FILENO, "%s\n", strerrorname_np(-err));
		else
			dprintf(STDOUT_FILENO, "%" PRIu64 " %llu ok\n", ids[BATCH - 1],
				snowflake_machine_of(&info.layout, ids[BATCH - 1]));
	}
}
