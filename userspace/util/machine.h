/* SPDX-License-Identifier: MIT */
/* Machine ids, which some layouts split in two. */
#ifndef UTIL_MACHINE_H
#define UTIL_MACHINE_H

#include <linux/snowflake_layout.h>
#include <stdint.h>

/* A machine id as the module takes it, "7" or "3:17", or the end of the program. */
uint64_t layout_machine_option(const struct snowflake_layout *layout, const char *option,
			       const char *text);

/* A module before 0.4.0 reports 0. */
static inline uint64_t machine_count(const struct snowflake_info *info)
{
	return info->machine_count ?: 1;
}

#endif /* UTIL_MACHINE_H */
