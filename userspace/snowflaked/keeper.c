// SPDX-License-Identifier: MIT
/*
 * Windows of one machine id never overlap, because of three rules:
 *
 * 1. A new holder's start is the mark that it replaces, by compare-and-swap.
 * 2. Every grant follows a write of its record that is known to be durable, and
 *    lies within [start, mark) of that record.
 * 3. A mark is lowered only by its holder, and only after the module has stopped.
 *
 * A virtual machine can be cloned between any two instructions, and the clone can run
 * at any later time. So the keeper checks the module's incarnation after it reads a
 * record and before it writes it. A clone made after that check can only make the write
 * that its parent was about to make, and compare-and-swap lets one of the two succeed.
 * The record names the parent's incarnation, so the module refuses the clone its grant.
 *
 * audit.c deals with a copy that the module is not told of, and with a store that
 * forgets.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "../util/message.h"
#include "keeper.h"
#include "window.h"

/* How many lost races in a row make a step fail. */
#define ATTEMPTS 4
#define RETRY_FIRST_MS 100ULL

static int write_record(struct keeper *k, const struct record *next, struct fault *fault)
{
	const struct store *store = k->store;
	bool is_new = !k->slot.revision;
	int err;

	memory_add(k->memory, next);
	err = records_swap(k->store, &k->slot, next, fault);
	k->holding = !err;
	if (err) {
		if (!store->unsure)
			memory_drop(k->memory);
		return err;
	}
	memory_confirm(k->memory, next, store->rollbacks);

	if (is_new && !store->shared)
		say("%s did not exist, so the record is new; if this host has issued ids before, only its clock keeps them from repeating",
		    k->store->name);
	return 0;
}

/*
 * @record as this incarnation's, with an empty window after the slot's. The start
 * is not taken from a clock, which may be wrong: the module never goes below it.
 */
static struct record taken_over(const struct keeper *k, struct record record)
{
	record.holder = k->info.incarnation;
	record.start_ms = k->slot.revision ? k->slot.record.mark_ms : k->info.layout.epoch_ms;
	record.mark_ms = record.start_ms;
	memccpy(record.host, k->host, '\0', RECORD_HOST_MAX);
	return record;
}

/* Does the state file's range have any of the machine ids that this host is set to take? */
static bool overlaps_file(const struct keeper *k)
{
	return record_overlaps(&k->slot.record, k->first, k->first + machine_count(&k->info) - 1);
}

/* The module forgets at the next boot that this is a clone, so the file must not. */
static int record_clone(struct keeper *k, struct record parent, struct fault *fault)
{
	struct record next = taken_over(k, parent);
	int err;

	next.cloned = true;
	err = write_record(k, &next, fault);
	k->holding = false;
	return err;
}

/*
 * With a state file, an operator has to give a clone a machine id of its own. We take that
 * as done once a daemon is started in the clone with none of the ids on file.
 */
static bool has_parents_id(const struct keeper *k)
{
	const struct record *record = &k->slot.record;

	if (k->info.incarnation != k->born)
		return true;
	if (k->slot.revision && !overlaps_file(k))
		return false;
	return record->cloned || (k->info.state == SNOWFLAKE_STATE_CLONED && !claim_is_own(k));
}

static int refuse_clone(struct keeper *k, struct fault *fault)
{
	int err = 0;

	/* After a reload with a smaller count, the file must still name all of the parent's ids. */
	if (!k->slot.record.cloned || !overlaps_file(k))
		err = record_clone(k, record_for(&k->info, k->first), fault);
	if (err)
		return err;
	return fail(
		fault, EBUSY,
		"this machine is a clone, and machine id %s is its parent's; give it another and restart snowflaked",
		range_words(&k->slot.record).text);
}

