// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "record.h"
#include "settings.h"

/* Any time that the id clock can show, and little enough that sums cannot wrap. */
#define TIME_MS_MAX (2 * SNOWFLAKE_UNIX_MS_MAX)
#define COUNT_LABEL " machine_count="

struct record record_for(const struct snowflake_info *info, uint64_t machine_id)
{
	return (struct record){
		.layout = info->layout,
		.machine_id = machine_id,
		.count_bits = __builtin_ctzll(machine_count(info)),
	};
}

static uint64_t last_id(const struct record *r)
{
	return r->machine_id + (1ULL << r->count_bits) - 1;
}

bool record_overlaps(const struct record *r, uint64_t first, uint64_t last)
{
	return first <= last_id(r) && last >= r->machine_id;
}

struct words range_words(const struct record *r)
{
	struct words words;
	int size = sprintf(words.text, "%" PRIu64, r->machine_id);

	if (r->count_bits)
		sprintf(words.text + size, "-%" PRIu64, last_id(r));
	return words;
}

/* A stored format. A daemon that knows of no count refuses a layout line that has one. */
static struct words layout_words(const struct record *r)
{
	const struct snowflake_layout *l = &r->layout;
	struct words words;
	int size = sprintf(words.text,
			   "epoch_ms=%" PRIu64
			   " tick_ms=%u time_bits=%u machine_bits=%u sequence_bits=%u flags=%u",
			   (uint64_t)l->epoch_ms, l->tick_ms, l->time_bits, l->machine_bits,
			   l->sequence_bits, l->flags);

	if (r->count_bits)
		sprintf(words.text + size, COUNT_LABEL "%llu", 1ULL << r->count_bits);
	return words;
}

/* A state file's mark is above all ids of its host, so there the count may change. */
int record_check(const struct store *store, const struct record *theirs, const struct record *ours,
		 struct fault *fault)
{
	if (snowflake_layout_equal(&theirs->layout, &ours->layout) &&
	    (!store->shared || theirs->count_bits == ours->count_bits))
		return 0;
	return fail(fault, EBADMSG, "cannot use %s: it is for the layout %s, and the module has %s",
		    store->name, layout_words(theirs).text, layout_words(ours).text);
}

struct words time_words(uint64_t unix_ms)
{
	time_t seconds = unix_ms / 1000;
	struct tm tm = { 0 };
	struct words words;
	size_t size;

	gmtime_r(&seconds, &tm);
	size = strftime(words.text, sizeof(words.text), "%FT%T", &tm);
	snprintf(words.text + size, sizeof(words.text) - size, ".%03uZ",
		 (unsigned int)(unix_ms % 1000));
	return words;
}

static bool is_plain(char c)
{
	return c > ' ' && c <= '~';
}

void record_escape_host(char out[RECORD_HOST_MAX + 1], const char *name)
{
	size_t size = 0;

	for (name = *name ? name : "-"; *name && size + 4 <= RECORD_HOST_MAX; name++) {
		if (is_plain(*name) && *name != '\\')
			out[size++] = *name;
		else
			size += sprintf(out + size, "\\x%02x", (unsigned char)*name);
	}
	out[size] = '\0';
}

void record_format(const struct record *r, struct value *out)
{
	value_format(out, "record",
		     "layout %s\n"
		     "machine_id %" PRIu64 "\n"
		     "holder %016" PRIx64 "\n"
		     "start_ms %" PRIu64 "\n"
		     "mark_ms %" PRIu64 "\n"
		     "cloned %d\n"
		     "host %s\n",
		     layout_words(r).text, r->machine_id, r->holder, r->start_ms, r->mark_ms,
		     r->cloned, r->host);
}

static void take_fields(struct record *r, char *at)
{
	*r = (struct record){ .layout.epoch_ms = value_field(&at, "epoch_ms=", 10) };
	r->layout.tick_ms = value_field(&at, "tick_ms=", 10);
	r->layout.time_bits = value_field(&at, "time_bits=", 10);
	r->layout.machine_bits = value_field(&at, "machine_bits=", 10);
	r->layout.sequence_bits = value_field(&at, "sequence_bits=", 10);
	r->layout.flags = value_field(&at, "flags=", 10);
	if (!strncmp(at, COUNT_LABEL, strlen(COUNT_LABEL)))
		r->count_bits = __builtin_ctzll(value_field(&at, COUNT_LABEL, 10) ?: 1);
	r->machine_id = value_field(&at, "machine_id ", 10);
	r->holder = value_field(&at, "holder ", 16);
	r->start_ms = value_field(&at, "start_ms ", 10);
	r->mark_ms = value_field(&at, "mark_ms ", 10);
	r->cloned = value_field(&at, "cloned ", 10);

	at = strchrnul(at, ' ');
	for (size_t i = 0; *at && i < RECORD_HOST_MAX && is_plain(at[i + 1]); i++)
		r->host[i] = at[i + 1];
}

