/* SPDX-License-Identifier: MIT */
/*
 * A store: small values under keys, which change only by compare-and-swap.
 * It is either this host's files, or "shared": a service whose servers, its
 * "endpoints", are tried in turn. Errors are as fault.h describes them. One thread
 * at a time may use a store.
 *
 * A shared store is not trusted to be the one that answered before, nor to have
 * kept what it acknowledged. See rollback.c.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "handle.h"

/*
 * Opens the shared store that @config names, or else this host's files. It checks
 * the settings but makes no connection, and returns NULL on failure.
 *
 * @folders names, apart by spaces, the folders under the prefix of all who may share it. A
 * store with a key in any of them counts as being in use. @notes is the directory for the
 * witness, and may be NULL, missing or read-only. @config and @folders outlive the store.
 * With @read_only nothing is checked or written, not even an identity.
 */
struct store *store_open(const struct config *config, const char *folders, const char *notes,
			 bool read_only, struct fault *fault);
void store_close(struct store *store);

/* Says that there will be no call for a while. */
void store_rest(struct store *store);

/* Brings the fields about rollbacks up to date, as a read and a listing do. */
int store_check(struct store *store, struct fault *fault);

/* Fills in @entry from its key. A missing key is no error. */
int store_read(struct store *store, struct store_entry *entry, struct fault *fault);

/*
 * Writes @value if the key is still as @entry has it, and returns 0 once that is
 * durable, with @entry ready for the next swap. -EAGAIN means that the key has
 * changed, possibly through this very write: see @unsure.
 */
int store_swap(struct store *store, struct store_entry *entry, const struct value *value,
	       struct fault *fault);

/*
 * Visits the keys of a shared store from @first to @last in order, each once. Both
 * are whole keys, and alike up to their last '/'. It is not a snapshot.
 */
int store_list(struct store *store, const char *first, const char *last, store_visit_fn *visit,
	       void *context, struct fault *fault);

/*
 * A user calls this when its last read shows that one of its writes is lost. It counts a
 * rollback and logs @why. @known is what @rollbacks was at that write. If it has risen
 * since, another host has counted this one already.
 */
int store_report_rollback(struct store *store, uint64_t known, const char *why,
			  struct fault *fault);

#endif /* STORE_STORE_H */
