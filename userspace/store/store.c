// SPDX-License-Identifier: MIT
/* Opening a store, and its calls. Each call tries the endpoints in turn, until one answers. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../util/message.h"
#include "rollback.h"
#include "store.h"

#define HTTP_LIBRARIES "libcurl and jansson (libcurl4-openssl-dev, libjansson-dev)"

extern const struct store_backend file_backend;
/* A build leaves out each of these whose library it lacks. */
extern const struct store_backend etcd_backend __attribute__((weak));
extern const struct store_backend zookeeper_backend __attribute__((weak));
extern const struct store_backend kubernetes_backend __attribute__((weak));

static const struct choice {
	const char *noun;
	const struct store_backend *backend;
	/* What a build needs to have it. */
	const char *libraries;
} choices[] = {
	[SET_STATE] = { .backend = &file_backend },
	[SET_ETCD] = { "etcd", &etcd_backend, HTTP_LIBRARIES },
	[SET_ZOOKEEPER] = { "ZooKeeper", &zookeeper_backend, "its C client (libzookeeper-st-dev)" },
	[SET_KUBERNETES] = { "Kubernetes", &kubernetes_backend, HTTP_LIBRARIES },
};

/* /ids and /ids/ are one prefix, or a slip would split a fleet. */
static int set_prefix(struct store *s, const char *text, struct fault *fault)
{
	size_t size = strlen(text);

	while (size && text[size - 1] == '/')
		size--;
	if (size > STORE_PREFIX_MAX)
		return fail(fault, EINVAL, "the prefix is longer than %d bytes", STORE_PREFIX_MAX);
	memcpy(s->prefix, text, size);
	snprintf(s->name, sizeof(s->name), "%s under %.*s/", s->noun, (int)size, text);
	return 0;
}

static int open_endpoints(struct store *s, const struct config *config, struct fault *fault)
{
	char *rest, *address;

	rest = s->list = allocated(strdup(config->values[store_setting(config)]));
	while ((address = strsep(&rest, ", \t"))) {
		if (!*address)
			continue;
		if (s->count == STORE_ENDPOINTS_MAX)
			return fail(fault, EINVAL, "more than %d endpoints of %s are given",
				    STORE_ENDPOINTS_MAX, s->noun);
		s->addresses[s->count] = address;
		s->endpoints[s->count] = s->backend->open(address, s->prefix, config, fault);
		if (!s->endpoints[s->count])
			return -EINVAL;
		s->count++;
		/* A sum, so that the order of the list does not matter. */
		s->place += value_crc(0, address, strlen(address));
	}
	s->place = value_crc(s->place, s->name, strlen(s->name));
	return s->count ? 0 : fail(fault, EINVAL, "no endpoint of %s is given", s->noun);
}

struct store *store_open(const struct config *config, const char *folders, const char *notes,
			 bool read_only, struct fault *fault)
{
	const struct choice *choice = &choices[store_setting(config)];
	struct store *s;

	if (!choice->backend) {
		fault_set(fault, "this program was built without %s; build it with %s installed",
			  choice->noun, choice->libraries);
		return NULL;
	}

	s = allocated(malloc(sizeof(*s)));
	*s = (struct store){
		.noun = choice->noun,
		.shared = choice->noun,
		.backend = choice->backend,
		.read_only = read_only,
		.folders = folders,
	};
	if (!s->shared)
		return s;

	if (set_prefix(s, config->values[SET_PREFIX] ?: "/snowflake", fault) ||
	    open_endpoints(s, config, fault)) {
		store_close(s);
		return NULL;
	}
	rollback_load_witness(s, read_only ? NULL : notes);
	return s;
}

void store_close(struct store *s)
{
	for (unsigned int i = 0; i < s->count; i++)
		s->backend->close(s->endpoints[i]);
	free(s->list);
	free(s);
}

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
