/* SPDX-License-Identifier: MIT */
/*
 * What a backend implements. It talks to one server, an "endpoint", and neither retries
 * nor fails over: store.c does that for all backends, and rollback.c checks that the
 * endpoints are one store and that it has lost no writes.
 *
 * To add a backend, define its struct store_backend in backends/. Give it a setting in
 * settings.h, a row in backends/open.c, and a line in build.mk.
 */
#ifndef STORE_BACKEND_H
#define STORE_BACKEND_H

#include <limits.h>

#include "value.h"
#include "settings.h"

#define STORE_PREFIX_MAX 256

/* Longer than an election, and shorter than a caller waits for a grant. */
#define ENDPOINT_TIMEOUT_MS 3000

/**
 * struct store_entry - a key, as it was last read or written
 * @key: the whole key, from store_key(); or the path of a file
 * @value: as value_copy() leaves it
 * @revision: 0 if the key does not exist. In a shared store, a later write to the
 *	key has a higher one.
 */
struct store_entry {
	char key[PATH_MAX];
	struct value value;
	uint64_t revision;
};

/* A result other than 0 ends the listing, and is returned. It is never -EIO. */
typedef int store_visit_fn(const struct store_entry *entry, void *context);

/**
 * struct endpoint - the first field of a backend's own structure
 * @clock_ms: set by the backend: the server's clock at its last answer, as Unix time,
 *	up to a second behind; 0 if it is not known
 * @resent: set by the backend: the request behind that answer may have arrived twice
 * @standby: set by the backend: its last failure was that the server is a read-only copy
 */
struct endpoint {
	uint64_t clock_ms;
	bool resent;
	bool standby;
};

/**
 * struct store_backend
 * @split: optional, for a setting that is no plain list: returns the addresses in it, one
 *	a line, for the caller to free; or NULL. Messages show them.
 * @open: checks the settings, but makes no connection. @address is one item of the
 *	backend's setting, which is a list. The arguments outlive the endpoint. Returns
 *	NULL on failure.
 * @read: fills in all of @entry but its key, which is set. It sees every write that
 *	any endpoint had acknowledged before the call. A missing key is no error.
 *	A shared store may leave it out: a read then lists that one key.
 * @swap: durably writes @value if the key is still as @entry has it, and then sets
 *	the revision in @entry. Compare the value too, by a read if
 *	the server cannot: a restored store uses its revisions a second time.
 *	-EAGAIN means that this call has written nothing, unless it was resent.
 * @list: visits the keys from @first to @last, both included, in strcmp() order.
 *	The two are alike up to their last '/'. Each entry is as fresh as a read,
 *	but the whole need not be a snapshot. A visit makes no call to the store.
 * @lacks: optional: returns 1 if @key has never had @revision, and 0 if it has. Without
 *	it, a later write to a key hides that an earlier one was lost.
 * @rest: optional: gives up a connection that is dear to the server, until the next call
 * @close: frees the endpoint
 *
 * Keys are whole, with the prefix. Any failure to get an answer within
 * ENDPOINT_TIMEOUT_MS, or a refusal, is -EIO; its text need not name the server.
 */
struct store_backend {
	char *(*split)(const char *setting, struct fault *fault);
	struct endpoint *(*open)(const char *address, const char *prefix,
				 const struct config *config, struct fault *fault);
	int (*read)(struct endpoint *endpoint, struct store_entry *entry, struct fault *fault);
	int (*swap)(struct endpoint *endpoint, struct store_entry *entry, const struct value *value,
		    struct fault *fault);
	int (*list)(struct endpoint *endpoint, const char *first, const char *last,
		    store_visit_fn *visit, void *context, struct fault *fault);
	int (*lacks)(struct endpoint *endpoint, const char *key, uint64_t revision,
		     struct fault *fault);
	void (*rest)(struct endpoint *endpoint);
	void (*close)(struct endpoint *endpoint);
};

#endif /* STORE_BACKEND_H */
