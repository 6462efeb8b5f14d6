// SPDX-License-Identifier: MIT
/* The table of backends, and store_open(), which chooses from it. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/message.h"
#include "../rollback.h"
#include "../store.h"

#define HTTP_LIBRARIES "libcurl and jansson (libcurl4-openssl-dev, libjansson-dev)"

extern const struct store_backend file_backend;
/* A build leaves out each of these whose library it lacks. */
extern const struct store_backend etcd_backend __attribute__((weak));
extern const struct store_backend zookeeper_backend __attribute__((weak));
extern const struct store_backend kubernetes_backend __attribute__((weak));
extern const struct store_backend postgresql_backend __attribute__((weak));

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
	[SET_POSTGRESQL] = { "PostgreSQL", &postgresql_backend, "libpq (libpq-dev)" },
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
	const char *setting = config->values[store_setting(config)];
	char *rest, *address;

	s->list =
		s->backend->split ? s->backend->split(setting, fault) : allocated(strdup(setting));
	if (!s->list)
		return -EINVAL;
	rest = s->list;
	while ((address = strsep(&rest, s->backend->split ? "\n" : ", \t"))) {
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
