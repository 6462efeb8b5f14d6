// SPDX-License-Identifier: MIT
/* snowflake-ticket: small, dense numbers from a durable counter. */

#include <inttypes.h>
#include <stdlib.h>

#include "../util/args.h"
#include "../util/message.h"
#include "../util/number.h"
#include "../util/output.h"
#include "server.h"

#define BATCH_DEFAULT 1000
#define BATCH_MAX 1000000000

/* clang-format off */
static const char help[] =
	"Usage: snowflake-ticket NAME [-n N] [--range] [OPTION...]\n"
	"       snowflake-ticket NAME --serve SOCKET [--batch N] [OPTION...]\n"
	"       snowflake-ticket NAME --repair N [OPTION...]\n"
	"Reserve the next numbers of the counter NAME, and print or serve them. A crash leaves\n"
	"a gap, never a repeat.\n"
	"\n"
	"  -n, --count N            how many (1)\n"
	"  --range                  print only the first and the last\n"
	"  --serve SOCKET           serve them from memory: a client sends a count and a newline\n"
	"  --batch N                the least that the server reserves at once (1000)\n"
	"  --repair N               after a store went back: move past N, the highest ever reserved\n"
	"  --step K, --offset J     count J, J+K, J+2K... (1 and 1); the same in every call\n"
	"  --state DIR              keep the counter here (" STATE_DIRECTORY ")\n"
	SHARED_STORES_HELP
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  snowflake-ticket orders --state /srv/counters\n"
	"  snowflake-ticket photos -n 1000 --range --step 2 --offset 1 --etcd http://odd:2379\n"
	"  snowflake-ticket orders --serve /run/orders.sock --etcd http://etcd-1:2379\n";
/* clang-format on */

enum action {
	ACTION_PRINT,
	ACTION_SERVE,
	ACTION_REPAIR,
};

struct options {
	enum action action;
	struct counter counter;
	struct config config;

	/* For each of the actions in turn. */
	uint64_t count;
	bool range;

	const char *socket;
	uint64_t batch;

	uint64_t highest;
};

enum {
	OPT_STEP = 256,
	OPT_OFFSET,
	OPT_RANGE,
	OPT_SERVE,
	OPT_BATCH,
	OPT_REPAIR,
	OPT_SETTING, /* plus the setting's number */
};

/* *@chosen_by is the earlier option that belongs to one action, if there was one. */
static void choose(struct options *o, enum action action, const char *option,
		   const char **chosen_by)
{
	if (*chosen_by && o->action != action)
		die(EXIT_USAGE, "%s and %s exclude each other", *chosen_by, option);
	o->action = action;
	*chosen_by = option;
}

static void take_option(struct options *o, int option, const char **chosen_by)
{
	struct fault fault;

	if (config_refuse_password("an option", optarg, &fault))
		die(EXIT_USAGE, "%s", fault.text);
	switch (option) {
	case 'n':
		choose(o, ACTION_PRINT, "-n", chosen_by);
		o->count = number_option("-n", optarg, 1, COUNTER_MAX);
		break;
	case OPT_RANGE:
		choose(o, ACTION_PRINT, "--range", chosen_by);
		o->range = true;
		break;
	case OPT_SERVE:
		choose(o, ACTION_SERVE, "--serve", chosen_by);
		o->socket = optarg;
		break;
	case OPT_BATCH:
		choose(o, ACTION_SERVE, "--batch", chosen_by);
		o->batch = number_option("--batch", optarg, 1, BATCH_MAX);
		break;
	case OPT_REPAIR:
		choose(o, ACTION_REPAIR, "--repair", chosen_by);
		o->highest = number_option("--repair", optarg, 0, COUNTER_MAX);
		break;
	case OPT_STEP:
		o->counter.step = number_option("--step", optarg, 1, COUNTER_MAX);
		break;
	case OPT_OFFSET:
		o->counter.offset = number_option("--offset", optarg, 0, COUNTER_MAX);
		break;
	default:
		if (config_set(&o->config, option - OPT_SETTING, optarg, &fault))
			die(EXIT_USAGE, "%s", fault.text);
	}
}

static const char *take_name(const struct args *args)
{
	args_limit(args, 1);
	if (!args->operands)
		die(EXIT_USAGE, "this needs the name of a counter; see '%s --help'", args->command);
	if (!counter_name_valid(args->argv[0]))
		die(EXIT_USAGE,
		    "the counter's name is not a plain word: up to %d ASCII letters, digits, '_' and '-', beginning with a letter or digit",
		    COUNTER_NAME_MAX);
	return args->argv[0];
}

static void parse_options(struct options *o, int argc, char **argv)
{
	static const struct setting settings[NR_STORE_SETTINGS + 1] = { STORE_SETTINGS };
	struct option table[] = {
		[NR_STORE_SETTINGS] = { "count", required_argument, NULL, 'n' },
		{ "range", no_argument, NULL, OPT_RANGE },
		{ "serve", required_argument, NULL, OPT_SERVE },
		{ "batch", required_argument, NULL, OPT_BATCH },
		{ "repair", required_argument, NULL, OPT_REPAIR },
		{ "step", required_argument, NULL, OPT_STEP },
		{ "offset", required_argument, NULL, OPT_OFFSET },
		ARGS_VERSION,
		ARGS_END,
	};
	struct args args = {
		.command = "snowflake-ticket", .help = help, .argc = argc, .argv = argv
	};
	const char *chosen_by = NULL;
	struct fault fault;
	int option;

	*o = (struct options){
		.counter = { .step = 1, .offset = 1 },
		.config.settings = settings,
		.count = 1,
		.batch = BATCH_DEFAULT,
	};
	config_options(&o->config, table, OPT_SETTING);
	while ((option = args_next(&args, table)))
		take_option(o, option, &chosen_by);

	if (config_check(&o->config, &fault))
		die(EXIT_USAGE, "%s", fault.text);
	if (o->action == ACTION_SERVE && !o->socket)
		die(EXIT_USAGE, "--batch needs --serve");
	o->counter.name = take_name(&args);
}

static void print_range(struct range range, const struct options *options)
{
	uint64_t step = options->counter.step, last = range_next(range, step) - step;

	if (options->range) {
		print("%" PRIu64 "\n%" PRIu64 "\n", range.first, last);
		return;
	}
	for (uint64_t number = range.first; number <= last; number += step)
		print("%" PRIu64 "\n", number);
}

int main(int argc, char **argv)
{
	struct range range = { 0 };
	int status = EXIT_SUCCESS;
	struct options options;
	struct ledger ledger;
	struct fault fault;

	parse_options(&options, argc, argv);
	ledger_open(&ledger, &options.config, &options.counter);

	switch (options.action) {
	case ACTION_PRINT:
		if (ledger_reserve(&ledger, options.count, options.count, &range, &fault))
			die(EXIT_FAILURE, "no number from %s: %s", ledger.name, fault.text);
		break;
	case ACTION_SERVE:
		status = server_run(&ledger, options.socket, options.batch);
		break;
	case ACTION_REPAIR:
		if (ledger_repair(&ledger, options.highest, &fault))
			die(EXIT_FAILURE, "cannot repair %s: %s", ledger.name, fault.text);
		break;
	}
	ledger_save_floor(&ledger, ledger.floor);
	store_close(ledger.store);

	if (range.count)
		print_range(range, &options);
	return output_close(status);
}
