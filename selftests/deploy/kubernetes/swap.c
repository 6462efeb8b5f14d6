// SPDX-License-Identifier: GPL-2.0-only
/*
 * swap CONF: the two swaps that an API server would let through by itself, and that
 * the store in CONF must refuse. The key is PREFIX/swap.
 */

#include <errno.h>
#include <stdlib.h>

#include "../../../userspace/snowflaked/settings.h"
#include "../../../userspace/store/store.h"
#include "../../../userspace/util/message.h"

static const struct value value = { 4, "one\n" };
static struct store *store;

static void expect(struct store_entry *entry, int wanted, const char *what)
{
	struct fault fault = { "it was written" };

	if (store_swap(store, entry, &value, &fault) != wanted)
		die(EXIT_FAILURE, "%s: %s", what, fault.text);
}

int main(int argc, char **argv)
{
	static struct config config = { .settings = daemon_settings };
	struct store_entry entry, rival;
	struct fault fault;

	if (argc != 2)
		die(EXIT_USAGE, "usage: swap CONF");
	if (config_read(&config, argv[1], &fault))
		die(EXIT_USAGE, "%s", fault.text);
	store = store_open(&config, "none", NULL, false, &fault);
	if (!store)
		die(EXIT_FAILURE, "%s", fault.text);

	store_key(store, &entry, "swap");
	if (store_read(store, &entry, &fault))
		die(EXIT_FAILURE, "%s", fault.text);
	expect(&entry, 0, "the first write");

	rival = entry;
	expect(&entry, 0, "a write of the same value");
	expect(&rival, -EAGAIN, "its rival");

	entry.value.text[0] = 'O';
	expect(&entry, -EAGAIN, "the right revision with the wrong value");
	store_close(store);
	return 0;
}
