// SPDX-License-Identifier: MIT
/*
 * A backend's use of /dev/snowflake.
 *
 * An open device pins the module, but to open it for each transaction would cost a
 * small INSERT far more than its id does. So a backend holds it for a short term, and a
 * timer closes it. All backends' terms end together, which leaves moments when none has
 * it open.
 */

#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "../bindings/native/source.h"
#include "extension.h"

#define TERM_MS 100
#define RETRY_MS 20

/*
 * The timer's signal handler closes @source while @state is OPEN. source_take() may be
 * interrupted by that, and all other uses set BUSY first.
 */
static struct source source;
static volatile enum {
	CLOSED,
	OPEN,
	BUSY
} state;

static TimeoutId timer;
/* The last attempt that was seen through found a device, so its absence may be a reload. */
static bool expected;

/* An idle backend runs no other code of ours. source_close() makes only system calls. */
static void end_term(void)
{
	if (state == OPEN) {
		source_close(&source);
		state = CLOSED;
	}
}

/* Ends BUSY, and with it the term if the timer has fired meanwhile. */
static void leave(void)
{
	pg_compiler_barrier();
	state = OPEN;
	if (!get_timeout_active(timer))
		device_close();
}

void device_close(void)
{
	state = CLOSED;
	pg_compiler_barrier();
	if (source.page)
		source_destroy(&source);
}

/* Error recovery cancels every timer, in or out of a transaction, and then resets ErrorContext. */
static void error_handled(void *registered)
{
	*(bool *)registered = false;
	device_close();
}

static void begin_term(void)
{
	static bool set_up, registered;
	static MemoryContextCallback callback = { .func = error_handled, .arg = &registered };

	/* Not in _PG_init(), which may run in the postmaster, whose timers no backend inherits. */
	if (!set_up) {
		timer = RegisterTimeout(USER_TIMEOUT, end_term);
		ReserveExternalFD();
	}
	if (!registered)
		MemoryContextRegisterResetCallback(ErrorContext, &callback);
	set_up = registered = expected = true;
	enable_timeout_after(timer, TERM_MS - (int)(GetCurrentTimestamp() / 1000 % TERM_MS));
}

/* Begins BUSY, and a term unless one is running. */
static int enter(const struct snowflake_layout *layout)
{
	int err;

	state = BUSY;
	pg_compiler_barrier();
	if (source.page && source.device.fd >= 0)
		return 0;

	device_close();
	err = source_open(&source, layout);
	if (!err) {
		state = BUSY;
		begin_term();
	}
	return err;
}

static _Noreturn void report(int sqlstate, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(sqlstate), errmsg("could not use /dev/snowflake: %s", cause),
		errhint("%s", hint));
}

static bool is_absent(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -EACCES;
}

static _Noreturn void fail(int err)
{
	expected = !is_absent(err);
	device_close();

	switch (-err) {
	case ENOENT:
	case ENODEV:
		report(ERRCODE_UNDEFINED_FILE, "the module is not loaded",
		       "Run \"modprobe snowflake\" on the server's host. A container needs the device passed in. For tests only, a superuser can set devsnowflake.stand_in.");
	case EACCES:
	case EPERM:
		report(ERRCODE_INSUFFICIENT_PRIVILEGE, "permission denied",
		       "Let the server's operating system user read the device, and allow the device in the server's container or systemd unit. If SELinux refuses, run \"semodule -i /usr/share/snowflake/snowflake.cil\" and \"restorecon /dev/snowflake\".");
	case ENODATA:
		report(ERRCODE_SYSTEM_ERROR, "the module has no valid grant",
		       "Run \"snowflake status --check\" on the server's host for the cause and the remedy.");
	case ETIME:
		report(ERRCODE_SYSTEM_ERROR,
		       "the id clock leads the wall clock by more than max_lead_s",
		       "Correct the clock of the server's host, or wait.");
	case EOVERFLOW:
		report(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
		       "the layout's time field is spent",
		       "This layout can issue no more ids. Move to one that lasts longer.");
	case EPROTO:
		report(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, source_explain(&source, err),
		       "The stated layout is this database's, which snowflake_layout() gives.");
	case EDOM:
		report(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED, source_explain(&source, err),
		       "The stated layout is this database's, which snowflake_layout() gives.");
	default:
		report(ERRCODE_IO_ERROR, snowflake_strerror(err),
		       "Run \"snowflake status\" on the server's host.");
	}
}

/* Until an id may be had. A cancel, statement_timeout and the end of the term set the latch. */
static void wait_for_device(void)
{
	int events = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH;

	if (state == BUSY) {
		if (get_timeout_active(timer))
			WaitLatchOrSocket(MyLatch, events | WL_SOCKET_READABLE, source.device.fd, 0,
					  PG_WAIT_EXTENSION);
		leave();
	} else {
		WaitLatch(MyLatch, events | WL_TIMEOUT, RETRY_MS, PG_WAIT_EXTENSION);
	}
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static pg_noinline uint64_t draw_slowly(const struct snowflake_layout *layout)
{
	TimestampTz since = 0;
	uint64_t id;
	int err;

	while ((err = enter(layout) ?: source_refill(&source, 1, &id))) {
		if (err != -EAGAIN) {
			bool may_pass = err == -ENODATA || (expected && is_absent(err));
			TimestampTz now = GetCurrentTimestamp();

			since = since ? since : now;
			if (!may_pass ||
			    TimestampDifferenceExceeds(since, now, SNOWFLAKE_GRANT_WAIT_MS))
				fail(err);
		}
		wait_for_device();
	}
	leave();
	return id;
}

uint64_t device_draw(const struct snowflake_layout *layout)
{
	uint64_t id;

	if (likely(state == OPEN && source_take(&source, &id)))
		return id;
	return draw_slowly(layout);
}

bool device_has_range(void)
{
	return source.device.machine_count > 1;
}
