/* SPDX-License-Identifier: MIT */
/* How the daemon fares, for its log, "snowflake status" and the service manager. */
#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "state.h"

void report_success(const struct keeper *keeper);

/* Ends the program if it has never had a grant, and @err needs an administrator. */
void report_failure(int err, const struct fault *why);

/* A step is taking too long. This says so, unless the one before it failed. */
void report_slow(const struct keeper *keeper);

/* The daemon is ending, and its warning with it. A signal handler may call this. */
void report_stop(void);

/* As report_stop(), and no daemon is expected to renew the grant. */
void report_release(void);

#endif /* DAEMON_REPORT_H */
