// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../userspace/snowflaked/settings.h"
#include "../../userspace/snowflaked/window.h"
#include "../../userspace/util/message.h"
#include "world.h"

#define LEDGER_SIZE (1 << 20)

struct world world;

/* Entry 0 is not used. */
static struct entry {
	uint64_t machine_id;
	uint64_t life;
	uint64_t from_ms;
	uint64_t to_ms;
	uint64_t machine_count;
} ledger[LEDGER_SIZE];
static size_t entries;

void world_init(uint64_t seed)
{
	memset(&world, 0, sizeof(world));
	world.layout = *snowflake_preset(3);
	world.now_ms = 1800000000003;
	world.dice = seed;
	entries = 1;
}

uint64_t world_roll(uint64_t limit)
{
	world.dice = world.dice * 6364136223846793005ULL + 1442695040888963407ULL;
	return (world.dice >> 16) % limit;
}

static int by_machine_and_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->machine_id != b->machine_id)
		return a->machine_id < b->machine_id ? -1 : 1;
	return (a->from_ms > b->from_ms) - (a->from_ms < b->from_ms);
}

size_t world_overlaps(void)
{
	const struct entry *longest = NULL;
	size_t overlaps = 0;

	/* Each further machine id of a range gets an entry of its own. */
	for (size_t i = 1; i < entries; i++) {
		if (ledger[i].machine_count <= 1)
			continue;
		if (entries == LEDGER_SIZE)
			abort();
		ledger[entries] = ledger[i];
		ledger[entries].machine_id++;
		ledger[entries++].machine_count--;
	}
	qsort(ledger + 1, entries - 1, sizeof(*ledger), by_machine_and_time);
	for (const struct entry *e = ledger + 1; e < ledger + entries; e++) {
		if (e->from_ms >= e->to_ms)
			continue;
		if (!longest || longest->machine_id != e->machine_id)
			longest = e;
		overlaps += e->from_ms < longest->to_ms && e->life != longest->life;
		if (e->to_ms > longest->to_ms)
			longest = e;
	}
	return overlaps;
}

/* A window counts in full, however its host dies. Only a revocation shortens it. */
static void note_grant(struct host *h)
{
	const struct snowflake_info *info = &h->model.info;
	const struct entry *last = &ledger[h->entry];
	uint64_t from_ms = info->not_before_ms;

	if (info->machine_id == h->shared_id)
		from_ms = most(from_ms, h->shared_until_ms);
	if (!h->entry || last->machine_id != info->machine_id || last->from_ms != from_ms)
		h->entry = entries++;
	if (entries > LEDGER_SIZE)
		abort();
	ledger[h->entry] = (struct entry){ info->machine_id, h->life, from_ms, info->not_after_ms,
					   info->machine_count };
}

static void note_revocation(struct host *h)
{
	ledger[h->entry].to_ms = least(ledger[h->entry].to_ms, h->model.used_ms);
	h->entry = 0;
}

const struct snowflake_info *host_info(struct host *h)
{
	model_advance(&h->model, world.now_ms - h->seen_ms, world.now_ms + h->skew_ms);
	h->seen_ms = world.now_ms;
	return &h->model.info;
}

static enum fate announce(struct host *h, enum call call)
{
	return h->hook ? h->hook(h, call) : FATE_ANSWERED;
}

static int fake_ioctl(struct device *device, unsigned long command, void *argument)
{
	struct host *h = (struct host *)((char *)device - offsetof(struct host, device));
	enum call call = CALL_INFO;
	int err;

	if (command != SNOWFLAKE_IOC_INFO)
		call = command == SNOWFLAKE_IOC_GRANT ? CALL_GRANT : CALL_REVOKE;
	announce(h, call);

	host_info(h);
	err = model_ioctl(&h->model, command, argument);
	if (!err && call == CALL_GRANT)
		note_grant(h);
	if (!err && call == CALL_REVOKE)
		note_revocation(h);
	return err;
}

