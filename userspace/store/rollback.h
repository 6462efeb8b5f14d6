/* SPDX-License-Identifier: MIT */
/*
 * Whether a shared store has kept what this host wrote. Each function asks the current
 * endpoint, and returns -EIO if that must not be used.
 */
#ifndef STORE_ROLLBACK_H
#define STORE_ROLLBACK_H

#include "handle.h"

/* Reads the witness from its note in @directory, which may be NULL. */
void rollback_load_witness(struct store *store, const char *directory);

/*
 * Compares the store's identity with the witness, and updates the fields about rollbacks.
 * Unless the endpoint is verified, it also looks for the witness's write.
 */
int rollback_check(struct store *store, struct fault *fault);

/* As store_report_rollback(). */
int rollback_report(struct store *store, uint64_t known, const char *why, struct fault *fault);

/* Is @entry the key of this host's last write? */
bool rollback_is_witnessed(const struct store *store, const struct store_entry *entry);

/* Reads @entry, and counts a rollback if it lacks this host's last write. */
int rollback_read(struct store *store, struct store_entry *entry, struct fault *fault);

/* Makes @entry, which has just been written, the witness's last write. */
void rollback_note_write(struct store *store, const struct store_entry *entry);

#endif /* STORE_ROLLBACK_H */
