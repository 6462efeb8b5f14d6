/* SPDX-License-Identifier: MIT */
/*
 * A counter in its store. Each change is logged. Besides the errors of fault.h:
 *
 *   -EINVAL	the counter has another step or offset
 *   -ERANGE	it has too few numbers left
 *   -ESTALE	it went back, so others may have the numbers that we reserved before
 */
#ifndef TICKET_LEDGER_H
#define TICKET_LEDGER_H

#include "../store/store.h"
#include "counter.h"

struct ledger {
	struct store *store;
	/* The counter's key or path. */
	char name[PATH_MAX];
	/* Its name, step and offset. */
	struct counter counter;

	/* The floor: one more than the highest number that we reserved and did not return, or 0. */
	uint64_t floor;
	/* The store's count of rollbacks when we reserved it. */
	uint64_t rollbacks;
	/* Keeps those two for the next run. */
	struct note note;

	/* The key as our latest reservation wrote it. */
	struct store_entry written;
	/* There has been a reservation, and no -ESTALE since. */
	bool holding;
};

/* Finds the file DIR/NAME.ticket or the key PREFIX/tickets/NAME. Bad settings end the program. */
void ledger_open(struct ledger *ledger, const struct config *config, const struct counter *counter);

void ledger_save_floor(const struct ledger *ledger, uint64_t floor);

/* Reserves @most numbers, or all that are left if those are @least or more. */
int ledger_reserve(struct ledger *ledger, uint64_t least, uint64_t most, struct range *range,
		   struct fault *fault);

/* Fails if a reservation would, for any reason but -ERANGE. */
int ledger_check(struct ledger *ledger, struct fault *fault);

/* Gives back the @unused end of the latest reservation, unless the counter has moved since. */
void ledger_return(struct ledger *ledger, struct range unused);

/* Moves the counter past @highest, and puts it into use again after a restore. */
int ledger_repair(struct ledger *ledger, uint64_t highest, struct fault *fault);

#endif /* TICKET_LEDGER_H */
