/* SPDX-License-Identifier: MIT */
/*
 * Filling orders for ids from the device. The HTTP server's thread places them, and never
 * waits for the device. The main thread goes on with those that find the tick full.
 */
#ifndef SERVE_SUPPLY_H
#define SERVE_SUPPLY_H

#include <stdbool.h>
#include <sys/queue.h>

#include "device.h"

enum form {
	FORM_LINES,
	FORM_JSON,
	FORM_RUNS,
};

struct run {
	uint64_t first, stride;
	uint32_t count;
};

/**
 * struct order - one request for ids
 * @form: how to write them. An order for runs may end with fewer than @count.
 * @count: how many
 * @layout: the stated layout, unless its tick_ms is 0
 * @pause: puts its client to sleep in supply_await(), and wakes it when the order ends
 * @error: once it has ended: 0, an error of the library, or -ETIMEDOUT
 * @runs: once it has ended without an error, its ids
 * @run_count: the length of @runs
 * @done: how many ids they hold
 * @view: the device as this order sees it, which explains @error
 */
struct order {
	enum form form;
	uint32_t count;
	struct snowflake_layout layout;
	void (*pause)(struct order *order, bool paused);

	int error;
	struct run *runs;
	uint32_t run_count, done;
	struct snowflake_device view;

	/* The rest is private. */
	TAILQ_ENTRY(order) link;
	int64_t since_ms;
	bool waits, paused;
};

void supply_start(void);

/* Returns true if @order has ended already. */
bool supply_take(struct order *order);

/* Returns true if @order has ended by now, and otherwise pauses it until it has. */
bool supply_await(struct order *order);

/* Ends @order if it still waits, and frees its ids. */
void supply_drop(struct order *order);

/* Goes on with the orders that wait, and then sleeps until there is more to do. */
void supply_work(void);

/* Ends that sleep. A signal handler may call it. */
void supply_wake(void);

/* 0 while ids flow, else the error that an order would get. */
int supply_health(void);

#endif /* SERVE_SUPPLY_H */
