// SPDX-License-Identifier: MIT
/*
 * Every id goes from one reservation into one answer, and none is kept for a later order.
 * Orders that find the tick full take turns, so a large one holds up no other.
 *
 * An open device pins the module, so it is closed after a short term, and opened again on
 * demand. While orders wait it stays open, and keeps its place in the module's queue, unless
 * snowflake-reload has taken the node away.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "supply.h"

#define TERM_MS 100
/* After this, an order for runs ends with what it has. */
#define ENOUGH_MS 50
#define PATIENCE_MS 5000
/* A turn is at least this part of a run, which keeps answers short in a crowd. */
#define TURNS_MAX 64

static struct snowflake_device device = { .fd = -1 };
static int64_t opened_ms;
static bool one_ended;
static TAILQ_HEAD(, order) orders = TAILQ_HEAD_INITIALIZER(orders);

static int open_device(void)
{
	if (device.fd >= 0)
		return 0;
	opened_ms = clock_now_ms(CLOCK_MONOTONIC);
	return snowflake_device_open(&device, SNOWFLAKE_PATH);
}

/* Also brings the incarnation up to date. */
int supply_health(void)
{
	struct snowflake_info info = { 0 };
	int err = open_device() ?: snowflake_device_info(&device, &info, sizeof(info));

	if (err)
		return err;
	device.incarnation = info.incarnation;
	return -(int)info.error;
}

static void end(struct order *order, int error)
{
	TAILQ_REMOVE(&orders, order, link);
	if (order->out) {
		if (order->form == FORM_JSON)
			fputs("]}\n", order->out);
		if ((ferror(order->out) | fclose(order->out)) && !error)
			error = -ENOMEM;
	}
	order->error = error;
	one_ended = true;
	if (order->waits)
		order->ended(order);
}

/*
 * Starts the answer, or starts it again if the module has been reloaded or the machine
 * cloned since. The original of a clone has the ids so far too.
 */
static int begin(struct order *order)
{
	char layout[SNOWFLAKE_LAYOUT_TEXT_SIZE];

	if (order->out && order->view.incarnation == device.incarnation)
		return 0;

	order->out = order->out ?: allocated(open_memstream(&order->text, &order->size));
	rewind(order->out);
	order->done = 0;
	order->view = device;
	if (order->layout.tick_ms && snowflake_device_translate(&order->view, &order->layout))
		return order->view.refusal;

	if (order->form == FORM_JSON)
		fputs("{\"ids\":[", order->out);
	if (order->form == FORM_RUNS) {
		snowflake_layout_format(&order->view.layout, layout, sizeof(layout));
		fprintf(order->out, "%s\n", layout);
	}
	return 0;
}

static void write_ids(struct order *order, uint64_t id, uint64_t stride, uint32_t count)
{
	if (order->form == FORM_RUNS)
		fprintf(order->out, "%" PRIu64 " %" PRIu32 " %" PRIu64 "\n", id, count, stride);
	for (uint32_t i = 0; order->form != FORM_RUNS && i < count; i++, id += stride) {
		if (order->form == FORM_JSON)
			fprintf(order->out, "%s\"%" PRIu64 "\"", order->done + i ? "," : "", id);
		else
			fprintf(order->out, "%" PRIu64 "\n", id);
	}
}

/* Moves up to @turn ids from the front of @run into @order. */
static void take_turn(struct order *order, struct snowflake_reserve *run, uint32_t turn)
{
	uint32_t count = MIN(MIN(turn, run->count), order->count - order->done);
	uint64_t id = run->first + order->view.offset;

	if (id >= order->view.limit) {
		end(order, -EDOM);
		return;
	}
	if (count)
		write_ids(order, id, run->stride, count);
	run->first += count * run->stride;
	run->count -= count;
	order->done += count;
	if (order->done == order->count)
		end(order, 0);
}

/* Shares out one reservation. Returns 0, or an error that concerns every order. */
static int deal(void)
{
	struct order *order, *next, *oldest = NULL;
	struct snowflake_reserve run;
	uint32_t crowd = 0, turn;
	bool partial = false;
	uint64_t want = 0;
	int err = open_device();

	for (order = TAILQ_FIRST(&orders); order && !err; order = next) {
		next = TAILQ_NEXT(order, link);
		if (begin(order)) {
			end(order, order->view.refusal);
			continue;
		}
		want += order->count - order->done;
		partial |= order->done;
		crowd++;
		if (!oldest || order->since_ms < oldest->since_ms)
			oldest = order;
	}
	if (!crowd)
		return err;

	err = snowflake_device_reserve(&device, want, &run);
	if (err)
		return err;

	/* The kernel sees to it that one reservation spans no clone, but not that two do not. */
	if (partial) {
		uint64_t before = device.incarnation;

		err = supply_health();
		if (err || device.incarnation != before)
			return err;
	}

	/* With equal turns alone, more large orders than the host can fill in time would all fail. */
	take_turn(oldest, &run, run.count / 2);
	turn = howmany(run.count, MIN(crowd, TURNS_MAX));
	while (run.count && (order = TAILQ_FIRST(&orders))) {
		TAILQ_REMOVE(&orders, order, link);
		TAILQ_INSERT_TAIL(&orders, order, link);
		take_turn(order, &run, turn);
	}
	return 0;
}

/* One reservation at a time, so that the connections get their turn in between. */
static void deal_or_refuse(void)
{
	int err = deal();

	while (err && err != -EAGAIN && !TAILQ_EMPTY(&orders))
		end(TAILQ_FIRST(&orders), err);
}

bool supply_take(struct order *order)
{
	bool alone = TAILQ_EMPTY(&orders);

	order->since_ms = clock_now_ms(CLOCK_MONOTONIC);
	TAILQ_INSERT_TAIL(&orders, order, link);
	if (alone)
		deal_or_refuse();
	order->waits = !TAILQ_EMPTY(&orders);
	return !order->waits;
}

/* Ends an order that has waited long enough. */
static void hurry(struct order *order, int64_t waited_ms)
{
	/* What it has may be from before a clone, in which case it goes on waiting. */
	if (order->form == FORM_RUNS && order->done && waited_ms >= ENOUGH_MS && !supply_health() &&
	    order->view.incarnation == device.incarnation)
		end(order, 0);
	else if (waited_ms >= PATIENCE_MS)
		end(order, -ETIMEDOUT);
}

int supply_work(struct pollfd *wanted)
{
	int64_t now = clock_now_ms(CLOCK_MONOTONIC);
	struct order *order, *next;

	one_ended = false;
	if (device.fd >= 0 && now - opened_ms >= TERM_MS) {
		opened_ms = now;
		if (TAILQ_EMPTY(&orders) || access(SNOWFLAKE_PATH, F_OK)) {
			close(device.fd);
			device.fd = -1;
		}
	}
	if (!TAILQ_EMPTY(&orders) && (wanted->revents || device.fd < 0))
		deal_or_refuse();
	for (order = TAILQ_FIRST(&orders); order; order = next) {
		next = TAILQ_NEXT(order, link);
		hurry(order, now - order->since_ms);
	}

	wanted->fd = TAILQ_EMPTY(&orders) ? -1 : device.fd;
	wanted->events = POLLIN | POLLPRI;
	/* Nothing else would wake the loop to send its answer. */
	if (one_ended)
		return 0;
	return device.fd < 0 ? -1 : ENOUGH_MS / 2;
}
