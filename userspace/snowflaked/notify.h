/* SPDX-License-Identifier: MIT */
#ifndef DAEMON_NOTIFY_H
#define DAEMON_NOTIFY_H

/* Sends lines such as "READY=1" to the service manager, if one listens. */
void notify(const char *lines);

#endif /* DAEMON_NOTIFY_H */
