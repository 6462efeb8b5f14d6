/* SPDX-License-Identifier: MIT */
/*
 * One interpreter's use of the device. Its threads share one run, so their ids rise together.
 *
 * Each function takes the state's lock for itself. Where one fails, it sets an exception.
 */
#ifndef SNOWFLAKE_PYTHON_DRAW_H
#define SNOWFLAKE_PYTHON_DRAW_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "source.h"

/**
 * struct state - guarded by lock_state()
 * @cache: the source of @device, or NULL if next_id() must take its slow path
 * @device: NULL while it is closed
 * @closings: how often it has been closed
 * @stated: the layout that the program wants, if its tick_ms is not 0
 * @substitute: if not NULL, ids come from this object instead
 */
struct state {
	struct source *cache;
	struct device *device;
	unsigned long closings;
	struct snowflake_layout stated;
	PyObject *substitute;
#ifdef Py_GIL_DISABLED
	PyMutex lock;
#endif
};

/**
 * struct batch - a call that draws @count ids into @ids; the other fields begin as zero
 * @done: how many it has
 * @error: why it last stopped short, -EAGAIN or -ENODATA
 * @deadline_ms: when it stops waiting for a grant
 * @closings: the state's, when it began
 * @copies: the source's, before the first id
 * @generation: the page's, before the first id
 */
struct batch {
	uint64_t *ids;
	size_t count;
	size_t done;
	int error;
	int64_t deadline_ms;
	unsigned long closings;
	int copies;
	uint64_t generation;
};

/* The holder neither waits nor runs Python code, so where there is a GIL, that is the lock. */
static inline void lock_state(struct state *state)
{
#ifdef Py_GIL_DISABLED
	PyMutex_Lock(&state->lock);
#endif
}

static inline void unlock_state(struct state *state)
{
#ifdef Py_GIL_DISABLED
	PyMutex_Unlock(&state->lock);
#endif
}

/* Draws what it can without waiting. Returns 1 if @batch is whole, 0 if it must wait, or -1. */
int draw_ready(struct state *state, struct batch *batch);

/* Draws all of @batch, and lets other threads and greenlets run while it waits. */
int draw_all(struct state *state, struct batch *batch);

/* A copy of the descriptor, for an event loop to watch. The caller closes it. */
int copy_descriptor(struct state *state);

/* With a zeroed @layout, ids have the host's. It fails if that would change an open device's ids. */
int state_layout(struct state *state, const struct snowflake_layout *layout);

bool device_has_drawn(struct state *state);

int get_host_layout(struct state *state, struct snowflake_layout *layout);

/* Calls that are waiting fail with EBADF, and the last of them closes the descriptor. */
void close_device(struct state *state);

#endif /* SNOWFLAKE_PYTHON_DRAW_H */
