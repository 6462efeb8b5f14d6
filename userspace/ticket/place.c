// SPDX-License-Identifier: MIT
/*
 * A counter that is looked for in the wrong place starts again, and repeats every
 * number. So the place is never guessed, and never follows snowflaked's settings,
 * which may change for reasons of its own.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../snowflaked/settings.h"
#include "../util/file.h"
#include "../util/message.h"
#include "place.h"

/* There is none on a host of a fleet, whose user may believe that it is the shared store. */
static const char *default_directory(void)
{
	struct config daemon = { .settings = daemon_settings };
	struct fault fault;
	int err = config_read(&daemon, CONFIG_PATH, &fault);
	const char *kind = daemon_settings[store_setting(&daemon)].name;

	if (err && err != -ENOENT)
		die(EXIT_USAGE, "give --state or a shared store, or mend this: %s", fault.text);
	if (store_setting(&daemon) != SET_STATE)
		die(EXIT_USAGE,
		    CONFIG_PATH
		    " names %s; give --%s for a counter of the fleet, or --state " STATE_DIRECTORY
		    " for one of this host",
		    kind, kind);

	if (file_make_directory(STATE_DIRECTORY, &fault))
		die(EXIT_FAILURE, "%s; use sudo, or give --state", fault.text);
	return STATE_DIRECTORY;
}

static void name_file(struct ledger *ledger, const char *directory)
{
	if ((size_t)snprintf(ledger->name, sizeof(ledger->name), "%s/%s.ticket", directory,
			     ledger->counter.name) >= sizeof(ledger->name))
		die(EXIT_USAGE, "--state " QUOTED " is too long", directory);

	/* A missing directory may be a typing error, or a disk that is not mounted. */
	if (access(directory, W_OK))
		die(EXIT_FAILURE, "cannot keep a counter in %s: %m; %s", directory,
		    errno == ENOENT ? "create the directory if it is meant" :
				      "give --state a directory that you can write");
	if (file_is_in_memory(directory))
		say("%s is kept in memory, so its counters start again after a reboot", directory);
}

/* Creates this user's directory for notes. Returns NULL if there is no home for it. */
static const char *notes_directory(void)
{
	const char *state = getenv("XDG_STATE_HOME") ?: "", *home = getenv("HOME") ?: "";
	static char path[PATH_MAX];

	if (*state == '/')
		snprintf(path, sizeof(path), "%s/snowflake", state);
	else if (*home == '/' && !access(home, W_OK))
		snprintf(path, sizeof(path), "%s/.local/state/snowflake", home);
	else
		return NULL;

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	mkdir(path, 0700);
	return path;
}

void place_open(struct ledger *ledger, const struct config *config, const struct counter *counter)
{
	bool shared = store_setting(config) != SET_STATE;
	const char *notes = shared ? notes_directory() : NULL;
	struct fault fault;

	*ledger = (struct ledger){
		.store = store_open(config, PREFIX_FOLDERS, notes, 0, &fault),
		.counter = *counter,
	};
	if (!ledger->store)
		die(EXIT_USAGE, "%s", fault.text);

	if (shared)
		snprintf(ledger->name, sizeof(ledger->name), "%s/" COUNTERS_FOLDER "/%s",
			 ledger->store->prefix, counter->name);
	else
		name_file(ledger, config->values[SET_STATE] ?: default_directory());
	ledger_load_floor(ledger, notes);
}
