// SPDX-License-Identifier: MIT
/* snowflaked: from its command line and settings to a keeper. keeper.c says why no id repeats. */

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "../util/args.h"
#include "../util/file.h"
#include "../util/machine.h"
#include "../util/number.h"
#include "../util/output.h"
#include "../util/text.h"
#include "keeper.h"
#include "loop.h"
#include "run.h"
#include "settings.h"
#include "window.h"

#define WINDOW_FILE_S 60
#define WINDOW_SHARED_S 300

/* clang-format off */
static const char help[] =
	"Usage: snowflaked [OPTION]...\n"
	"Grant the module, loaded with managed=1, windows of time that are recorded first,\n"
	"so that no id repeats after a power cut, or across a fleet.\n"
	"\n"
	"  --state FILE             keep the record here (" STATE_PATH ")\n"
	SHARED_STORES_HELP
	"  --machine-id N           this host's id; 3:17 is datacenter 3, worker 17\n"
	"  --pool FIRST-LAST        or, in a fleet, any free one of these\n"
	"  --window SECONDS         how long ids outlast the store (60; in a fleet, 300)\n"
	"\n"
	"  --config FILE            the same settings, as KEY = VALUE (" CONFIG_PATH ")\n"
	"  --device PATH            the module's node (/dev/snowflake)\n"
	"  --list                   show the records, and exit\n"
	"  --release                stop issuing, hand back the rest of the window, and exit\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  sudo snowflaked --machine-id 7\n"
	"  sudo snowflaked --postgresql 'host=db dbname=snowflake' --pool 528-1007\n";
/* clang-format on */

enum {
	OPT_CONFIG = 256,
	OPT_DEVICE,
	OPT_LIST,
	OPT_RELEASE,
	OPT_SETTING, /* plus the setting's number */
};

/* Adds the file at @path to @config. If that is NULL, CONFIG_PATH, which may be missing. */
static void setup_config(struct config *config, const char *path)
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

static struct store *setup_store(const struct config *config, bool read_only)
{
	struct fault fault;
	struct store *store =
		store_open(config, PREFIX_FOLDERS, STATE_DIRECTORY, read_only, &fault);

	if (!store)
		die(EXIT_USAGE, "%s", fault.text);
	if (!store->shared)
		snprintf(store->name, sizeof(store->name), "%s",
			 config->values[SET_STATE] ?: STATE_PATH);
	return store;
}

static void setup_keeper(struct keeper *k, const struct config *config, const char *device)
{
	const char *window = config->values[SET_WINDOW];
	static char host[RECORD_HOST_MAX + 1];
	struct utsname names = { 0 };
	struct fault fault;

	*k = (struct keeper){ .store = setup_store(config, false), .host = host };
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
	uint64_t count = machine_count(&k->info);
	char copy[128], *last = copy, *first;

	if (!memccpy(copy, text, '\0', sizeof(copy)) || !strchr(copy, '-'))
		die(EXIT_USAGE, "pool " QUOTED " is not of the form FIRST-LAST", text);

	first = strsep(&last, "-");
	k->first = layout_machine_option(&k->info.layout, "the pool's start", text_trim(first));
	k->last = layout_machine_option(&k->info.layout, "the pool's end", text_trim(last));
	if (k->first > k->last)
		die(EXIT_USAGE, "pool " QUOTED " ends before it starts", text);
	if (k->first % count || (k->last + 1) % count)
		die(EXIT_USAGE,
		    "pool " QUOTED
		    " is not made of whole ranges: the module has machine_count=%" PRIu64
		    ", so it must start at a multiple of that, and end just before one",
		    text, count);
	k->last -= count - 1;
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

	if (k->first % machine_count(&k->info))
		die(EXIT_USAGE,
		    "machine-id %" PRIu64
		    " is not a multiple of the module's machine_count=%" PRIu64,
		    k->first, machine_count(&k->info));
	if (pinned && (k->first != k->info.machine_id || k->last != k->first))
		die(EXIT_USAGE,
		    "the module was loaded with machine_id=%" PRIu64
		    " and takes no other; drop that or the setting %s",
		    (uint64_t)k->info.machine_id, pool ? "pool" : "machine-id");
}

