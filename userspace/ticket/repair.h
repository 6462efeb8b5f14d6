/* SPDX-License-Identifier: MIT */
/*
 * After a restore, any counter in the store may have lost reservations, and one that
 * is missing may have been lost whole. Nothing in the store says how many, so each
 * is out of use until a person has moved it on. The key PREFIX/repaired/NAME says
 * after which setback that was last done. It is a separate key, so that a reservation by
 * a client that has not heard of the restore does not look like a repair.
 */
#ifndef TICKET_REPAIR_H
#define TICKET_REPAIR_H

#include "../store/store.h"

/* Sets *@done unless @counter awaits a repair after the store's last restore. */
int repair_is_done(struct store *store, const char *counter, bool *done, struct fault *fault);

/* Records that @counter was repaired when the store had had @setbacks. */
int repair_record(struct store *store, const char *counter, uint64_t setbacks, struct fault *fault);

#endif /* TICKET_REPAIR_H */
