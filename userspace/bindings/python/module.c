// SPDX-License-Identifier: MIT
/*
 * devsnowflake._native: the functions that Python calls. The package exports next_id() as
 * it is, since a wrapper in Python would double its cost.
 *
 * Each interpreter has a state of its own. Interpreters with their own GIL share None, so
 * only Python's functions count references to it here, never the macros of the 3.9 ABI.
 */

#include "draw.h"

/* It has worked so since 3.7, but joined the limited API only in 3.10. */
#ifndef METH_FASTCALL
#define METH_FASTCALL 0x80
#endif

static PyObject *none(void)
{
	return Py_BuildValue("");
}

static __attribute__((noinline)) PyObject *next_id_slowly(struct state *state)
{
	uint64_t id;
	struct batch batch = { .ids = &id, .count = 1 };
	PyObject *substitute, *result;

	lock_state(state);
	substitute = state->substitute;
	Py_XINCREF(substitute);
	unlock_state(state);

	if (!substitute)
		return draw_all(state, &batch) ? NULL : PyLong_FromLongLong(id);
	result = PyObject_CallMethod(substitute, "next_id", NULL);
	Py_DECREF(substitute);
	return result;
}

/* The interpreter has a shortcut for METH_FASTCALL, and none for METH_NOARGS. */
static PyObject *next_id(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
	struct state *state = PyModule_GetState(module);
	uint64_t id;
	bool cached;

	if (count)
		return PyErr_Format(PyExc_TypeError, "next_id() takes no arguments (%zd given)",
				    count);

	lock_state(state);
	cached = state->cache && source_take(state->cache, &id);
	unlock_state(state);
	return cached ? PyLong_FromLongLong(id) : next_id_slowly(state);
}

/* The package has checked @arg's range. One PyMem_Free() frees the batch and its ids. */
static struct batch *new_batch(PyObject *arg)
{
	Py_ssize_t count = PyLong_AsSsize_t(arg);
	struct batch *batch;

	if (count == -1 && PyErr_Occurred())
		return NULL;
	batch = PyMem_Malloc(sizeof(*batch) + count * sizeof(*batch->ids));
	if (!batch)
		return (void *)PyErr_NoMemory();
	*batch = (struct batch){ .ids = (uint64_t *)(batch + 1), .count = count };
	return batch;
}

static PyObject *list_of(const struct batch *batch)
{
	PyObject *list = PyList_New(batch->count);

	for (size_t i = 0; list && i < batch->count; i++) {
		PyObject *id = PyLong_FromLongLong(batch->ids[i]);

		if (!id || PyList_SetItem(list, i, id))
			Py_CLEAR(list);
	}
	return list;
}

static PyObject *next_ids(PyObject *module, PyObject *count)
{
	struct batch *batch = new_batch(count);
	PyObject *list = NULL;

	if (batch && !draw_all(PyModule_GetState(module), batch))
		list = list_of(batch);
	PyMem_Free(batch);
	return list;
}

static void free_batch(PyObject *capsule)
{
	PyMem_Free(PyCapsule_GetPointer(capsule, "batch"));
}

static PyObject *begin(PyObject *module, PyObject *count)
{
	struct batch *batch = new_batch(count);
	PyObject *capsule = batch ? PyCapsule_New(batch, "batch", free_batch) : NULL;

	if (!capsule)
		PyMem_Free(batch);
	return capsule;
}

static PyObject *advance(PyObject *module, PyObject *capsule)
{
	struct batch *batch = PyCapsule_GetPointer(capsule, "batch");
	int whole = batch ? draw_ready(PyModule_GetState(module), batch) : -1;

	if (whole < 0)
		return NULL;
	return whole ? list_of(batch) : none();
}

static PyObject *descriptor(PyObject *module, PyObject *Py_UNUSED(args))
{
	int fd = copy_descriptor(PyModule_GetState(module));

	return fd < 0 ? NULL : PyLong_FromLong(fd);
}

static PyObject *layout(PyObject *module, PyObject *Py_UNUSED(args))
{
	struct snowflake_layout l;

	if (get_host_layout(PyModule_GetState(module), &l))
		return NULL;
	return Py_BuildValue("KIBBBBN", l.epoch_ms, l.tick_ms, l.time_bits, l.machine_bits,
			     l.sequence_bits, l.worker_bits,
			     PyBool_FromLong(l.flags & SNOWFLAKE_LAYOUT_MACHINE_LOW));
}

