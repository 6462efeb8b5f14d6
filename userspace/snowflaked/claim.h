/* SPDX-License-Identifier: MIT */
/* Which records are this host's own, and which one its keeper should write next. */
#ifndef DAEMON_CLAIM_H
#define DAEMON_CLAIM_H

#include "state.h"

/* A living holder renews three times in this long. */
#define CLAIM_SILENCE_MS 30000

/*
 * Sets the keeper's slot to a record that it holds or may take, or to an empty
 * one. -EBUSY means that every id allowed is another host's.
 */
int claim_choose(struct keeper *keeper, uint64_t now_ms, struct fault *fault);

/* Reads the record of @machine_id, or an empty one, into the keeper's slot. */
int claim_read(struct keeper *keeper, uint64_t machine_id, struct fault *fault);

/* Does @machine_id begin a range of the pool, or the pinned one? */
bool claim_allows(const struct keeper *keeper, uint64_t machine_id);

/* Is the keeper's slot a record whose window it may go on using? */
bool claim_is_own(const struct keeper *keeper);

/* Call the first before a write; then the second if it certainly failed, or the third. */
void memory_add(struct memory *memory, const struct record *record);
void memory_drop(struct memory *memory);
void memory_confirm(struct memory *memory, const struct record *record, uint64_t rollbacks);

/* Can @record be one of those writes? */
bool memory_has(const struct memory *memory, const struct record *record);

/* A random number below @limit. */
uint64_t claim_random(struct keeper *keeper, uint64_t limit);

#endif /* DAEMON_CLAIM_H */
