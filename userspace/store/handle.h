/* SPDX-License-Identifier: MIT */
/* An open store, and the names of its keys. */
#ifndef STORE_HANDLE_H
#define STORE_HANDLE_H

#include <stdarg.h>
#include <stdio.h>

#include "backend.h"
#include "note.h"

#define STORE_ENDPOINTS_MAX 16
#define WITNESS_NAME_MAX 80

/**
 * struct witness - what this host last saw of a shared store
 * @note: its file
 * @identity: the store's; 0 if this host has never met it
 * @rollbacks: the store's count of them
 * @revision: of the last write; 0 if there has been none
 * @name: its key, after the prefix
 */
struct witness {
	struct note note;
	uint64_t identity;
	uint64_t rollbacks;
	uint64_t revision;
	char name[WITNESS_NAME_MAX + 1];
};

/**
 * struct store - its users may read the fields down to @prefix
 * @noun: such as "etcd" or "PostgreSQL"; NULL for files
 * @name: for messages, such as "etcd under /snowflake/". For files, the user may set it.
 * @shared: it is not this host's files
 * @place: a checksum of the settings that say where it is
 * @clock_ms: its clock at the last answer, up to a second behind; or 0
 * @unsure: the last swap failed, but may have been written, or may be yet
 * @rollbacks: how often any host has found that it has gone back
 * @rollback_ms: when that was last found, by its clock
 * @last_restore: the number of the last rollback that can have lost tickets, or 0
 * @prefix: of every key
 * @backend: what talks to an endpoint
 * @read_only: as given to store_open()
 * @folders: likewise
 * @list: the setting, cut up into @addresses
 * @addresses: of the endpoints
 * @endpoints: their connections
 * @count: how many there are
 * @current: the one that is asked first
 * @verified: that one has passed rollback_check(), and need not show the witness's write again
 * @witness: what was last seen
 */
struct store {
	const char *noun;
	char name[PATH_MAX];
	bool shared;
	uint32_t place;
	uint64_t clock_ms;
	bool unsure;
	uint64_t rollbacks;
	uint64_t rollback_ms;
	uint64_t last_restore;
	char prefix[STORE_PREFIX_MAX + 1];

	const struct store_backend *backend;
	bool read_only;
	const char *folders;
	char *list;
	const char *addresses[STORE_ENDPOINTS_MAX];
	struct endpoint *endpoints[STORE_ENDPOINTS_MAX];
	unsigned int count;
	unsigned int current;
	bool verified;
	struct witness witness;
};

/* Makes @entry that of a missing key: PREFIX/NAME, or for files the path NAME. */
static inline __attribute__((format(printf, 3, 4))) void
store_key(const struct store *s, struct store_entry *entry, const char *format, ...)
{
	int size = 0;
	va_list args;

	*entry = (struct store_entry){ .revision = 0 };
	if (s->shared)
		size = snprintf(entry->key, sizeof(entry->key), "%s/", s->prefix);
	va_start(args, format);
	vsnprintf(entry->key + size, sizeof(entry->key) - size, format, args);
	va_end(args);
}

static inline struct endpoint *store_endpoint(const struct store *store)
{
	return store->endpoints[store->current];
}

#endif /* STORE_HANDLE_H */
