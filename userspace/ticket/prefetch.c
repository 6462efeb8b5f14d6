// SPDX-License-Identifier: MIT
/*
 * A number enters the buffer only once it is durably reserved, so the server can be killed
 * at any moment. A second thread, the worker, makes every call to the store and writes the
 * log, so that the event loop waits for neither. The loop sends it orders over a socket, and
 * each is answered by one result.
 */

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "prefetch.h"

#define DOUBLE_UNDER_S 60
#define HALVE_OVER_S 240
#define RETRY_FIRST_MS 50
#define RETRY_MAX_MS 2000
/* How often the counter is read. If it has gone back, others may reserve what is in the buffer. */
#define CHECK_MS 5000

/*
 * Large ranges need few writes and outlast an outage of the store. Small ones leave small
 * gaps after a crash. So each range is sized by how long the one before it lasted.
 */
uint64_t buffer_shortfall(const struct buffer *buffer, uint64_t wanted, uint64_t now_s)
{
	uint64_t count = buffer->latest_count, lasted_s = now_s - buffer->latest_s;

	if (buffer->left > count / 5 && buffer->left >= wanted)
		return 0;

	if (lasted_s < DOUBLE_UNDER_S)
		count *= 2;
	else if (lasted_s > HALVE_OVER_S)
		count /= 2;
	count = MAX(buffer->batch, MIN(count, buffer->batch * BUFFER_GROWTH_MAX));
	return MAX(count, wanted);
}

void buffer_add(struct buffer *buffer, struct range range, uint64_t now_s)
{
	struct range end = buffer_end(buffer);

	buffer->left += range.count;
	buffer->latest_count = range.count;
	buffer->latest_s = now_s;

	if (end.count && range_next(end, buffer->step) == range.first) {
		buffer->ranges[buffer->nr_ranges - 1].count += range.count;
		return;
	}
	buffer->ranges =
		allocated(reallocarray(buffer->ranges, buffer->nr_ranges + 1, sizeof(range)));
	buffer->ranges[buffer->nr_ranges++] = range;
}

uint64_t buffer_take(struct buffer *buffer)
{
	struct range *range = buffer->ranges;
	uint64_t number = range->first;

	buffer->left--;
	buffer->taken = number + 1;
	range->first += buffer->step;
	if (!--range->count)
		memmove(range, range + 1, --buffer->nr_ranges * sizeof(*range));
	return number;
}

struct range buffer_end(const struct buffer *buffer)
{
	return buffer->nr_ranges ? buffer->ranges[buffer->nr_ranges - 1] : (struct range){ 0 };
}

void buffer_clear(struct buffer *buffer)
{
	free(buffer->ranges);
	*buffer = (struct buffer){ .step = buffer->step, .batch = buffer->batch };
}

/* An order is the most numbers to reserve. With 0, the counter is only checked. */
static void *work(void *context)
{
	const struct prefetch *prefetch = context;
	struct ledger *ledger = prefetch->ledger;
	struct fault_history logged = { 0 };
	bool failing = false;
	uint64_t count;

	while (read(prefetch->worker_fd, &count, sizeof(count)) > 0) {
		struct result result = { 0 };

		if (count)
			result.err = ledger_reserve(ledger, 1, count, &result.range, &result.fault);
		else
			result.err = ledger_check(ledger, &result.fault);

		if (result.err && fault_is_news(&logged, &result.fault))
			say("no number from %s: %s", ledger->name, result.fault.text);
		if (failing && !result.err) {
			say("%s can be used again", ledger->name);
			logged = (struct fault_history){ 0 };
		}
		failing = result.err;
		if (write(prefetch->worker_fd, &result, sizeof(result)) < 0)
			die(EXIT_FAILURE, "cannot pass on a reservation: %m");
	}
	return NULL;
}

static uint64_t now_s(void)
{
	return clock_now_ms(CLOCK_MONOTONIC_COARSE) / 1000;
}

static uint64_t shortfall(const struct prefetch *prefetch)
{
	return buffer_shortfall(&prefetch->buffer, prefetch->wanted, now_s());
}

static void order(struct prefetch *prefetch, uint64_t count)
{
	evtimer_del(prefetch->timer);
	/* In case we are killed. Only served numbers count, as the rest may yet be given back. */
	ledger_save_floor(prefetch->ledger, prefetch->buffer.taken);
	prefetch->busy = true;
	if (write(prefetch->loop_fd, &count, sizeof(count)) < 0)
		die(EXIT_FAILURE, "cannot ask for a reservation: %m");
}

void prefetch_refill(struct prefetch *prefetch)
{
	/* After a failure the timer sets the pace, and not the clients. */
	uint64_t count = prefetch->busy || prefetch->latest.err ? 0 : shortfall(prefetch);

	if (count)
		order(prefetch, count);
}

static void on_timer(int fd, short what, void *prefetch)
{
	order(prefetch, shortfall(prefetch));
}

static void collect(struct prefetch *prefetch)
{
	struct result *result = &prefetch->latest;

	if (TEMP_FAILURE_RETRY(read(prefetch->loop_fd, result, sizeof(*result))) != sizeof(*result))
		die(EXIT_FAILURE, "cannot collect a reservation: %m");
	prefetch->busy = false;
	if (result->err == -ESTALE)
		buffer_clear(&prefetch->buffer);
	else if (!result->err && result->range.count)
		buffer_add(&prefetch->buffer, result->range, now_s());
}

static void on_result(int fd, short what, void *context)
{
	struct prefetch *prefetch = context;
	unsigned int ms = CHECK_MS;

	collect(prefetch);
	if (prefetch->latest.err) {
		ms = prefetch->retry_ms;
		prefetch->retry_ms = MIN(2 * ms, RETRY_MAX_MS);
	} else {
		prefetch->retry_ms = RETRY_FIRST_MS;
	}
	evtimer_add(prefetch->timer, &((struct timeval){ ms / 1000, ms % 1000 * 1000 }));

	prefetch->changed(prefetch->context);
	prefetch_refill(prefetch);
}

void prefetch_start(struct prefetch *prefetch, struct event_base *base)
{
	sigset_t all, old;
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds))
		die(EXIT_FAILURE, "cannot make a socket: %m");
	prefetch->loop_fd = fds[0];
	prefetch->worker_fd = fds[1];

	/* No signal is to interrupt a call to the store. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	errno = pthread_create(&prefetch->worker, NULL, work, prefetch);
	if (errno)
		die(EXIT_FAILURE, "cannot start a thread: %m");
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	prefetch->retry_ms = RETRY_FIRST_MS;
	prefetch->timer = allocated(evtimer_new(base, on_timer, prefetch));
	prefetch->result_event = allocated(
		event_new(base, prefetch->loop_fd, EV_READ | EV_PERSIST, on_result, prefetch));
	if (event_add(prefetch->result_event, NULL))
		die(EXIT_FAILURE, "cannot watch the second thread: %m");
	prefetch_refill(prefetch);
}

void prefetch_stop(struct prefetch *prefetch)
{
	event_free(prefetch->timer);
	event_free(prefetch->result_event);
	if (prefetch->busy)
		collect(prefetch);
	close(prefetch->loop_fd);
	pthread_join(prefetch->worker, NULL);
	close(prefetch->worker_fd);

	if (prefetch->buffer.left)
		ledger_return(prefetch->ledger, buffer_end(&prefetch->buffer));
	buffer_clear(&prefetch->buffer);
}