static bool is_tick(const struct snowflake_layout *l, uint64_t ms)
{
	return ms >= l->epoch_ms && ms <= TIME_MS_MAX && (ms - l->epoch_ms) % l->tick_ms == 0;
}

int record_parse(struct record *r, const struct value *in, struct fault *fault)
{
	const struct snowflake_layout *l = &r->layout;
	char body[VALUE_MAX];
	struct value again;
	int err;

	err = value_body(in, "record", body, fault);
	if (err)
		return err;

	/* A record can be written in only one way, so writing it again checks all of the syntax. */
	take_fields(r, body);
	record_format(r, &again);
	if (strcmp(again.text, in->text) != 0)
		return fail(fault, EBADMSG, "it is damaged: a field is malformed");

	if (!snowflake_layout_valid(l) || r->machine_id % (1ULL << r->count_bits) ||
	    last_id(r) > snowflake_machine_max(l) || !*r->host || !is_tick(l, r->start_ms) ||
	    !is_tick(l, r->mark_ms) || r->start_ms > r->mark_ms)
		return fail(fault, EBADMSG, "it is damaged: a field is out of range");
	return 0;
}

struct walk {
	const struct store *store;
	slot_visit_fn *visit;
	void *context;
};

/* The id is padded to 19 digits, so that keys sort as numbers. */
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

struct newcomer {
	const struct store *store;
	const struct record *record;
	struct fault *fault;
};

static int check_slot(const struct slot *slot, void *context)
{
	const struct newcomer *n = context;

	return slot->damage ? 0 : record_check(n->store, &slot->record, n->record, n->fault);
}

static int read_layout(struct store *store, const struct record *ours, struct store_entry *entry,
		       struct value *value, struct fault *fault)
{
	value_format(value, "layout", "layout %s\n", layout_words(ours).text);
	store_key(store, entry, "layout");
	return store_read(store, entry, fault);
}

bool records_are_foreign(struct store *store, const struct record *ours)
{
	char theirs[VALUE_MAX];
	struct store_entry entry;
	struct value value;
	struct fault fault;

	return !read_layout(store, ours, &entry, &value, &fault) && entry.revision &&
	       !value_body(&entry.value, "layout", theirs, &fault) &&
	       !value_equal(&entry.value, &value);
}

/*
 * Under two layouts or counts, two records can make the same id. Hosts that race to an
 * empty store see no record of each other, so the first writes both to this key.
 */
static int agree_on_layout(struct store *store, const struct record *ours, struct fault *fault)
{
	struct newcomer newcomer = { store, ours, fault };
	char theirs[VALUE_MAX];
	struct store_entry entry;
	struct value value;
	int err;

	err = read_layout(store, ours, &entry, &value, fault);
	if (err)
		return err;

	/* Somebody may have deleted the key to change the count, and left the records. */
	if (!entry.revision)
		return records_scan(store, 0, INT64_MAX, check_slot, &newcomer, fault) ?:
			       store_swap(store, &entry, &value, fault);
	if (value_body(&entry.value, "layout", theirs, fault))
		return fail(fault, EBADMSG, "cannot use %s in %s: %s", entry.key, store->noun,
			    fault->text);
	if (!value_equal(&entry.value, &value))
		return fail(fault, EBADMSG,
			    "cannot use %s: it is for the %.*s, and the module has %s", store->name,
			    (int)strcspn(theirs, "\n"), theirs, layout_words(ours).text);
	return 0;
}

int records_swap(struct store *store, struct slot *slot, const struct record *next,
		 struct fault *fault)
{
	struct store_entry entry;
	struct value value;
	int err;

	/*
	 * A record that exists carries the layout that was agreed. But a host that takes an id
	 * inside a range does not touch that range's record, so there only the key shows it.
	 */
	if (store->shared && (!slot->revision || next->count_bits)) {
		err = agree_on_layout(store, next, fault);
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
