/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_GRANT_H
#define SNOWFLAKE_GRANT_H

#include <linux/snowflake.h>

/**
 * struct snowflake_permit - permission to take ids. It ends at rcu_read_unlock().
 * @tick: the present tick, unless snowflake_grant_catch_up() has moved it
 * @machine_id: the first of those that the ids carry
 * @generation: from before the clock and the grant were read
 */
struct snowflake_permit {
	u64 tick;
	u64 machine_id;
	u64 generation;
};

void snowflake_grant_init(void);
int snowflake_grant_check(struct snowflake_permit *permit, bool to_draw);
void snowflake_grant_catch_up(struct snowflake_permit *permit);
int snowflake_grant_set(const struct snowflake_grant *req);
int snowflake_grant_revoke(struct snowflake_revoke *req);
bool snowflake_grant_describe(struct snowflake_info *info);

#endif /* SNOWFLAKE_GRANT_H */
