/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_WAIT_H
#define SNOWFLAKE_WAIT_H

#include "queue.h"

/**
 * struct snowflake_client - what an open file remembers between draws
 * @lowest: the lowest position that it may draw, the one after its last id; lock-free
 * @ids: its part of that count in &struct snowflake_info; lock-free
 * @waits: likewise
 * @give_up: in jiffies, the end of a wait for a grant that the next call carries on, or 0;
 *	lock-free
 * @poller: its place in the queue
 */
struct snowflake_client {
	atomic64_t lowest, ids, waits;
	unsigned long give_up;
	struct snowflake_poller poller;
};

void snowflake_client_init(struct snowflake_client *client, struct snowflake_tenant *tenant);
void snowflake_client_exit(struct snowflake_client *client);

int snowflake_wait_sleep(struct snowflake_client *client, u64 want, bool catch_up,
			 struct snowflake_ids *ids);
int snowflake_wait_try(struct snowflake_client *client, u64 want, struct snowflake_ids *ids);
__poll_t snowflake_wait_poll(struct snowflake_client *client, __poll_t wanted);

#endif /* SNOWFLAKE_WAIT_H */
