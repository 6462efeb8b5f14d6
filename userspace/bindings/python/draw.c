// SPDX-License-Identifier: MIT
/* Opening the device, drawing from it, and waiting for it. */

#include "draw.h"

#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <time.h>

/* It outlives close() while it has @waiters, so that no other file takes the number they poll. */
struct device {
	struct source source;
	unsigned int waiters;
	bool drawn;
};

/* Raises the OSError, or the subclass of it, for @err. */
static int fail(int err, const char *cause)
{
	const char *hint = err == -ENOENT ? "; tests can call devsnowflake.testing.install()" : "";
	PyObject *text = PyUnicode_FromFormat("%s%s", cause, hint);
	PyObject *args = Py_BuildValue("iNs", -err, text, SNOWFLAKE_PATH);

	if (args) {
		PyErr_SetObject(PyExc_OSError, args);
		Py_DECREF(args);
	}
	return -1;
}

static int fail_closed(void)
{
	return fail(-EBADF, "the device was closed");
}

static int ensure_open(struct state *state)
{
	struct device *device;
	int err;

	if (state->device)
		return 0;

	device = calloc(1, sizeof(*device));
	if (!device)
		return fail(-ENOMEM, strerror(ENOMEM));
	err = source_open(&device->source, state->stated.tick_ms ? &state->stated : NULL);
	if (err) {
		fail(err, source_explain(&device->source, err));
		free(device);
		return -1;
	}

	state->device = device;
	return 0;
}

static void free_if_unused(const struct state *state, struct device *device)
{
	if (device && device != state->device && !device->waiters) {
		source_destroy(&device->source);
		free(device);
	}
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static bool is_overdue(const struct batch *batch)
{
	return batch->error == -ENODATA && now_ms() >= batch->deadline_ms;
}

/* Returns 0 once @batch is whole, or the error that stopped it. */
static int fill(struct source *source, struct batch *batch)
{
	for (;;) {
		int copies;

		if (!batch->done) {
			batch->generation = snowflake_device_generation(&source->device);
			batch->copies = source->copies;
		}

		for (size_t i = batch->done; i < batch->count; i++) {
			int err;

			if (source_take(source, &batch->ids[i]))
				continue;
			batch->done = i;
			err = source_refill(source, batch->count - i, &batch->ids[i]);
			if (err)
				return err;
			batch->deadline_ms = 0;
		}
		if (batch->count == 1)
			return 0;

		/* After a fork or a clone on the way, the original has the first ids too. */
		copies = source_copies(source, batch->generation);
		if (copies < 0)
			return copies;
		if (copies == batch->copies)
			return 0;
		batch->done = 0;
	}
}

static int draw_locked(struct state *state, struct batch *batch)
{
	struct source *source;

	if (batch->error && batch->closings != state->closings)
		return fail_closed();
	if (ensure_open(state))
		return -1;

	source = &state->device->source;
	state->cache = state->substitute ? NULL : source;
	batch->closings = state->closings;
	batch->error = fill(source, batch);
	state->device->drawn |= batch->error ? batch->done : batch->count;
	if (!batch->error)
		return 1;

	if (batch->error == -ENODATA && !batch->deadline_ms)
		batch->deadline_ms = now_ms() + SNOWFLAKE_GRANT_WAIT_MS;
	if (batch->error == -EAGAIN || (batch->error == -ENODATA && !is_overdue(batch)))
		return 0;
	return fail(batch->error, source_explain(source, batch->error));
}

int draw_ready(struct state *state, struct batch *batch)
{
	int whole;

	lock_state(state);
	whole = draw_locked(state, batch);
	unlock_state(state);
	return whole;
}

/* Returns what _gevent.wait() does, or None in a program without gevent. */
static PyObject *wait_in_gevent(int fd)
{
	PyObject *modules = PySys_GetObject("modules"), *helper, *ready;

	if (!modules || !PyDict_GetItemString(modules, "gevent.hub"))
		return Py_BuildValue("");

	helper = PyImport_ImportModule("devsnowflake._gevent");
	ready = helper ? PyObject_CallMethod(helper, "wait", "i", fd) : NULL;
	Py_DecRef(helper);
	return ready;
}

/* Returns as source_wait() does, or -1. */
static int wait_on(int fd, int error)
{
	PyObject *answer = wait_in_gevent(fd);
	int ready = answer == Py_True;

	if (!answer)
		return -1;
	if (answer == Py_None) {
		PyThreadState *thread = PyEval_SaveThread();

		ready = source_wait(fd, error);
		PyEval_RestoreThread(thread);
	}
	Py_DecRef(answer);
	return PyErr_CheckSignals() ? -1 : ready;
}

static int wait_once(struct state *state, const struct batch *batch)
{
	struct device *device;
	int ready;

	lock_state(state);
	device = batch->closings == state->closings ? state->device : NULL;
	if (device)
		device->waiters++;
	unlock_state(state);
	if (!device)
		return fail_closed();

	ready = wait_on(device->source.device.fd, batch->error);

	lock_state(state);
	device->waiters--;
	free_if_unused(state, device);
	unlock_state(state);
	return ready;
}

int draw_all(struct state *state, struct batch *batch)
{
	for (;;) {
		int ready, whole = draw_ready(state, batch);

		if (whole)
			return whole < 0 ? -1 : 0;
		/* Only a draw shows that the grant was lost while the tick was full. */
		do {
			ready = wait_once(state, batch);
		} while (!ready && batch->error == -ENODATA && !is_overdue(batch));
		if (ready < 0)
			return -1;
	}
}

int copy_descriptor(struct state *state)
{
	int fd, err;

	lock_state(state);
	fd = fcntl(state->device ? state->device->source.device.fd : -1, F_DUPFD_CLOEXEC, 0);
	err = errno;
	unlock_state(state);

	if (fd >= 0)
		return fd;
	return err == EBADF ? fail_closed() : fail(-err, strerror(err));
}

int get_host_layout(struct state *state, struct snowflake_layout *layout)
{
	int err;

	lock_state(state);
	err = ensure_open(state);
	if (!err)
		*layout = state->device->source.device.host;
	unlock_state(state);
	return err;
}

bool device_has_drawn(struct state *state)
{
	bool drawn;

	lock_state(state);
	drawn = state->device && state->device->drawn;
	unlock_state(state);
	return drawn;
}

static void close_locked(struct state *state)
{
	struct device *device = state->device;

	state->device = NULL;
	state->cache = NULL;
	state->closings++;
	free_if_unused(state, device);
}

void close_device(struct state *state)
{
	lock_state(state);
	close_locked(state);
	unlock_state(state);
}

static bool gives(const struct snowflake_device *device, const struct snowflake_layout *layout)
{
	return snowflake_layout_equal(&device->layout, layout->tick_ms ? layout : &device->host);
}

int state_layout(struct state *state, const struct snowflake_layout *layout)
{
	bool late = false;

	lock_state(state);
	if (state->device && !gives(&state->device->source.device, layout)) {
		late = state->device->drawn;
		if (!late)
			close_locked(state);
	}
	if (!late)
		state->stated = *layout;
	unlock_state(state);

	if (late)
		return fail(-EBUSY, "ids were already drawn in another layout; "
				    "call configure() before the first id, or close() first");
	return 0;
}
