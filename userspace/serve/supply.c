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
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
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

static int wake_fd;

/* Protects what follows it, and each order that waits. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct snowflake_device device = { .fd = -1 };
static int64_t opened_ms;
static TAILQ_HEAD(, order) orders = TAILQ_HEAD_INITIALIZER(orders);

void supply_start(void)
{
	wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0)
		die(EXIT_FAILURE, "cannot make an eventfd: %s", strerror(errno));
}

void supply_wake(void)
{
	eventfd_write(wake_fd, 1);
}

static int open_device(void)
{
	if (device.fd >= 0)
		return 0;
	opened_ms = clock_now_ms(CLOCK_MONOTONIC);
	supply_wake();
	return snowflake_device_open(&device, SNOWFLAKE_PATH);
}

/* Also brings the incarnation up to date. */
static int health(void)
{
	struct snowflake_info info = { 0 };
	int err = open_device() ?: snowflake_device_info(&device, &info, sizeof(info));

	if (err)
		return err;
	device.incarnation = info.incarnation;
	return -(int)info.error;
}

int supply_health(void)
{
	int err;

	pthread_mutex_lock(&lock);
	err = health();
	pthread_mutex_unlock(&lock);
	return err;
}

static void end(struct order *order, int error)
{
	TAILQ_REMOVE(&orders, order, link);
	order->error = error;
	order->waits = false;
	if (order->paused)
		order->pause(order, false);
}

/*
 * Starts the answer, or starts it again if the module has been reloaded or the machine
 * cloned since. The original of a clone has the ids so far too.
 */
static int begin(struct order *order)
{
	if (order->done && order->view.incarnation == device.incarnation)
		return 0;

	order->run_count = order->done = 0;
	order->view = device;
	if (order->layout.tick_ms && snowflake_device_translate(&order->view, &order->layout))
		return order->view.refusal;
	return 0;
}

static void add_run(struct order *order, struct run run)
{
	order->runs = allocated(reallocarray(order->runs, order->run_count + 1, sizeof(run)));
	order->runs[order->run_count++] = run;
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
		add_run(order, (struct run){ id, run->stride, count });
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

	err = snowflake_device_reserve(&device, want, 0, &run);
	if (err)
		return err;

	/* The kernel sees to it that one reservation spans no clone, but not that two do not. */
	if (partial) {
		uint64_t before = device.incarnation;

		err = health();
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
	bool ended;

	pthread_mutex_lock(&lock);
	order->since_ms = clock_now_ms(CLOCK_MONOTONIC);
	order->waits = true;
	TAILQ_INSERT_TAIL(&orders, order, link);
	if (order == TAILQ_FIRST(&orders)) {
		deal_or_refuse();
		if (order->waits)
			supply_wake();
	}
	ended = !order->waits;
	pthread_mutex_unlock(&lock);
	return ended;
}

bool supply_await(struct order *order)
{
	bool ended;

	pthread_mutex_lock(&lock);
	ended = !order->waits;
	order->paused = !ended;
	if (order->paused)
		order->pause(order, true);
	pthread_mutex_unlock(&lock);
	return ended;
}

void supply_drop(struct order *order)
{
	pthread_mutex_lock(&lock);
	if (order->waits)
		end(order, -ECANCELED);
	pthread_mutex_unlock(&lock);
	free(order->runs);
}

/* Ends an order that has waited long enough. */
static void hurry(struct order *order, int64_t waited_ms)
{
	/* What it has may be from before a clone, in which case it goes on waiting. */
	if (order->form == FORM_RUNS && order->done && waited_ms >= ENOUGH_MS && !health() &&
	    order->view.incarnation == device.incarnation)
		end(order, 0);
	else if (waited_ms >= PATIENCE_MS)
		end(order, -ETIMEDOUT);
}

static void tend_orders(bool device_ready)
{
	int64_t now = clock_now_ms(CLOCK_MONOTONIC);
	struct order *order, *next;

	if (device.fd >= 0 && now - opened_ms >= TERM_MS) {
		opened_ms = now;
		if (TAILQ_EMPTY(&orders) || access(SNOWFLAKE_PATH, F_OK)) {
			close(device.fd);
			device.fd = -1;
		}
	}
	if (!TAILQ_EMPTY(&orders) && (device_ready || device.fd < 0))
		deal_or_refuse();
	for (order = TAILQ_FIRST(&orders); order; order = next) {
		next = TAILQ_NEXT(order, link);
		hurry(order, now - order->since_ms);
	}
}

void supply_work(void)
{
	static struct pollfd wanted[] = { { .events = POLLIN | POLLPRI }, { .events = POLLIN } };
	int timeout_ms;

	pthread_mutex_lock(&lock);
	tend_orders(wanted[0].revents);
	wanted[0].fd = TAILQ_EMPTY(&orders) ? -1 : device.fd;
	timeout_ms = device.fd < 0 ? -1 : ENOUGH_MS / 2;
	pthread_mutex_unlock(&lock);

	wanted[1].fd = wake_fd;
	poll(wanted, 2, timeout_ms);
	if (wanted[1].revents)
		eventfd_read(wake_fd, &(eventfd_t){ 0 });
}