/* Finds the slot to write, and its @next record. Returns 1 for a new holder, else 0. */
static int acquire(struct keeper *k, uint64_t now_ms, struct record *next, struct fault *fault)
{
	bool shared = k->store->shared;
	uint64_t machine_id;
	int err, lost;

	lost = audit_record(k, fault);
	if (lost < 0)
		return lost;
	if (lost && claim_allows(k, k->slot.record.machine_id)) {
		*next = k->memory->held;
		return module_confirm(k, fault);
	}

	err = claim_choose(k, now_ms, fault) ?: module_confirm(k, fault);
	if (err)
		return err;
	if (!shared && has_parents_id(k))
		return refuse_clone(k, fault);

	machine_id = shared ? k->slot.record.machine_id : k->first;
	if (claim_is_own(k) && k->slot.record.machine_id == machine_id) {
		*next = k->slot.record;
		return 0;
	}
	*next = taken_over(k, record_for(&k->info, machine_id));
	k->memory->secure_until_ms = 0;
	return 1;
}

/* Stops the module, and brings the mark of @next down to what the module has used. */
static int lower_mark(struct keeper *k, struct record *next, struct fault *fault)
{
	struct record *held = &k->memory->held;
	uint64_t used_ms;
	int err = module_revoke(k, &used_ms, fault);

	if (err)
		return err;
	/* @used_ms can be below the start if this record was never granted. */
	next->mark_ms = most(next->start_ms, least(next->mark_ms, used_ms));
	if (held->machine_id == next->machine_id)
		held->mark_ms = least(held->mark_ms, next->mark_ms);
	k->memory->secure_until_ms = 0;
	return 0;
}

/*
 * Until the first id, the id clock follows the wall clock back. A mark from a time
 * when that was wrong would keep the next holder waiting for years.
 */
static int forget_wrong_time(struct keeper *k, struct record *next, struct fault *fault)
{
	/* Once ids flow, a far mark may only mean that the window was made shorter. */
	uint64_t reach_ms = 2 * (k->info.ids ? WINDOW_MAX_MS : k->window_ms);

	if (next->mark_ms <= window_mark(&k->info, next->start_ms, reach_ms))
		return 0;

	/* A retry after a failed write finds the grant withdrawn already. */
	if (k->info.not_after_ms || !k->failures)
		say("the clock has gone back to %s; taking back the unused mark of %s",
		    time_words(id_clock_ms(&k->info)).text, time_words(next->mark_ms).text);
	return lower_mark(k, next, fault);
}

static int check_time_field(const struct keeper *k, struct fault *fault)
{
	if (k->info.state == SNOWFLAKE_STATE_SPENT)
		return fail(fault, EOVERFLOW, "the layout's time field is spent");
	if (id_clock_ms(&k->info) < k->info.layout.epoch_ms)
		return fail(fault, ERANGE,
			    "the id clock says %s, before the layout's epoch; set the clock",
			    time_words(id_clock_ms(&k->info)).text);
	return 0;
}

/* Puts the mark of @next a window ahead, and returns the time until it is renewed. */
static uint64_t extend(struct keeper *k, struct record *next, bool fresh)
{
	uint64_t safe_ms = audit_safe_start(k, next), length;

	next->start_ms = most(next->start_ms, safe_ms);
	/* A new holder's first window is short, so a host that crashes at once blocks little. */
	length = fresh ? least(WINDOW_FIRST_MS, k->window_ms) :
			 window_length(&k->info, next->start_ms, audit_expected_clock(k),
				       k->window_ms);

	/* The module never shortens a window, so a mark must not fall below it. */
	next->mark_ms = most(next->mark_ms, window_mark(&k->info, next->start_ms, length));
	if (k->info.machine_id == next->machine_id)
		next->mark_ms = most(next->mark_ms, k->info.not_after_ms);
	return fresh ? 0 : window_period(length);
}

/* Another host can notice a rollback up to the moment of our write, so look after it. */
static int check_store(struct keeper *k, struct fault *fault)
{
	struct store *store = k->store;
	uint64_t written_ms = store->clock_ms;
	int err = store_check(store, fault);

	if (err)
		return err;
	if (audit_safe_start(k, &k->slot.record))
		return fail(fault, EAGAIN, "%s has just been found to have gone back", store->name);
	audit_renewed(k, written_ms);
	return 0;
}

