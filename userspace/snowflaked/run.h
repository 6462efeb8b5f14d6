/* SPDX-License-Identifier: MIT */
/* The daemon's directory in /run. snowflaked(8) lists its files. */
#ifndef DAEMON_RUN_H
#define DAEMON_RUN_H

#include <stddef.h>

/* Creates the directory and makes this its only daemon until it exits, or ends the program. */
void run_lock(void);

/* Maps @size bytes of the private file @name, as the last daemon left it. NULL on failure. */
void *run_map(const char *name, size_t size);

/* Replaces the file @name, which all may read, with one @line. Returns 0 or -1. */
int run_publish(const char *name, const char *line);

/* A signal handler may call this. */
void run_remove(const char *name);

#endif /* DAEMON_RUN_H */
