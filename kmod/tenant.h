/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_TENANT_H
#define SNOWFLAKE_TENANT_H

#include <linux/list.h>
#include <linux/types.h>

/**
 * struct snowflake_tenant - a user or a container, between which the queue shares first
 * @node: in the table of tenants
 * @key: a uid, or the inode number of a namespace shifted above all uids
 * @files: how many open files are its own
 * @turn: in the queue's list of tenants, while @waiters is not empty
 * @waiters: those that are queued, in order of arrival
 * @nr_queued: the length of @waiters
 * @nr_ready: how many of its pollers have a reservation
 * @round: the queue's round for which the next two hold
 * @nr_late: how many of those reservations are from an earlier round
 * @given: how many positions it has been handed or promised
 *
 * The table's lock protects the first three, and the queue's the rest.
 */
struct snowflake_tenant {
	struct hlist_node node;
	u64 key;
	unsigned long files;
	struct list_head turn, waiters;
	unsigned int nr_queued, nr_ready;
	unsigned int round;
	unsigned int nr_late;
	u64 given;
};

struct snowflake_tenant *snowflake_tenant_get(gfp_t gfp);
void snowflake_tenant_put(struct snowflake_tenant *tenant);

#endif /* SNOWFLAKE_TENANT_H */
