// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "../util/file.h"
#include "../util/machine.h"
#include "../util/message.h"
#include "../util/number.h"
#include "../util/text.h"
#include "module.h"
#include "setup.h"
#include "window.h"

#define WINDOW_FILE_S 60
#define WINDOW_SHARED_S 300

void setup_config(struct config *config, const char *path)
{
	struct config file = { .settings = daemon_settings };
	struct fault fault;
	int err = config_read(&file, path ?: CONFIG_PATH, &fault);

	if (err && (path || err != -ENOENT))
		die(EXIT_USAGE, "%s%s", fault.text, err == -EINVAL ? "; see snowflaked(8)" : "");
	config_merge(config, &file);
	if (config_check(config, &fault))
		die(EXIT_USAGE, "%s", fault.text);
}

struct store *setup_store(const struct config *config, unsigned int flags)
{
	struct fault fault;
	struct store *store = store_open(config, PREFIX_FOLDERS, STATE_DIRECTORY, flags, &fault);

	if (!store)
		die(EXIT_USAGE, "%s", fault.text);
	if (!store->shared)
		snprintf(store->name, sizeof(store->name), "%s",
			 config->values[SET_STATE] ?: STATE_PATH);
	return store;
}

void setup_keeper(struct keeper *k, const struct config *config, const char *device)
{
	const char *window = config->values[SET_WINDOW];
	static char host[RECORD_HOST_MAX + 1];
	struct utsname names = { 0 };
	struct fault fault;

	*k = (struct keeper){ .store = setup_store(config, STORE_RECEIPTS),
			      .tell = say,
			      .host = host };
	if (window)
		k->window_ms = number_option("window", window, 1, WINDOW_MAX_MS / 1000) * 1000;
	else
		k->window_ms = (k->store->shared ? WINDOW_SHARED_S : WINDOW_FILE_S) * 1000;

	uname(&names);
	record_escape_host(host, names.nodename);

	k->device = device_open(device, &fault);
	if (!k->device || module_look(k, &fault))
		die(EXIT_FAILURE, "%s", fault.text);
}

static void parse_pool(struct keeper *k, const char *text)
{
	char copy[128], *last = copy, *first;

	if (!memccpy(copy, text, '\0', sizeof(copy)) || !strchr(copy, '-'))
		die(EXIT_USAGE, "pool " QUOTED " is not of the form FIRST-LAST", text);

	first = strsep(&last, "-");
	k->first = layout_machine_option(&k->info.layout, "the pool's start", text_trim(first));
	k->last = layout_machine_option(&k->info.layout, "the pool's end", text_trim(last));
	if (k->first > k->last)
		die(EXIT_USAGE, "pool " QUOTED " ends before it starts", text);
}

static void choose_ids(struct keeper *k, const char *machine_id, const char *pool)
{
	bool pinned = k->info.flags & SNOWFLAKE_INFO_PINNED;

	if (pool)
		parse_pool(k, pool);
	else if (machine_id)
		k->first = k->last =
			layout_machine_option(&k->info.layout, "machine-id", machine_id);
	else if (pinned)
		k->first = k->last = k->info.machine_id;
	else
		die(EXIT_USAGE, "no machine id; set %s in " CONFIG_PATH,
		    k->store->shared ? "pool or machine-id" : "machine-id");

	if (pinned && (k->first != k->info.machine_id || k->last != k->first))
		die(EXIT_USAGE,
		    "the module was loaded with machine_id=%" PRIu64
		    " and takes no other; drop that or the setting %s",
		    (uint64_t)k->info.machine_id, pool ? "pool" : "machine-id");
}

void setup_service(struct keeper *k, const struct config *config)
{
	char path[sizeof(k->store->name)];
	struct fault fault;

	choose_ids(k, config->values[SET_MACHINE_ID], config->values[SET_POOL]);
	/* With a shared store the directory holds only the witness, so a failure is harmless. */
	if (k->store->shared) {
		file_make_directory(STATE_DIRECTORY, &fault);
		return;
	}

	/* Any other directory that is missing may be a disk that is not mounted. */
	if (!strcmp(k->store->name, STATE_PATH) && file_make_directory(STATE_DIRECTORY, &fault))
		say("%s", fault.text);
	memcpy(path, k->store->name, sizeof(path));
	if (file_is_in_memory(dirname(path)))
		say("%s is kept in memory, and so protects nothing across a reboot",
		    k->store->name);
}
