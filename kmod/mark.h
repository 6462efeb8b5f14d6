/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_MARK_H
#define SNOWFLAKE_MARK_H

#include <linux/atomic.h>
#include <linux/limits.h>

struct snowflake_info;

/* Ids are refused until there is another mark. */
#define SNOWFLAKE_MARK_CLOSED	0
/* Ids flow, and nothing remembers them. */
#define SNOWFLAKE_MARK_NONE	U64_MAX

extern atomic64_t snowflake_mark;

/* The first tick that may not be used yet, or one of those two. */
static inline u64 snowflake_mark_read(void)
{
	return atomic64_read(&snowflake_mark);
}

void snowflake_mark_init(void);
void snowflake_mark_set(u64 tick);
void snowflake_mark_start_at(u64 tick);
void snowflake_mark_expire(void);
void snowflake_mark_describe(struct snowflake_info *info);

#endif /* SNOWFLAKE_MARK_H */
