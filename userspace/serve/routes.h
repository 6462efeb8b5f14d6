/* SPDX-License-Identifier: MIT */
/* Answering requests. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include <microhttpd.h>
#include <stdatomic.h>

/* Once this is set, each answer closes its connection, and each request's end wakes the supply. */
extern atomic_bool routes_draining;
extern atomic_int routes_unfinished;

/* These two are libmicrohttpd's callbacks. */
enum MHD_Result route(void *unused, struct MHD_Connection *connection, const char *path,
		      const char *method, const char *version, const char *upload,
		      size_t *upload_size, void **state);

void route_ended(void *unused, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode code);

#endif /* SERVE_ROUTES_H */
