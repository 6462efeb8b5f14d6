/* SPDX-License-Identifier: MIT */
/* Has a shared store kept what this host wrote, and has anyone else written in its name? */
#ifndef DAEMON_AUDIT_H
#define DAEMON_AUDIT_H

#include "state.h"

/*
 * Reads the record that this incarnation last held into the keeper's slot, and compares
 * it with the keeper's memory. If another host may be using the grant's window,
 * it withdraws the grant. Returns 1 if the store has lost the record and nobody else
 * has taken it, so that it is to be written again, and otherwise 0.
 */
int audit_record(struct keeper *keeper, struct fault *fault);

/* After a failed step: withdraws the grant if the store has gone to another layout or count. */
void audit_layout(struct keeper *k);

/*
 * The time at which @record has to start, because of windows that the store may have
 * forgotten; 0 if there is no such bound.
 */
uint64_t audit_safe_start(const struct keeper *keeper, const struct record *record);

/* What an id clock shows by now that the last rollback has put ahead; 0 without a rollback. */
uint64_t audit_expected_clock(const struct keeper *keeper);

/* Call after a renewal whose start was safe. @clock_ms is the store's, at the write. */
void audit_renewed(struct keeper *keeper, uint64_t clock_ms);

#endif /* DAEMON_AUDIT_H */
