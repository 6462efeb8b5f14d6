// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whose an open file is. Only root can make a new tenant: whatever namespaces and
 * subordinate uids an ordinary user makes, their files count as that user's.
 */

#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/user_namespace.h>

#include "tenant.h"

/* Protects the table, and each tenant's count of files. */
static DEFINE_SPINLOCK(tenants_lock);
static DEFINE_HASHTABLE(tenants, 6);

/* A container is a pid namespace, or else a user namespace, that the host's root has made. */
static u64 current_key(void)
{
	struct pid_namespace *pids = task_active_pid_ns(current);
	struct user_namespace *users = current_user_ns();

	while (pids->user_ns != &init_user_ns)
		pids = pids->parent;
	if (pids->level)
		return (u64)pids->ns.inum << 32;
	if (!users->level)
		return from_kuid(&init_user_ns, current_uid());

	while (users->level > 1)
		users = users->parent;
	return from_kuid(&init_user_ns, users->owner) ?: (u64)users->ns.inum << 32;
}

/* Returns the caller's tenant, or NULL if there is no memory. */
struct snowflake_tenant *snowflake_tenant_get(gfp_t gfp)
{
	struct snowflake_tenant *tenant, *spare = kzalloc(sizeof(*spare), gfp);
	u64 key = current_key();

	if (!spare)
		return NULL;

	spin_lock(&tenants_lock);
	hash_for_each_possible(tenants, tenant, node, key) {
		if (tenant->key == key)
			break;
	}
	if (!tenant) {
		swap(tenant, spare);
		tenant->key = key;
		INIT_LIST_HEAD(&tenant->waiters);
		hash_add(tenants, &tenant->node, key);
	}
	tenant->files++;
	spin_unlock(&tenants_lock);

	kfree(spare);
	return tenant;
}

void snowflake_tenant_put(struct snowflake_tenant *tenant)
{
	spin_lock(&tenants_lock);
	if (!--tenant->files) {
		hash_del(&tenant->node);
		kfree(tenant);
	}
	spin_unlock(&tenants_lock);
}
