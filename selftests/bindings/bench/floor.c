// SPDX-License-Identifier: GPL-2.0-only
/* The least that any Python package could do for an id: the cheapest call, and a new int. */

/* The full API, whatever the compiler is told. */
#undef Py_LIMITED_API
#include <Python.h>

static PyObject *next_id(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
	return PyLong_FromLongLong(1LL << 60);
}

static PyMethodDef methods[] = {
	{ "next_id", (PyCFunction)(void (*)(void))next_id, METH_FASTCALL, NULL },
	{},
};

PyMODINIT_FUNC PyInit_floor(void);
PyMODINIT_FUNC PyInit_floor(void)
{
	static PyModuleDef module = { PyModuleDef_HEAD_INIT, "floor", .m_methods = methods };

	return PyModuleDef_Init(&module);
}
