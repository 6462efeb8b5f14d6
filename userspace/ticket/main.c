// SPDX-License-Identifier: MIT
/* snowflake-ticket: small, dense numbers from a durable counter. */

#include <inttypes.h>
#include <stdlib.h>

#include "../util/output.h"
#include "options.h"
#include "place.h"
#include "serve.h"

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

	options_parse(&options, argc, argv);
	place_open(&ledger, &options.config, &options.counter);

	switch (options.action) {
	case ACTION_PRINT:
		if (ledger_reserve(&ledger, options.count, options.count, &range, &fault))
			die(EXIT_FAILURE, "no number from %s: %s", ledger.name, fault.text);
		break;
	case ACTION_SERVE:
		status = serve(&ledger, options.socket, options.batch);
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
