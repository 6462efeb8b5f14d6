// SPDX-License-Identifier: MIT
/*
 * No choice made here can repeat an id: whoever takes a record starts at its
 * mark. A poor choice costs a living host its machine id, or this host a lead over
 * the wall clock.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "state.h"
#include "window.h"

/* The module's default max_step_s. A greater lead is a wrong date rather than a not_before_ms. */
#define LEAD_MAX_MS (24 * 3600 * 1000ULL)

/* How good a record is to take, worst first. */
enum rank {
	RANK_HELD,
	RANK_JUST_PASSED, /* its holder may only be cut off */
	RANK_LONG_PASSED,
	RANK_UNUSED,
	RANK_SAME_HOST,
	RANK_OWN,
};

/**
 * struct search - of a pool, in constant memory
 * @keeper: whose slot is the best record so far
 * @fault: for a visit that fails
 * @rank: of that record
 * @ties: records seen of that rank
 * @unused: the first range without a record, from a random place and from the start
 * @damaged: records that cannot be used
 */
struct search {
	struct keeper *keeper;
	struct fault *fault;
	enum rank rank;
	uint64_t ties;
	uint64_t unused[2];
	uint64_t damaged;
};

/* The first entry is the confirmed write, and the others form a ring. */
static unsigned int last_entry(const struct memory *m)
{
	return 1 + m->count % (MEMORY_WRITES - 1);
}

static void set_entry(struct memory *m, unsigned int i, const struct record *record)
{
	m->writes[i].machine_id = record->machine_id;
	m->writes[i].mark_ms = record->mark_ms;
}

void memory_add(struct memory *m, const struct record *record)
{
	m->count++;
	set_entry(m, last_entry(m), record);
}

void memory_drop(struct memory *m)
{
	m->writes[last_entry(m)].mark_ms = 0;
	m->count--;
}

void memory_confirm(struct memory *m, const struct record *record, uint64_t rollbacks)
{
	set_entry(m, 0, record);
	m->held = *record;
	m->released = false;
	m->rollbacks = rollbacks;
	memset(&m->writes[1], 0, sizeof(m->writes) - sizeof(*m->writes));
}

bool memory_has(const struct memory *m, const struct record *record)
{
	for (unsigned int i = 0; i < MEMORY_WRITES; i++) {
		if (m->writes[i].machine_id == record->machine_id &&
		    m->writes[i].mark_ms == record->mark_ms)
			return true;
	}
	return false;
}

/* The incarnation is mixed in each time, so that a clone and its parent choose differently. */
uint64_t claim_random(struct keeper *k, uint64_t limit)
{
	k->random =
		(k->random ^ k->random >> 29 ^ k->info.incarnation) * 6364136223846793005ULL + 1;
	return (k->random ^ k->random >> 32) % limit;
}

static int check_layout(const struct keeper *k, const struct record *record, struct fault *fault)
{
	struct record ours = record_for(&k->info, 0);

	return record_check(k->store, record, &ours, fault);
}

static int visit_one(const struct slot *slot, void *context)
{
	struct search *s = context;

	if (slot->damage)
		return fail(s->fault, EBADMSG, "%s", slot->damage);
	s->keeper->slot = *slot;
	return check_layout(s->keeper, &slot->record, s->fault);
}

int claim_read(struct keeper *k, uint64_t machine_id, struct fault *fault)
{
	struct search s = { .keeper = k, .fault = fault };

	k->slot = (struct slot){ .record.machine_id = machine_id };
	return records_scan(k->store, machine_id, machine_id, visit_one, &s, fault);
}

bool claim_allows(const struct keeper *k, uint64_t machine_id)
{
	return machine_id >= k->first && machine_id <= k->last &&
	       !(machine_id % machine_count(&k->info));
}

static bool is_granted(const struct keeper *k, const struct record *record)
{
	return record->machine_id == k->info.machine_id && record->mark_ms == k->info.not_after_ms;
}

/*
 * In a shared store, finding our incarnation in the record is not enough, since a twin
 * (see audit.c) has it too. Nor does a first write count whose reply was lost, since the
 * twin may have made the very same one.
 */
bool claim_is_own(const struct keeper *k)
{
	const struct record *record = &k->slot.record, *held = &k->memory->held;

	if (!k->slot.revision || record->holder != k->info.incarnation || record->cloned)
		return false;
	if (!k->store->shared || is_granted(k, record))
		return true;
	return memory_has(k->memory, record) && record->holder == held->holder &&
	       record->machine_id == held->machine_id && record->start_ms == held->start_ms;
}

/* Did this host write @record, in this incarnation or, before a reload, to release it? */
static bool was_written_here(const struct keeper *k, const struct record *record)
{
	const struct memory *memory = k->memory;

	if (record->holder == k->info.incarnation)
		return is_granted(k, record) || memory_has(memory, record);
	return memory->released && !k->info.clones && record->holder == memory->held.holder &&
	       memory_has(memory, record);
}

/* The earlier of two clocks, so that a host whose clock is fast takes no id that is in use. */
static uint64_t cautious_clock_ms(const struct keeper *k)
{
	uint64_t own = id_clock_ms(&k->info), theirs = k->store->clock_ms;

	return theirs ? least(own, theirs) : own;
}

static enum rank rank_of(const struct keeper *k, const struct record *record)
{
	uint64_t now = cautious_clock_ms(k);