static struct cell *find_cell(struct host *h, const char *key)
{
	if (!h->store.shared)
		return &h->file;
	if (!strcmp(key, "/identity"))
		return &world.store.identity;
	if (!strcmp(key, "/layout"))
		return &world.store.layout;
	if (!strcmp(key, "/deletions"))
		return &world.store.deletions;
	return &world.store.table[strtoull(key + strlen("/" RECORDS_FOLDER "/"), NULL, 10)];
}

static bool is_record(const struct cell *cell)
{
	return cell != &world.store.identity && cell != &world.store.layout &&
	       cell != &world.store.deletions;
}

static struct host *host_at(struct endpoint *endpoint)
{
	return ((struct link *)endpoint)->host;
}

static enum fate reach(struct endpoint *endpoint, enum call call)
{
	struct host *h = host_at(endpoint);
	enum fate fate = announce(h, call);

	endpoint->clock_ms = h->store.shared ? world.now_ms / 1000 * 1000 : 0;
	endpoint->resent = fate == FATE_RESENT;
	return fate;
}

static int answer(enum fate fate, struct fault *fault)
{
	return fate == FATE_ANSWERED || fate == FATE_RESENT ? 0 : fail(fault, EIO, "no answer");
}

static int fake_read(struct endpoint *endpoint, struct store_entry *entry, struct fault *fault)
{
	const struct cell *cell = find_cell(host_at(endpoint), entry->key);

	if (answer(reach(endpoint, is_record(cell) ? CALL_SCAN : CALL_READ_OTHER), fault))
		return -EIO;
	entry->value = cell->value;
	entry->revision = cell->revision;
	return 0;
}

/* A range is of machine ids, or is the whole folder. */
static int fake_list(struct endpoint *endpoint, const char *first, const char *last,
		     store_visit_fn *visit, void *context, struct fault *fault)
{
	const size_t skip = strlen("/" RECORDS_FOLDER "/");
	uint64_t end = last[skip] == '~' ? TABLE_SIZE : strtoull(last + skip, NULL, 10) + 1;
	int err = answer(reach(endpoint, CALL_SCAN), fault);
	struct store_entry entry;

	for (size_t id = strtoull(first + skip, NULL, 10); !err && id < least(end, TABLE_SIZE);
	     id++) {
		const struct cell *cell = &world.store.table[id];

		if (!cell->revision)
			continue;
		sprintf(entry.key, "/" RECORDS_FOLDER "/%019zu", id);
		entry.value = cell->value;
		entry.revision = cell->revision;
		err = visit(&entry, context);
	}
	return err;
}

static void note_write(struct cell *cell)
{
	char *at = cell->value.text;
	struct fault fault;

	world.all_writes++;
	if (is_record(cell)) {
		world.writes++;
		if (record_parse(&cell->record, &cell->value, &fault))
			die(EXIT_FAILURE, "a host wrote a bad record: %s", fault.text);
	} else if (cell == &world.store.identity) {
		uint64_t rollbacks = value_field(&at, "setbacks ", 10);

		world.reports += rollbacks > world.store.rollbacks;
		world.store.rollbacks = rollbacks;
		world.store.rollback_ms = value_field(&at, "setback_ms ", 10);
	}
}

/* As in etcd, the revision is part of a snapshot, so a restored store uses some twice. */
static bool apply(const struct write *write)
{
	struct cell *cell = write->cell;

	if (cell->revision != write->revision || !value_equal(&cell->value, &write->old))
		return false;
	cell->value = write->new;
	cell->revision = ++world.store.revision;
	note_write(cell);
	return true;
}

static int fake_swap(struct endpoint *endpoint, struct store_entry *entry,
		     const struct value *value, struct fault *fault)
{
	struct host *h = host_at(endpoint);
	struct write write = { find_cell(h, entry->key), entry->value, *value, entry->revision };
	enum fate fate = reach(endpoint, is_record(write.cell) ? CALL_SWAP : CALL_SWAP_OTHER);

	if (fate == FATE_DELAYED)
		h->delayed = write;
	if (fate == FATE_REPLY_LOST || fate == FATE_RESENT)
		apply(&write);
	if (answer(fate, fault))
		return -EIO;
	if (!apply(&write))
		return fail(fault, EAGAIN, "changed");
	entry->revision = write.cell->revision;
	return 0;
}

