// SPDX-License-Identifier: MIT
/* Each call tries the endpoints in turn, until one answers. */

#include <errno.h>
#include <string.h>

#include "rollback.h"
#include "store.h"

/* One try of a call, at the current endpoint. */
typedef int attempt_fn(struct store *store, void *call, struct fault *fault);

/* With @check, the identity is read even from an endpoint that has shown it before. */
static int at_each_endpoint(struct store *store, bool check, attempt_fn *attempt, void *call,
			    struct fault *fault)
{
	struct fault all;

	fault_set(&all, "%s failed", store->noun);
	for (unsigned int i = 0; i < store->count; i++) {
		int err = 0;

		if ((check || !store->verified) && !store->read_only)
			err = rollback_check(store, fault);
		if (!err && attempt)
			err = attempt(store, call, fault);
		if (err != -EIO) {
			store->clock_ms = store_endpoint(store)->clock_ms;
			return err;
		}

		/* A store that is named by a bare option has no address to show. */
		if (strcmp(store->addresses[store->current], "yes") != 0)
			fault_set(&all, "%s%s at %s", all.text, i ? ";" : "",
				  store->addresses[store->current]);
		fault_set(&all, "%s: %s", all.text, fault->text);
		store->current = (store->current + 1) % store->count;
		store->verified = false;
	}
	*fault = all;
	return -EIO;
}

void store_rest(struct store *store)
{
	for (unsigned int i = 0; i < store->count && store->backend->rest; i++)
		store->backend->rest(store->endpoints[i]);
}

int store_check(struct store *store, struct fault *fault)
{
	return store->shared ? at_each_endpoint(store, true, NULL, NULL, fault) : 0;
}

static int try_read(struct store *store, void *entry, struct fault *fault)
{
	return rollback_read(store, entry, fault);
}

int store_read(struct store *store, struct store_entry *entry, struct fault *fault)
{
	if (!store->shared)
		return store->backend->read(store_endpoint(store), entry, fault);
	/* Every read looks for the witness's write: in its own result, or else in the check. */
	store->verified &= rollback_is_witnessed(store, entry);
	return at_each_endpoint(store, true, try_read, entry, fault);
}

struct swap {
	struct store_entry *entry;
	const struct value *value;
};

static int try_swap(struct store *store, void *call, struct fault *fault)
{
	const struct swap *swap = call;
	int err = store->backend->swap(store_endpoint(store), swap->entry, swap->value, fault);
	bool resent = store->shared && store_endpoint(store)->resent;

	if (!err)
		swap->entry->value = *swap->value;
	if (!err && store->shared)
		rollback_note_write(store, swap->entry);
	store->unsure = err && (store->unsure || err != -EAGAIN || resent);
	return err;
}

int store_swap(struct store *store, struct store_entry *entry, const struct value *value,
	       struct fault *fault)
{
	struct swap swap = { entry, value };

	store->unsure = false;
	if (!store->shared)
		return try_swap(store, &swap, fault);
	return at_each_endpoint(store, false, try_swap, &swap, fault);
}

/* If an endpoint fails half-way, the next one goes on after the last key visited. */
struct listing {
	const char *first, *last;
	store_visit_fn *visit;
	void *context;
	struct store *store;
	char after[PATH_MAX];
};

static int visit_once(const struct store_entry *entry, void *context)
{
	struct listing *l = context;

	if (strcmp(entry->key, l->after) <= 0)
		return 0;
	memccpy(l->after, entry->key, '\0', sizeof(l->after));
	l->store->clock_ms = store_endpoint(l->store)->clock_ms;
	return l->visit(entry, l->context);
}

static int try_list(struct store *store, void *call, struct fault *fault)
{
	struct listing *l = call;

	return store->backend->list(store_endpoint(store), l->first, l->last, visit_once, l, fault);
}

int store_list(struct store *store, const char *first, const char *last, store_visit_fn *visit,
	       void *context, struct fault *fault)
{
	struct listing listing = { first, last, visit, context, store, "" };

	store->verified = false;
	return at_each_endpoint(store, true, try_list, &listing, fault);
}

struct report {
	uint64_t known;
	const char *why;
};

static int try_report(struct store *store, void *call, struct fault *fault)
{
	const struct report *report = call;

	return rollback_report(store, report->known, report->why, fault);
}

int store_report_rollback(struct store *store, uint64_t known, const char *why, struct fault *fault)
{
	struct report report = { known, why };

	return store->shared ? at_each_endpoint(store, true, try_report, &report, fault) : 0;
}
