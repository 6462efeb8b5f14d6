/* SPDX-License-Identifier: MIT */
/*
 * The server's second thread. It makes every call to the store and writes the log,
 * so that the event loop waits for neither. The two threads share only a socket,
 * over which each order is answered by one result.
 */
#ifndef TICKET_WORKER_H
#define TICKET_WORKER_H

#include <pthread.h>

#include "ledger.h"

struct worker {
	/* Readable once there is a result. */
	int fd;

	/* The rest is the thread's. */
	pthread_t thread;
	int thread_fd;
	struct ledger *ledger;
};

struct result {
	/* As from ledger_reserve(). */
	int err;
	struct fault fault;
	struct range range;
};

/* @ledger is the thread's until worker_stop(). Between orders, others may read it. */
void worker_start(struct worker *worker, struct ledger *ledger);

/* Has up to @count numbers reserved. With 0, the counter is only checked. */
void worker_order(struct worker *worker, uint64_t count);

/* Waits for the result of the last order. */
void worker_collect(struct worker *worker, struct result *result);

/* Every result must have been collected. */
void worker_stop(struct worker *worker);

#endif /* TICKET_WORKER_H */
