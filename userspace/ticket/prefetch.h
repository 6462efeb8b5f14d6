/* SPDX-License-Identifier: MIT */
/* A server's prefetch buffer: the numbers that it holds in memory, and what refills them. */
#ifndef TICKET_PREFETCH_H
#define TICKET_PREFETCH_H

#include <event2/event.h>
#include <pthread.h>

#include "ledger.h"

/* No range is larger than this many batches, unless waiting clients need it. */
#define BUFFER_GROWTH_MAX 1024

struct buffer {
	uint64_t step;
	/* The size of the first range, and of the smallest. */
	uint64_t batch;

	/* In rising order. None is empty, and none begins where the one before ends. */
	struct range *ranges;
	size_t nr_ranges;
	/* How many numbers they hold together. */
	uint64_t left;
	/* One more than the last number taken, or 0. */
	uint64_t taken;

	/* The size of the latest reservation, and when it came. */
	uint64_t latest_count;
	uint64_t latest_s;
};

/* How many to reserve at the time @now_s, if clients wait for @wanted. 0 for none yet. */
uint64_t buffer_shortfall(const struct buffer *buffer, uint64_t wanted, uint64_t now_s);

/* @range lies above all that the buffer has held. */
void buffer_add(struct buffer *buffer, struct range range, uint64_t now_s);

/* The lowest number. The buffer must have one. */
uint64_t buffer_take(struct buffer *buffer);

/* The highest numbers that follow each other without a gap. Its count may be 0. */
struct range buffer_end(const struct buffer *buffer);

/* Forgets every number, and starts again from one batch. */
void buffer_clear(struct buffer *buffer);

/* How an order to the worker ended, as from ledger_reserve(). */
struct result {
	int err;
	struct fault fault;
	struct range range;
};

struct prefetch {
	struct buffer buffer;
	/* How many numbers clients are waiting for. The server keeps it up to date. */
	uint64_t wanted;
	struct result latest;
	/* Called after each result. */
	void (*changed)(void *context);
	void *context;

	/* While the worker is busy with an order, the ledger is the worker's alone. */
	bool busy;
	struct ledger *ledger;
	pthread_t worker;
	int loop_fd, worker_fd;
	struct event *result_event;
	/* Pending unless the worker is busy: the next retry, or the next check. */
	struct event *timer;
	unsigned int retry_ms;
};

/* The caller has set @ledger, @changed, @context, and the buffer's step and batch. */
void prefetch_start(struct prefetch *prefetch, struct event_base *base);

/* To be called when numbers have been taken, or more are wanted. */
void prefetch_refill(struct prefetch *prefetch);

/* Waits for the worker, and gives back what it can of the unused numbers. */
void prefetch_stop(struct prefetch *prefetch);

#endif /* TICKET_PREFETCH_H */
