/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_INCARNATION_H
#define SNOWFLAKE_INCARNATION_H

#include <linux/atomic.h>

struct snowflake_info;

extern atomic64_t snowflake_incarnation;
/* The first incarnation, which names this load. */
extern u64 snowflake_load_id;

static inline u64 snowflake_incarnation_read(void)
{
	return atomic64_read(&snowflake_incarnation);
}

int snowflake_incarnation_init(void);
int snowflake_incarnation_watch(void);
void snowflake_incarnation_unwatch(void);
void snowflake_incarnation_describe(struct snowflake_info *info);

#endif /* SNOWFLAKE_INCARNATION_H */
