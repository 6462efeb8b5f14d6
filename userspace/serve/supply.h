/* SPDX-License-Identifier: MIT */
/* Filling orders for ids from the device, without ever waiting for it. */
#ifndef SERVE_SUPPLY_H
#define SERVE_SUPPLY_H

#include <poll.h>
#include <stdio.h>
#include <sys/queue.h>

#include "device.h"

enum form {
	FORM_LINES,
	FORM_JSON,
	FORM_RUNS,
};

/**
 * struct order - one request for ids
 * @form: how to write them. An order for runs may end with fewer than @count.
 * @count: how many
 * @layout: the stated layout, unless its tick_ms is 0
 * @ended: called if the order ends after supply_take() has returned
 * @error: once it has ended: 0, an error of the library, or -ETIMEDOUT
 * @text: once it has ended without an error, the answer, which the caller frees
 * @size: the length of @text
 * @view: the device as this order sees it, which explains @error
 */
struct order {
	enum form form;
	uint32_t count;
	struct snowflake_layout layout;
	void (*ended)(struct order *order);

	int error;
	char *text;
	size_t size;
	struct snowflake_device view;

	/* The rest is private. */
	TAILQ_ENTRY(order) link;
	FILE *out;
	uint32_t done;
	int64_t since_ms;
	bool waits;
};

/* Returns true if @order has ended already. */
bool supply_take(struct order *order);

/* Goes on with the orders that wait. It returns the milliseconds until @wanted's poll must end. */
int supply_work(struct pollfd *wanted);

/* 0 while ids flow, else the error that an order would get. */
int supply_health(void);

#endif /* SERVE_SUPPLY_H */