static const struct store_backend fake_backend = {
	.read = fake_read,
	.swap = fake_swap,
	.list = fake_list,
};

bool host_misses_a_write(struct host *h)
{
	const struct witness *w = &h->store.witness;

	return w->revision && find_cell(h, w->name)->revision < w->revision;
}

void host_deliver(struct host *h)
{
	if (h->delayed.cell)
		apply(&h->delayed);
	h->delayed.cell = NULL;
}

/* The linker sends every say() here. */
PRINTF_LIKE(1) void __wrap_say(const char *format, ...) /* NOLINT(bugprone-reserved-identifier) */
{
	va_list args;

	va_start(args, format);
	vsnprintf(world.news.text, sizeof(world.news.text), format, args);
	va_end(args);
}

static void wire(struct host *h)
{
	h->keeper.device = &h->device;
	h->keeper.store = &h->store;
	h->keeper.memory = &h->memory;
	h->keeper.host = h->name;
	for (int i = 0; i < 2; i++) {
		h->links[i].host = h;
		h->store.endpoints[i] = &h->links[i].endpoint;
	}
}

/* Of all that a store knows, only the witness outlasts its process. */
void host_restart_daemon(struct host *h)
{
	struct keeper *k = &h->keeper;
	struct store *s = &h->store;

	*k = (struct keeper){ .first = k->first, .last = k->last, .window_ms = k->window_ms };
	*s = (struct store){
		.noun = "the fleet",
		.name = "the store",
		.shared = s->shared,
		.place = s->place,
		.backend = &fake_backend,
		.folders = RECORDS_FOLDER,
		.addresses = { "one", "two" },
		.count = s->count,
		.witness = s->witness,
	};
	wire(h);
}

static uint64_t new_incarnation(void)
{
	return world_roll(1ULL << 47) + 1;
}

void host_reload(struct host *h)
{
	model_load(&h->model, &world.layout, new_incarnation(), world.now_ms + h->skew_ms);
	h->model.info.machine_count = h->machine_count;
	h->seen_ms = world.now_ms;
	h->entry = 0;
	h->life = new_incarnation();
	h->shared_until_ms = 0;
	host_restart_daemon(h);
}

void host_boot(struct host *h)
{
	h->memory = (struct memory){ 0 };
	host_reload(h);
}

void host_init(struct host *h, bool shared, uint64_t first, uint64_t last, uint64_t window_ms)
{
	*h = (struct host){
		.keeper = { .first = first, .last = last, .window_ms = window_ms },
		.device.ioctl = fake_ioctl,
		.store = { .shared = shared, .count = 1 },
	};
	snprintf(h->name, sizeof(h->name), "host-%06x", (unsigned int)world_roll(1 << 24));
	host_boot(h);
}

int host_step(struct host *h)
{
	return keeper_step(&h->keeper, world.now_ms, &h->pause_ms, &h->fault);
}

/* It is another process than the daemon. */
int host_release(struct host *h)
{
	int result;

	host_restart_daemon(h);
	result = keeper_release(&h->keeper, &h->fault);
	host_restart_daemon(h);
	return result;
}

void host_copy(struct host *to, const struct host *from)
{
	*to = *from;
	wire(to);
}

void host_notify_clone(struct host *h)
{
	model_clone(&h->model, new_incarnation());
	h->entry = 0;
	h->life = new_incarnation();
	h->shared_until_ms = 0;
}

/* What was written, or about to be, before the copy may be granted to both, and nothing can undo that. */
void host_make_twins(struct host *one, struct host *other)
{
	struct host *twins[] = { one, other };

	note_revocation(one);
	for (int i = 0; i < 2; i++) {
		struct host *h = twins[i];

		h->entry = 0;
		h->life = new_incarnation();
		h->shared_id = h->memory.held.machine_id;
		h->shared_until_ms = 0;
		for (int j = 0; j < MEMORY_WRITES; j++) {
			if (h->memory.writes[j].machine_id == h->shared_id)
				h->shared_until_ms =
					most(h->shared_until_ms, h->memory.writes[j].mark_ms);
		}
	}
}