	if (was_written_here(k, record))
		return RANK_OWN;
	if (record->mark_ms > now)
		return RANK_HELD;
	/* The host name proves nothing in a clone or a twin, which shares it with another. */
	if (!k->info.clones && record->holder != k->info.incarnation &&
	    !strcmp(record->host, k->host))
		return RANK_SAME_HOST;
	return now - record->mark_ms > k->window_ms ? RANK_LONG_PASSED : RANK_JUST_PASSED;
}

static int visit_pool(const struct slot *slot, void *context)
{
	struct search *s = context;
	enum rank rank;
	int err;

	for (int i = 0; i < 2; i++) {
		if (s->unused[i] == slot->record.machine_id)
			s->unused[i] += machine_count(&s->keeper->info);
	}

	/* One bad record costs the fleet one range. */
	if (slot->damage) {
		s->damaged++;
		return 0;
	}
	err = check_layout(s->keeper, &slot->record, s->fault);
	if (err)
		return err;

	/* Among equals choose at random, or hosts that start together would all collide. */
	rank = rank_of(s->keeper, &slot->record);
	if (rank > s->rank) {
		s->rank = rank;
		s->ties = 0;
	}
	if (rank == s->rank && !claim_random(s->keeper, ++s->ties))
		s->keeper->slot = *slot;
	return 0;
}

static int search_pool(struct keeper *k, struct fault *fault)
{
	uint64_t count = machine_count(&k->info), ranges = (k->last - k->first) / count + 1, unused;
	struct search s = {
		.keeper = k,
		.fault = fault,
		.unused = { k->first + claim_random(k, ranges) * count, k->first },
	};
	int err;

	err = records_scan(k->store, k->first, k->last, visit_pool, &s, fault);
	if (err)
		return err;

	unused = s.unused[s.unused[0] > k->last];
	if (s.rank < RANK_UNUSED && unused <= k->last) {
		k->slot = (struct slot){ .record.machine_id = unused };
		return 0;
	}
	if (s.rank > RANK_HELD)
		return 0;
	return fail(fault, EBUSY,
		    "no machine id is free in the pool %" PRIu64 "-%" PRIu64 ": %" PRIu64
		    " held, %" PRIu64 " unreadable; see 'snowflaked --list'",
		    k->first, k->last + count - 1, s.ties, s.damaged);
}

static int choose_from_pool(struct keeper *k, struct fault *fault)
{
	bool released = k->memory->released;
	uint64_t present = released ? k->memory->held.machine_id : k->info.machine_id;

	/*
	 * Most often the keeper has only restarted or lost a reply, or the module was
	 * reloaded, so try the present id before reading the whole pool. Keep it even if
	 * its record is missing, since other missing records may be those of living hosts.
	 */
	if ((released || k->info.not_after_ms) && claim_allows(k, present)) {
		int err = claim_read(k, present, fault);

		if (!err && (!k->slot.revision || was_written_here(k, &k->slot.record)))
			return 0;
		if (err && err != -EBADMSG)
			return err;
	}
	return search_pool(k, fault);
}

/* A pinned id is taken from another holder once that has stopped renewing it. */
static int choose_pinned(struct keeper *k, uint64_t now_ms, struct fault *fault)
{
	const struct record *record = &k->slot.record;
	uint64_t watched = k->watched_revision;
	int err;

	/* A failed read restarts the wait, since the holder may not reach the store either. */
	k->watched_revision = 0;
	err = claim_read(k, k->first, fault);
	if (err || !k->slot.revision || rank_of(k, record) != RANK_HELD)
		return err;

	k->watched_revision = k->slot.revision;
	/* @now_ms is from before the read, which may be slow, so count from the next step. */
	k->watched_since_ms =
		watched == k->slot.revision ? least(k->watched_since_ms, now_ms) : UINT64_MAX;
	if (now_ms - least(k->watched_since_ms, now_ms) >= CLAIM_SILENCE_MS)
		return 0;
	return fail(fault, EBUSY,
		    "machine id %s is held by %s (holder %016" PRIx64
		    "); waiting until that stops renewing it",
		    range_words(record).text, record->host, record->holder);
}

/*
 * A host whose clock is wrong would write marks that block an id for long, or that have
 * passed already. An id clock that leads a correct wall clock by up to a day is allowed,
 * since a load with not_before_ms gives one.
 */
static int check_clock(const struct keeper *k, struct fault *fault)
{
	const struct store *store = k->store;
	uint64_t own = id_clock_ms(&k->info), theirs = store->clock_ms;
	uint64_t wall = own - least(own, least(lead_ms(&k->info), LEAD_MAX_MS));

	/* The store's clock is cut to the second. */
	if (!theirs || (own + k->window_ms >= theirs && wall <= theirs + 1000 + k->window_ms))
		return 0;
	return fail(
		fault, ETIME,
		"taking no machine id: the id clock says %s and the clock of %s %s, more than a window apart",
		time_words(own).text, store->noun, time_words(theirs).text);
}

int claim_choose(struct keeper *k, uint64_t now_ms, struct fault *fault)
{
	int err;

	if (!k->store->shared)
		return claim_read(k, k->first, fault);

	err = k->first == k->last ? choose_pinned(k, now_ms, fault) : choose_from_pool(k, fault);
	if (err ? err != -EBUSY : claim_is_own(k))
		return err;
	/* To a wrong clock every id can look held, so that is the cause to name. */
	return check_clock(k, fault) ?: err;
}
