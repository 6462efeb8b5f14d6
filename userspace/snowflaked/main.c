// SPDX-License-Identifier: MIT
/* snowflaked: its command line. keeper.c says why no id repeats. */

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "../util/args.h"
#include "../util/output.h"
#include "keeper.h"
#include "report.h"
#include "run.h"
#include "serve.h"
#include "setup.h"

static const char help[] =
	"Usage: snowflaked [OPTION]...\n"
	"Grant the module, loaded with managed=1, windows of time that are recorded first,\n"
	"so that no id repeats after a power cut, or across a fleet.\n"
	"\n"
	"  --state FILE             keep the record here (" STATE_PATH ")\n"
	"  --etcd URL[,URL...]      or in etcd\n"
	"  --zookeeper HOST:PORT[,HOST:PORT...][/CHROOT]\n"
	"                           or in ZooKeeper\n"
	"  --kubernetes[=URL]       or in the API server of Kubernetes\n"
	"  --machine-id N           this host's id; 3:17 is datacenter 3, worker 17\n"
	"  --pool FIRST-LAST        or, in a fleet, any free one of these\n"
	"  --window SECONDS         how long ids outlast the store (60; in a fleet, 300)\n"
	"  --prefix PREFIX          of the fleet's keys (/snowflake)\n"
	"  --etcd-cacert FILE       the authority that signed etcd's certificate\n"
	"  --etcd-cert FILE         this host's certificate\n"
	"  --etcd-key FILE          and its key\n"
	"  --etcd-credentials FILE  one line, USER:PASSWORD\n"
	"  --zookeeper-credentials FILE\n"
	"                           the same, for ZooKeeper\n"
	"  --kubernetes-account DIR\n"
	"                           token, ca.crt and namespace, if not the pod's\n"
	"\n"
	"  --config FILE            the same settings, as KEY = VALUE (" CONFIG_PATH ")\n"
	"  --device PATH            the module's node (/dev/snowflake)\n"
	"  --list                   show the records, and exit\n"
	"  --release                stop issuing, hand back the rest of the window, and exit\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  sudo snowflaked --machine-id 7\n"
	"  sudo snowflaked --etcd http://etcd-1:2379,http://etcd-2:2379 --pool 0-1023\n";

enum {
	OPT_CONFIG = 256,
	OPT_DEVICE,
	OPT_LIST,
	OPT_RELEASE,
	OPT_SETTING, /* plus the setting's number */
};

static int list_record(const struct slot *slot, void *context)
{
	const struct record *record = &slot->record;
	int *status = context;

	if (slot->damage) {
		say("%s", slot->damage);
		*status = EXIT_FAILURE;
		return 0;
	}
	print("%-7" PRIu64 "  %016" PRIx64 "  %s  %s%s\n", record->machine_id, record->holder,
	      time_words(record->mark_ms).text, record->host,
	      record->cloned ? " (a clone, waiting for an id of its own)" : "");
	return 0;
}

static int list(const struct config *config)
{
	struct store *store = setup_store(config, STORE_READ_ONLY);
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

	report_release();
	result = keeper_release(k, &fault);
	if (result < 0)
		die(EXIT_FAILURE, "nothing handed back: %s", fault.text);

	if (result)
		say("released machine id %" PRIu64 " at %s", k->slot.record.machine_id,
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
	serve(&keeper);
}
