/* SPDX-License-Identifier: MIT */
/* The text of an order's ids. A long one is written only as fast as its client takes it. */
#ifndef SERVE_BODY_H
#define SERVE_BODY_H

#include <microhttpd.h>

#include "supply.h"

/* How far the text has been written. It starts as zeroes, but for @order. */
struct body {
	const struct order *order;
	bool begun, ended;
	uint32_t run, within_run;
};

/* @body and its order must last until the request has ended. */
struct MHD_Response *body_response(struct body *body);

#endif /* SERVE_BODY_H */
