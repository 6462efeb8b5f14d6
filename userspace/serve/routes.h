/* SPDX-License-Identifier: MIT */
/* Answering requests. These are libmicrohttpd's callbacks. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include <microhttpd.h>

enum MHD_Result route(void *unused, struct MHD_Connection *connection, const char *path,
		      const char *method, const char *version, const char *upload,
		      size_t *upload_size, void **state);

void route_ended(void *unused, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode code);

#endif /* SERVE_ROUTES_H */
