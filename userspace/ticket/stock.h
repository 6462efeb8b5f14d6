/* SPDX-License-Identifier: MIT */
/* The numbers that a server holds in memory, and when and how many more it reserves. */
#ifndef TICKET_STOCK_H
#define TICKET_STOCK_H

#include <stddef.h>

#include "counter.h"

/* No range is larger than this many batches, unless waiting clients need it. */
#define STOCK_GROWTH_MAX 1024

struct stock {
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
uint64_t stock_shortfall(const struct stock *stock, uint64_t wanted, uint64_t now_s);

/* @range lies above all that the stock has held. */
void stock_add(struct stock *stock, struct range range, uint64_t now_s);

/* The lowest number. The stock must have one. */
uint64_t stock_take(struct stock *stock);

/* The highest numbers that follow each other without a gap. Its count may be 0. */
struct range stock_end(const struct stock *stock);

/* Forgets every number, and starts again from one batch. */
void stock_clear(struct stock *stock);

#endif /* TICKET_STOCK_H */
