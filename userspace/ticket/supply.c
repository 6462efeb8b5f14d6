// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "supply.h"

#define RETRY_FIRST_MS 50
#define RETRY_MAX_MS 2000
/* How often the counter is read. If it has gone back, others may reserve what is in stock. */
#define CHECK_MS 5000

static uint64_t now_s(void)
{
	return clock_now_ms(CLOCK_MONOTONIC_COARSE) / 1000;
}

static uint64_t shortfall(const struct supply *supply)
{
	return stock_shortfall(&supply->stock, supply->wanted, now_s());
}

static void order(struct supply *supply, uint64_t count)
{
	evtimer_del(supply->timer);
	/* In case we are killed. Only served numbers count, as the rest may yet be given back. */
	ledger_save_floor(supply->worker.ledger, supply->stock.taken);
	supply->busy = true;
	worker_order(&supply->worker, count);
}

void supply_refill(struct supply *supply)
{
	/* After a failure the timer sets the pace, and not the clients. */
	uint64_t count = supply->busy || supply->latest.err ? 0 : shortfall(supply);

	if (count)
		order(supply, count);
}

static void on_timer(int fd, short what, void *supply)
{
	order(supply, shortfall(supply));
}

static void collect(struct supply *supply)
{
	const struct result *result = &supply->latest;

	worker_collect(&supply->worker, &supply->latest);
	supply->busy = false;
	if (result->err == -ESTALE)
		stock_clear(&supply->stock);
	else if (!result->err && result->range.count)
		stock_add(&supply->stock, result->range, now_s());
}

static void on_result(int fd, short what, void *context)
{
	struct supply *supply = context;
	unsigned int ms = CHECK_MS;

	collect(supply);
	if (supply->latest.err) {
		ms = supply->retry_ms;
		supply->retry_ms = MIN(2 * ms, RETRY_MAX_MS);
	} else {
		supply->retry_ms = RETRY_FIRST_MS;
	}
	evtimer_add(supply->timer, &((struct timeval){ ms / 1000, ms % 1000 * 1000 }));

	supply->changed(supply->context);
	supply_refill(supply);
}

bool supply_is_refused(const struct supply *supply)
{
	int err = supply->latest.err;

	return err == -ESTALE || err == -ERANGE || err == -EBADMSG || err == -EINVAL;
}

void supply_start(struct supply *supply, struct event_base *base, struct ledger *ledger)
{
	worker_start(&supply->worker, ledger);
	supply->retry_ms = RETRY_FIRST_MS;
	supply->timer = allocated(evtimer_new(base, on_timer, supply));
	supply->result_event = allocated(
		event_new(base, supply->worker.fd, EV_READ | EV_PERSIST, on_result, supply));
	if (event_add(supply->result_event, NULL))
		die(EXIT_FAILURE, "cannot watch the second thread: %m");
	supply_refill(supply);
}

void supply_stop(struct supply *supply)
{
	event_free(supply->timer);
	event_free(supply->result_event);
	if (supply->busy)
		collect(supply);
	worker_stop(&supply->worker);
}
