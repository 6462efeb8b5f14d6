/* SPDX-License-Identifier: MIT */
/* The daemon's settings. snowflaked(8) describes them. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "../store/settings.h"

#define CONFIG_PATH "/etc/snowflake.conf"
#define STATE_PATH STATE_DIRECTORY "/state"

/* What is kept under a shared store's prefix, by the daemon and by snowflake-ticket. */
#define RECORDS_FOLDER "machines"
#define COUNTERS_FOLDER "tickets"
#define PREFIX_FOLDERS RECORDS_FOLDER " " COUNTERS_FOLDER

enum {
	SET_MACHINE_ID = NR_STORE_SETTINGS,
	SET_POOL,
	SET_WINDOW,
	NR_SETTINGS
};

#define MACHINE_IDS (SETTING(SET_MACHINE_ID) | SETTING(SET_POOL))

static const struct setting daemon_settings[NR_SETTINGS + 1] = {
	STORE_SETTINGS,
	{ "machine-id", .group = MACHINE_IDS },
	{ "pool", .group = MACHINE_IDS, .needs = SHARED_STORES },
	{ .name = "window" },
};

#endif /* DAEMON_SETTINGS_H */
