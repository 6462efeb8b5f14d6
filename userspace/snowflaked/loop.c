// SPDX-License-Identifier: MIT
/* The daemon's loop, and how it fares: for its log, "snowflake status" and the service manager. */

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "keeper.h"
#include "loop.h"
#include "run.h"
#include "window.h"

#define OVERDUE_MS 10000
#define STARVED_PAUSE_MS 1000
/* Longer than it takes to try every endpoint of a store. */
#define HUNG_MS 120000
/* Longer than a restart of the daemon takes. */
#define DUE_MIN_MS 1500

/* What has been logged, so that it is not logged at every step. */
static struct told {
	bool ready;
	bool failing;
	struct fault_history faults;
	uint64_t machine_id;
	uint64_t holder;
} told;

/* The protocol of sd_notify(3) is one datagram, and needs no library. */
static void notify(const char *lines)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	size_t size = path ? strlen(path) : 0;
	static bool failed;
	int fd;

	if (!size || size > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, size);
	if (*path == '@')
		address.sun_path[0] = '\0';

	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if ((fd < 0 || sendto(fd, lines, strlen(lines), MSG_NOSIGNAL, (struct sockaddr *)&address,
			      offsetof(struct sockaddr_un, sun_path) + size) < 0) &&
	    !failed) {
		say("cannot notify the service manager: %m");
		failed = true;
	}
	if (fd >= 0)
		close(fd);
}

static void report_success(const struct keeper *k)
{
	const struct record *record = &k->slot.record;
	char text[sizeof(struct words) + 64];

	run_remove("warning");
	/* The daemon is overdue once it has missed two renewals. */
	snprintf(text, sizeof(text), "%" PRIu64,
		 most(id_clock_ms(&k->info), record->start_ms) +
			 most(window_period(k->window_ms) * 5 / 2, DUE_MIN_MS));
	/* An old time that stayed would raise a false alarm. */
	if (run_publish("due", text))
		run_remove("due");

	if (told.ready && !told.failing && told.machine_id == record->machine_id &&
	    told.holder == record->holder)
		return;
	told = (struct told){ .ready = true,
			      .machine_id = record->machine_id,
			      .holder = record->holder };
	say("holding machine id %s as %016" PRIx64 ", recorded in %s", range_words(record).text,
	    record->holder, k->store->name);
	snprintf(text, sizeof(text), "READY=1\nSTATUS=holding machine id %s",
		 range_words(record).text);
	notify(text);
}

static void report_failure(int err, const struct fault *why)
{
	char line[sizeof(*why)], status[sizeof("STATUS=") + sizeof(line)];

	/*
	 * At start-up such an error ends the daemon, so that whoever started it sees it fail.
	 * After its first grant it keeps retrying instead: "snowflake status" then shows the
	 * warning, and renewals resume as soon as the operator has fixed the cause.
	 */
	if (!told.ready && (err == -EBADMSG || err == -EPERM)) {
		run_remove("warning");
		die(EXIT_FAILURE, "%s%s", why->text,
		    err == -EBADMSG ? "; see RECOVERY in snowflaked(8)" : "");
	}

	escape(line, sizeof(line), why->text);
	snprintf(status, sizeof(status), "STATUS=%s", line);
	notify(status);
	run_publish("warning", line);
	if (fault_is_news(&told.faults, why))
		say("%s", why->text);
	told.failing = true;
}

/* A step is taking too long. This says so, unless the one before it failed. */
static void report_slow(const struct keeper *k)
{
	struct fault why;

	if (!told.failing)
		report_failure(fail(&why, ETIMEDOUT,
				    "%s is slow to answer, and a renewal is overdue",
				    k->store->name),
			       &why);
}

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
	run_remove("warning"); /* NOLINT(bugprone-signal-handler): it only unlinks */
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

void loop_run(struct keeper *k)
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
