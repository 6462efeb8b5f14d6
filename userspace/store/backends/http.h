/* SPDX-License-Identifier: MIT */
/* JSON over HTTP, on one connection that is kept open. */
#ifndef STORE_HTTP_H
#define STORE_HTTP_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "../../util/fault.h"

/* Files in PEM, which are read again for each new connection. Any may be NULL. */
struct http_tls {
	const char *cacert;
	const char *cert;
	const char *key;
};

/* @path follows the server's URL, and begins with '/'. The last two may be NULL. */
struct http_request {
	const char *method;
	const char *path;
	const char *authorization;
	const json_t *body;
};

/**
 * struct http_reply
 * @status: such as 200; 0 if there was no answer
 * @body: the caller's to free; NULL if it is not JSON
 * @clock_ms: the Date header as Unix time, or 0
 * @resent: the request may have arrived twice, and this is the second answer
 * @excerpt: the start of the body, for messages
 */
struct http_reply {
	long status;
	json_t *body;
	uint64_t clock_ms;
	bool resent;
	char excerpt[121];
};

struct http;

/* Checks @url and the files, but makes no connection. NULL on failure. */
struct http *http_open(const char *url, const struct http_tls *tls, struct fault *fault);
void http_close(struct http *http);

/* Returns 0 for an answer of any status, and -EIO for none within ENDPOINT_TIMEOUT_MS. */
int http_call(struct http *http, const struct http_request *request, struct http_reply *reply,
	      struct fault *fault);

#endif /* STORE_HTTP_H */
