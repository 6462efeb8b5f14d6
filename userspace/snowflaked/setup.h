/* SPDX-License-Identifier: MIT */
/* From settings to a keeper. A bad setting ends the program. */
#ifndef DAEMON_SETUP_H
#define DAEMON_SETUP_H

#include "state.h"
#include "settings.h"

/* Adds the file at @path to @config. If that is NULL, CONFIG_PATH, which may be missing. */
void setup_config(struct config *config, const char *path);

/* @flags are those of store_open(). */
struct store *setup_store(const struct config *config, unsigned int flags);

/* Gives the keeper its store, its window, its host name and the module at @device. */
void setup_keeper(struct keeper *keeper, const struct config *config, const char *device);

/* Then, unless it is only to release: its machine ids, and a home for the state file. */
void setup_service(struct keeper *keeper, const struct config *config);

#endif /* DAEMON_SETUP_H */
