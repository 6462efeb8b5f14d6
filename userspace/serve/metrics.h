/* SPDX-License-Identifier: MIT */
/* What each client has asked for and got, by the name of its token. */
#ifndef SERVE_METRICS_H
#define SERVE_METRICS_H

#include <stddef.h>
#include <stdint.h>

/* The counters of one name. They last as long as the process. */
struct account;

struct account *metrics_account(const char *name);

/* Counts a request for ids, which was answered with @status and @ids ids. */
void metrics_count(struct account *account, unsigned int status, uint32_t ids);

/* All counters, in the text format of Prometheus. The caller frees it. */
char *metrics_text(size_t *size);

#endif /* SERVE_METRICS_H */