static PyObject *configure(PyObject *module, PyObject *fields)
{
	struct snowflake_layout l = { 0 };
	int low = 0;

	if (!PyArg_ParseTuple(fields, "|KIBBBBp", &l.epoch_ms, &l.tick_ms, &l.time_bits,
			      &l.machine_bits, &l.sequence_bits, &l.worker_bits, &low))
		return NULL;
	l.flags = low ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
	return state_layout(PyModule_GetState(module), &l) ? NULL : none();
}

static PyObject *has_drawn(PyObject *module, PyObject *Py_UNUSED(args))
{
	return PyBool_FromLong(device_has_drawn(PyModule_GetState(module)));
}

static PyObject *close_module(PyObject *module, PyObject *Py_UNUSED(args))
{
	close_device(PyModule_GetState(module));
	return none();
}

static PyObject *redirect(PyObject *module, PyObject *arg)
{
	struct state *state = PyModule_GetState(module);
	PyObject *old;

	lock_state(state);
	old = state->substitute;
	state->substitute = arg == Py_None ? NULL : arg;
	Py_XINCREF(state->substitute);
	state->cache = NULL;
	unlock_state(state);

	Py_XDECREF(old);
	return none();
}

/* Python forks only while no thread uses the state, but one may just have been handed the lock. */
static PyObject *after_fork(PyObject *module, PyObject *Py_UNUSED(args))
{
#ifdef Py_GIL_DISABLED
	((struct state *)PyModule_GetState(module))->lock = (PyMutex){ 0 };
#endif
	return none();
}

static int visit_module(PyObject *module, visitproc visit, void *arg)
{
	Py_VISIT(((struct state *)PyModule_GetState(module))->substitute);
	return 0;
}

static void free_module(void *module)
{
	struct state *state = PyModule_GetState(module);

	close_device(state);
	Py_CLEAR(state->substitute);
}

/* _native.pyi says what the others do. */
static PyMethodDef methods[] = {
	{ "next_id", (PyCFunction)(void (*)(void))next_id, METH_FASTCALL,
	  "next_id($module, /)\n--\n\n"
	  "Return a new id, above all that this interpreter has drawn.\n\n"
	  "It waits out a full tick, and up to 5 s for a grant. Failure is an OSError." },
	{ "next_ids", next_ids, METH_O, NULL },
	{ "begin", begin, METH_O, NULL },
	{ "advance", advance, METH_O, NULL },
	{ "descriptor", descriptor, METH_NOARGS, NULL },
	{ "layout", layout, METH_NOARGS, NULL },
	{ "configure", configure, METH_VARARGS, NULL },
	{ "has_drawn", has_drawn, METH_NOARGS, NULL },
	{ "close", close_module, METH_NOARGS, NULL },
	{ "redirect", redirect, METH_O, NULL },
	{ "after_fork", after_fork, METH_NOARGS, NULL },
	{ 0 },
};

static int add_constants(PyObject *module)
{
	return PyModule_AddIntConstant(module, "WAIT_MS", SOURCE_WAIT_MS);
}

/* These joined the stable ABI in 3.12, and so the headers hide them from a build for 3.9. */
#ifndef Py_mod_multiple_interpreters
#define Py_mod_multiple_interpreters 3
#endif
#ifndef Py_MOD_PER_INTERPRETER_GIL_SUPPORTED
#define Py_MOD_PER_INTERPRETER_GIL_SUPPORTED ((void *)2)
#endif

static PyModuleDef_Slot slots[] = {
	{ Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED },
#ifdef Py_GIL_DISABLED
	{ Py_mod_gil, Py_MOD_GIL_NOT_USED },
#endif
	{ Py_mod_exec, add_constants },
	{ 0 },
};

static struct PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "devsnowflake._native",
	.m_size = sizeof(struct state),
	.m_methods = methods,
	.m_slots = slots,
	.m_traverse = visit_module,
	.m_free = free_module,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
	/* An older Python refuses a slot that it does not know. */
	if (strverscmp(Py_GetVersion(), "3.12") < 0)
		definition.m_slots = slots + 1;
	return PyModuleDef_Init(&definition);
}
