/* SPDX-License-Identifier: MIT */
/* Keeps a server's stock filled, from within its event loop. */
#ifndef TICKET_SUPPLY_H
#define TICKET_SUPPLY_H

#include <event2/event.h>

#include "stock.h"
#include "worker.h"

struct supply {
	struct stock stock;
	/* How many numbers clients are waiting for. They keep it up to date. */
	uint64_t wanted;
	/* How the latest order ended. */
	struct result latest;
	/* Called after each result. */
	void (*changed)(void *context);
	void *context;

	struct worker worker;
	/* The worker has an order. */
	bool busy;
	struct event *result_event;
	/* Pending whenever the worker has none: the next retry, or the next check. */
	struct event *timer;
	unsigned int retry_ms;
};

/* The caller has set @changed, @context, and the stock's step and batch. */
void supply_start(struct supply *supply, struct event_base *base, struct ledger *ledger);

/* To be called when numbers have been taken, or more are wanted. */
void supply_refill(struct supply *supply);

/* Did the latest order fail in a way that waiting will not mend? */
bool supply_is_refused(const struct supply *supply);

/* Waits for the worker, and leaves the stock as it is. */
void supply_stop(struct supply *supply);

#endif /* TICKET_SUPPLY_H */