/* What a release does not need: the machine ids, and a home for the state file. */
static void setup_service(struct keeper *k, const struct config *config)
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

static int list_record(const struct slot *slot, void *context)
{
	const struct record *record = &slot->record;
	int *status = context;

	if (slot->damage) {
		say("%s", slot->damage);
		*status = EXIT_FAILURE;
		return 0;
	}
	print("%-7s  %016" PRIx64 "  %s  %s%s\n", range_words(record).text, record->holder,
	      time_words(record->mark_ms).text, record->host,
	      record->cloned ? " (a clone, waiting for an id of its own)" : "");
	return 0;
}

static int list(const struct config *config)
{
	struct store *store = setup_store(config, true);
	int status = EXIT_SUCCESS;
	struct fault fault;

	print("%-7s  %-16s  %-24s  %s\n", "MACHINE", "HOLDER", "MARK", "HOST");
	if (records_scan(store, 0, INT64_MAX, list_record, &status, &fault))
		die(EXIT_FAILURE, "%s", fault.text);
	store_close(store);
	return output_close(status);
}

static int release(struct keeper *k)
{
	struct fault fault;
	int result;

	/* No daemon is expected to renew the grant. */
	run_remove("warning");
	run_remove("due");
	result = keeper_release(k, &fault);
	if (result < 0)
		die(EXIT_FAILURE, "nothing handed back: %s", fault.text);

	if (result)
		say("released machine id %s at %s", range_words(&k->slot.record).text,
		    time_words(k->slot.record.mark_ms).text);
	else
		say("nothing to hand back: this host holds no record in %s", k->store->name);
	return EXIT_SUCCESS;
}

/* Returns OPT_LIST, OPT_RELEASE or 0. */
static int parse_arguments(int argc, char **argv, struct config *config, const char **device)
{
	struct args args = { .command = "snowflaked", .help = help, .argc = argc, .argv = argv };
	struct option options[] = {
		[NR_SETTINGS] = { "config", required_argument, NULL, OPT_CONFIG },
		{ "device", required_argument, NULL, OPT_DEVICE },
		{ "list", no_argument, NULL, OPT_LIST },
		{ "release", no_argument, NULL, OPT_RELEASE },
		ARGS_VERSION,
		ARGS_END,
	};
	const char *path = NULL;
	int option, action = 0;
	struct fault fault;

	config_options(config, options, OPT_SETTING);
	while ((option = args_next(&args, options))) {
		if (config_refuse_password("an option", optarg, &fault))
			die(EXIT_USAGE, "%s", fault.text);
		switch (option) {
		case OPT_CONFIG:
			path = optarg;
			break;
		case OPT_DEVICE:
			*device = optarg;
			break;
		case OPT_LIST:
		case OPT_RELEASE:
			if (action && action != option)
				die(EXIT_USAGE, "--list and --release exclude each other");
			action = option;
			break;
		default:
			if (config_set(config, option - OPT_SETTING, optarg, &fault))
				die(EXIT_USAGE, "%s", fault.text);
		}
	}
	args_limit(&args, 0);
	setup_config(config, path);
	return action;
}

int main(int argc, char **argv)
{
	static struct memory unsaved;
	static struct keeper keeper;
	struct config config = { .settings = daemon_settings };
	const char *device = "/dev/snowflake";
	int action = parse_arguments(argc, argv, &config, &device);

	if (action == OPT_LIST)
		return list(&config);

	/* A closed connection, log or terminal must not end the daemon. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	setup_keeper(&keeper, &config, device);
	run_lock();
	/* A full /run is no reason to issue no ids. */
	keeper.memory = run_map(MEMORY_FILE, sizeof(unsaved)) ?: &unsaved;
	if (action == OPT_RELEASE)
		return release(&keeper);

	setup_service(&keeper, &config);
	loop_run(&keeper);
}
