// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../userspace/snowflaked/window.h"
#include "../../userspace/util/message.h"
#include "world.h"

#define host_of(pointer, member) ((struct host *)((char *)(pointer)-offsetof(struct host, member)))

#define LEDGER_SIZE (1 << 20)

struct world world;

/* Entry 0 is not used. */
static struct entry {
	uint64_t machine_id;
	uint64_t life;
	uint64_t from_ms;
	uint64_t to_ms;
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
	ledger[h->entry] = (struct entry){ info->machine_id, h->life, from_ms, info->not_after_ms };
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
	struct host *h = host_of(device, device);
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

/* Whether the store answers, as it does with its clock and its setbacks. */
static bool reach(struct host *h, enum call call)
{
	if (announce(h, call) != FATE_ANSWERED)
		return false;
	if (h->store.shared) {
		h->store.clock_ms = world.now_ms / 1000 * 1000;
		h->store.setbacks = world.store.setbacks;
		h->store.setback_ms = world.store.setback_ms;
	}
	return true;
}

int records_scan(struct store *store, uint64_t first, uint64_t last, slot_visit_fn *visit,
		 void *context, struct fault *fault)
{
	struct host *h = host_of(store, store);
	int err = 0;

	if (!reach(h, CALL_SCAN))
		return fail(fault, EIO, "no answer");
	if (!h->store.shared)
		return h->file.revision ? visit(&h->file, context) : 0;

	for (uint64_t id = first; !err && id <= last && id < TABLE_SIZE; id++) {
		if (world.store.table[id].revision)
			err = visit(&world.store.table[id], context);
	}
	return err;
}

int store_check(struct store *store, struct fault *fault)
{
	if (store->shared && !reach(host_of(store, store), CALL_CHECK))
		return fail(fault, EIO, "no answer");
	return 0;
}

int records_report_loss(struct store *store, uint64_t known, const struct record *missing,
			const char *why, struct fault *fault)
{
	(void)missing;
	(void)why;
	if (!reach(host_of(store, store), CALL_REPORT))
		return fail(fault, EIO, "no answer");

	if (store->setbacks <= known) {
		store->setbacks = world.store.setbacks = known + 1;
		store->setback_ms = world.store.setback_ms = store->clock_ms;
		world.reports++;
	}
	return 0;
}

static bool apply(struct host *h, struct slot *slot)
{
	struct slot *stored = &h->file;

	if (h->store.shared)
		stored = &world.store.table[slot->record.machine_id];
	if (stored->revision != slot->revision)
		return false;
	slot->revision = ++world.writes;
	*stored = *slot;
	return true;
}

int records_swap(struct store *store, struct slot *slot, const struct record *next,
		 struct fault *fault)
{
	struct slot write = { .record = *next, .revision = slot->revision };
	struct host *h = host_of(store, store);
	enum fate fate = announce(h, CALL_SWAP);

	h->store.unsure = fate != FATE_ANSWERED;
	if (fate == FATE_ANSWERED) {
		h->store.clock_ms = h->store.shared ? world.now_ms / 1000 * 1000 : 0;
		if (!apply(h, &write))
			return fail(fault, EAGAIN, "changed");
		*slot = write;
		return 0;
	}

	if (fate != FATE_UNHEARD) {
		h->delayed = write;
		h->has_delayed = true;
	}
	if (fate == FATE_REPLY_LOST || fate == FATE_RETRIED)
		host_deliver(h);
	return fate == FATE_RETRIED ? fail(fault, EAGAIN, "changed") :
				      fail(fault, EIO, "no answer");
}

void host_deliver(struct host *h)
{
	if (h->has_delayed)
		apply(h, &h->delayed);
	h->has_delayed = false;
}

static PRINTF_LIKE(1) void tell(const char *format, ...)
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
	h->keeper.tell = tell;
	h->keeper.host = h->name;
}

void host_restart_daemon(struct host *h)
{
	struct keeper *k = &h->keeper;

	*k = (struct keeper){ .first = k->first, .last = k->last, .window_ms = k->window_ms };
	wire(h);
}

static uint64_t new_incarnation(void)
{
	return world_roll(1ULL << 47) + 1;
}

void host_reload(struct host *h)
{
	model_load(&h->model, &world.layout, new_incarnation(), world.now_ms + h->skew_ms);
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
		.store = { .noun = "the fleet", .name = "the store", .shared = shared },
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