static int renew(struct keeper *k, uint64_t now_ms, uint64_t *pause_ms, struct fault *fault)
{
	struct record next = k->slot.record;
	int err, fresh = 0;

	err = module_look(k, fault) ?: check_time_field(k, fault);
	if (err)
		return err;
	if (!k->holding)
		fresh = acquire(k, now_ms, &next, fault);
	if (fresh < 0)
		return fresh;
	/* An older daemon may have written this incarnation's record, or the memory of it. */
	next.count_bits = record_for(&k->info, 0).count_bits;
	err = forget_wrong_time(k, &next, fault);
	if (err)
		return err;

	*pause_ms = extend(k, &next, fresh);
	err = write_record(k, &next, fault) ?: check_store(k, fault);
	return err ?: module_grant(k, fault);
}

/* The pause doubles with each failure, but shrinks again as the grant nears its end. */
static uint64_t back_off(struct keeper *k, int err)
{
	uint64_t clock = id_clock_ms(&k->info), limit = window_period(k->window_ms);
	uint64_t left = most(k->info.not_after_ms, clock) - clock, pause;

	if (err == -EIO || err == -EAGAIN)
		limit = least(limit, most(window_period(left), 1000));
	pause = least(limit, RETRY_FIRST_MS << least(k->failures++, 10));
	return pause - claim_random(k, pause / 2 + 1);
}

/*
 * Forgets the last writes if the host has moved to another store. New addresses mean a
 * move only after --release. Without that they may belong to a restored copy of the same
 * store, which should still have those writes.
 */
static void match_memory(struct keeper *k)
{
	const struct store *store = k->store;
	uint64_t place = store->shared ? store->place + 1ULL : 0;
	struct memory *memory = k->memory;

	if (memory->place != place && (memory->released || !memory->place || !place))
		*memory = (struct memory){ 0 };
	memory->place = place;
}

int keeper_step(struct keeper *k, uint64_t now_ms, uint64_t *pause_ms, struct fault *fault)
{
	int err = -EAGAIN;

	match_memory(k);
	for (int i = 0; i < ATTEMPTS && err == -EAGAIN; i++)
		err = renew(k, now_ms, pause_ms, fault);
	if (err && err != -EIO)
		audit_layout(k);
	store_rest(k->store);

	if (err)
		*pause_ms = back_off(k, err);
	else
		k->failures = 0;
	return err;
}

static int release(struct keeper *k, struct fault *fault)
{
	bool shared = k->store->shared;
	struct record next;
	uint64_t ignored;
	int err, unread = 0;

	err = module_look(k, fault);
	if (err)
		return err;

	/*
	 * Read the record before revoking. If this process is then cloned, and the clone
	 * runs after a new daemon has renewed the record, its swap fails and cannot lower
	 * that daemon's mark. run_lock() keeps out a daemon that runs at the same time.
	 */
	k->slot = (struct slot){ .revision = 0 };
	if (!shared || k->info.machine_id != SNOWFLAKE_NO_MACHINE)
		unread = claim_read(k, k->info.machine_id, fault);

	if (unread || !claim_is_own(k)) {
		err = module_revoke(k, &ignored, fault) ?: unread;
		if (!err && !shared && k->slot.revision && !k->slot.record.cloned &&
		    k->info.state == SNOWFLAKE_STATE_CLONED)
			return record_clone(k, k->slot.record, fault);
		return err;
	}

	next = k->slot.record;
	err = lower_mark(k, &next, fault) ?: write_record(k, &next, fault);
	k->memory->released = !err;
	return err ?: 1;
}

int keeper_release(struct keeper *k, struct fault *fault)
{
	int result = -EAGAIN;

	match_memory(k);
	for (int i = 0; i < ATTEMPTS && result == -EAGAIN; i++)
		result = release(k, fault);
	return result;
}
