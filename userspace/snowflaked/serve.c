// SPDX-License-Identifier: MIT
/* The daemon's loop. */

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "keeper.h"
#include "notify.h"
#include "report.h"
#include "serve.h"
#include "window.h"

#define OVERDUE_MS 10000
#define STARVED_PAUSE_MS 1000
/* Longer than it takes to try every member of a store. */
#define HUNG_MS 120000

/*
 * A step that hangs, as on a frozen disk, cannot report that itself. So while a step runs,
 * a timer on another thread publishes a warning, and feeds systemd's watchdog for up to
 * HUNG_MS. @began_ms is 0 between steps.
 */
static struct {
	timer_t timer;
	pthread_mutex_t lock;
	uint64_t began_ms;
} monitor = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint64_t now_ms(void)
{
	return clock_now_ms(CLOCK_MONOTONIC);
}

/* The keeper is safe against a crash at any point, so it needs no cleanup. */
static void stop(int signal_number)
{
	(void)signal_number;
	report_stop(); /* NOLINT(bugprone-signal-handler): it only unlinks */
	_exit(EXIT_SUCCESS);
}

static void feed_watchdog(void)
{
	if (getenv("WATCHDOG_USEC"))
		notify("WATCHDOG=1");
}

static void on_slow_step(union sigval keeper)
{
	pthread_mutex_lock(&monitor.lock);
	if (monitor.began_ms && now_ms() - monitor.began_ms < HUNG_MS)
		feed_watchdog();
	if (monitor.began_ms)
		report_slow(keeper.sival_ptr);
	pthread_mutex_unlock(&monitor.lock);
}

static void create_monitor(struct keeper *k)
{
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD,
		.sigev_notify_function = on_slow_step,
		.sigev_value.sival_ptr = k,
	};

	if (timer_create(CLOCK_MONOTONIC, &event, &monitor.timer))
		die(EXIT_FAILURE, "cannot create a timer: %m");
}

/* The timer fires every @ms; 0 turns it off. */
static void set_monitor(uint64_t ms)
{
	struct timespec period = { ms / 1000, ms % 1000 * 1000000 };
	struct itimerspec when = { period, period };

	pthread_mutex_lock(&monitor.lock);
	monitor.began_ms = ms ? now_ms() : 0;
	pthread_mutex_unlock(&monitor.lock);
	timer_settime(monitor.timer, 0, &when, NULL);
}

/*
 * Sleeps until @until_ms, or until the module needs a grant. If it needs one already,
 * waiting on the device would return at once, so this only sleeps: briefly, if the
 * last step had @granted one.
 */
static void rest(struct device *device, uint64_t until_ms, bool granted)
{
	uint64_t now = now_ms(), ms = most(until_ms, now) - now;

	if (!device->wait(device, 0))
		device->wait(device, ms);
	else
		poll(NULL, 0, granted ? least(ms, STARVED_PAUSE_MS) : ms);
}

void serve(struct keeper *k)
{
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	create_monitor(k);

	for (;;) {
		uint64_t began = now_ms(), pause;
		struct fault fault;
		int err;

		set_monitor(least(k->window_ms / 2, OVERDUE_MS));
		err = keeper_step(k, began, &pause, &fault);
		set_monitor(0);

		if (err)
			report_failure(err, &fault);
		else
			report_success(k);
		feed_watchdog();
		rest(k->device, (err ? now_ms() : began) + pause, !err);
	}
}
