// SPDX-License-Identifier: MIT

#include <inttypes.h>

#include "repair.h"

static int read_repair(struct store *store, const char *counter, struct store_entry *entry,
		       struct fault *fault)
{
	store_key(store, entry, "repaired/%s", counter);
	return store_read(store, entry, fault);
}

int repair_is_done(struct store *store, const char *counter, bool *done, struct fault *fault)
{
	char body[SEALED_MAX], *at = body;
	struct store_entry entry;
	uint64_t repaired_at = 0;

	if (store->last_restore) {
		int err = read_repair(store, counter, &entry, fault);

		if (err)
			return err;
		if (!unseal(&entry.value, "repair", body, fault))
			repaired_at = seal_field(&at, "setbacks ", 10);
	}
	*done = store->last_restore <= repaired_at && repaired_at <= store->setbacks;
	return 0;
}

int repair_record(struct store *store, const char *counter, uint64_t setbacks, struct fault *fault)
{
	struct store_entry entry;
	struct sealed value;
	int err;

	if (!setbacks)
		return 0;
	seal(&value, "repair", "setbacks %" PRIu64 "\n", setbacks);
	err = read_repair(store, counter, &entry, fault);
	return err ?: store_swap(store, &entry, &value, fault);
}
