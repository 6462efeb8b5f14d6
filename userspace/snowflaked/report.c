// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../util/message.h"
#include "notify.h"
#include "report.h"
#include "run.h"
#include "window.h"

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

void report_stop(void)
{
	run_remove("warning");
}

void report_release(void)
{
	report_stop();
	run_remove("due");
}

void report_success(const struct keeper *k)
{
	const struct record *record = &k->slot.record;
	char text[96];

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
	say("holding machine id %" PRIu64 " as %016" PRIx64 ", recorded in %s", record->machine_id,
	    record->holder, k->store->name);
	snprintf(text, sizeof(text), "READY=1\nSTATUS=holding machine id %" PRIu64,
		 record->machine_id);
	notify(text);
}

void report_failure(int err, const struct fault *why)
{
	char line[sizeof(*why)], status[sizeof("STATUS=") + sizeof(line)];

	/*
	 * At start-up such an error ends the daemon, so that whoever started it sees it fail.
	 * After its first grant it keeps retrying instead: "snowflake status" then shows the
	 * warning, and renewals resume as soon as the operator has fixed the cause.
	 */
	if (!told.ready && (err == -EBADMSG || err == -EPERM)) {
		report_stop();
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

void report_slow(const struct keeper *k)
{
	struct fault why;

	if (!told.failing)
		report_failure(fail(&why, ETIMEDOUT,
				    "%s is slow to answer, and a renewal is overdue",
				    k->store->name),
			       &why);
}
