// SPDX-License-Identifier: MIT
/*
 * The keys in a shared store:
 *
 *	PREFIX/layout		written once, by the first host
 *	PREFIX/machines/N	N is padded to 19 digits, so that keys sort as numbers
 *
 * The store itself adds others, such as a receipt for each record.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"
#include "settings.h"

struct walk {
	const struct store *store;
	slot_visit_fn *visit;
	void *context;
};

static void machine_key(const struct store *store, struct store_entry *entry, uint64_t machine_id)
{
	if (store->shared)
		store_key(store, entry, RECORDS_FOLDER "/%019" PRIu64, machine_id);
	else
		store_key(store, entry, "%s", store->name);
}

static int visit_entry(const struct store_entry *entry, void *context)
{
	const struct walk *walk = context;
	const char *slash = strrchr(entry->key, '/');
	uint64_t machine_id = slash ? strtoull(slash + 1, NULL, 10) : 0;
	struct slot slot = { .revision = entry->revision };
	struct store_entry expected;
	struct fault why;
	int err;

	machine_key(walk->store, &expected, machine_id);
	if (strcmp(entry->key, expected.key) != 0)
		return 0;

	err = record_parse(&slot.record, &entry->value, &why);
	if (!err && slot.record.machine_id != machine_id)
		err = fail(&why, EBADMSG, "it is the record of another machine id");
	if (err) {
		fault_set(&why, "cannot use %s in %s: %s", entry->key, walk->store->noun, why.text);
		slot.record = (struct record){ .machine_id = machine_id };
		slot.damage = why.text;
	}
	return walk->visit(&slot, walk->context);
}

int records_scan(struct store *store, uint64_t first, uint64_t last, slot_visit_fn *visit,
		 void *context, struct fault *fault)
{
	struct walk walk = { store, visit, context };
	struct store_entry entry, end;
	struct slot slot;
	int err;

	machine_key(store, &entry, first);
	if (store->shared && first != last) {
		machine_key(store, &end, last);
		return store_list(store, entry.key, end.key, visit_entry, &walk, fault);
	}

	err = store_read(store, &entry, fault);
	if (err || !entry.revision)
		return err;
	if (store->shared)
		return visit_entry(&entry, &walk);

	slot = (struct slot){ .revision = entry.revision };
	if (record_parse(&slot.record, &entry.value, fault))
		return fail(fault, EBADMSG, "cannot use %s: %s", store->name, fault->text);
	return visit(&slot, context);
}

/*
 * Under two layouts, two machine ids can make the same id. Hosts that race to an
 * empty store see no record of each other, so the first writes its layout to this key.
 */
static int agree_on_layout(struct store *store, const struct snowflake_layout *layout,
			   struct fault *fault)
{
	char theirs[SEALED_MAX];
	struct store_entry entry;
	struct sealed value;
	int err;

	seal(&value, "layout", "layout %s\n", layout_words(layout).text);
	store_key(store, &entry, "layout");
	err = store_read(store, &entry, fault);
	if (err)
		return err;

	if (!entry.revision)
		return store_swap(store, &entry, &value, fault);
	if (unseal(&entry.value, "layout", theirs, fault))
		return fail(fault, EBADMSG, "cannot use %s in %s: %s", entry.key, store->noun,
			    fault->text);
	if (!sealed_equal(&entry.value, &value))
		return fail(fault, EBADMSG,
			    "cannot use %s: it is for the %.*s, and the module has %s", store->name,
			    (int)strcspn(theirs, "\n"), theirs, layout_words(layout).text);
	return 0;
}

int records_swap(struct store *store, struct slot *slot, const struct record *next,
		 struct fault *fault)
{
	struct store_entry entry;
	struct sealed value;
	int err;

	/* A record that exists carries the layout that was agreed. */
	if (store->shared && !slot->revision) {
		err = agree_on_layout(store, &next->layout, fault);
		if (err)
			return err;
	}

	machine_key(store, &entry, next->machine_id);
	entry.revision = slot->revision;
	/* A record can be written in only one way, so this gives the text that was read. */
	if (slot->revision)
		record_format(&slot->record, &entry.value);

	record_format(next, &value);
	err = store_swap(store, &entry, &value, fault);
	if (!err)
		*slot = (struct slot){ .record = *next, .revision = entry.revision };
	return err;
}

int records_report_loss(struct store *store, uint64_t known, const struct record *missing,
			const char *why, struct fault *fault)
{
	struct store_entry entry;

	if (missing) {
		machine_key(store, &entry, missing->machine_id);
		record_format(missing, &entry.value);
	}
	return store_report_setback(store, known, missing ? &entry : NULL, why, fault);
}
