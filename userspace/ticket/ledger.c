// SPDX-License-Identifier: MIT
/*
 * Numbers are ours only if the store says that our compare-and-swap moved the
 * counter past them. A swap that failed may have moved it all the same, as when a
 * reply is lost. Its numbers are dropped even if the record then looks like ours,
 * since a rival may have written the very same.
 *
 * A counter falls only when numbers are given back, and then not below anyone else's
 * reservation. So one that is below our own latest reservation has gone back.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../util/message.h"
#include "ledger.h"
#include "repair.h"

/* After each lost race the longest pause doubles, up to a limit. */
#define PAUSE_FIRST_US 1000
#define PAUSE_DOUBLINGS 7
#define RACES_MAX 2000

#define RANGE "%" PRIu64 " to %" PRIu64 " (count %" PRIu64 ", step %" PRIu64 ")"
#define RANGE_ARGS(range, step) (range).first, range_next(range, step) - (step), (range).count, step

/* The counter as it was read, and is to be written. */
struct change {
	struct store_entry entry;
	struct counter counter;
};

void ledger_load_floor(struct ledger *ledger, const char *notes)
{
	char body[SEALED_MAX], *at = body;

	note_open(&ledger->note, notes, "floor", ledger->store->place, ledger->counter.name, body);
	ledger->floor = seal_field(&at, "", 10);
	ledger->setbacks = seal_field(&at, "", 10);
}

void ledger_save_floor(const struct ledger *ledger, uint64_t floor)
{
	char body[SEALED_MAX];

	snprintf(body, sizeof(body), "%020" PRIu64 " %020" PRIu64 "\n", floor, ledger->setbacks);
	if (floor)
		note_save(&ledger->note, body);
}

static int load(struct ledger *ledger, struct change *change, struct fault *fault)
{
	int err;

	change->entry = (struct store_entry){ 0 };
	snprintf(change->entry.key, sizeof(change->entry.key), "%s", ledger->name);
	change->counter = ledger->counter;
	change->counter.next = change->counter.offset;

	err = store_read(ledger->store, &change->entry, fault);
	if (err || !change->entry.revision)
		return err;
	return counter_resume(&change->counter, &change->entry.value, fault);
}

static int save(struct ledger *ledger, struct change *change, struct fault *fault)
{
	struct sealed record;

	counter_format(&change->counter, &record);
	return store_swap(ledger->store, &change->entry, &record, fault);
}

static int went_back(struct ledger *ledger, struct fault *fault)
{
	char ours[64] = "";

	if (ledger->floor)
		snprintf(ours, sizeof(ours), "; this host's was %" PRIu64, ledger->floor - 1);
	ledger->holding = false;
	return fail(
		fault, ESTALE,
		"the store went back, and may have lost reservations; run --repair with the highest number ever reserved, or 0 for a new counter%s",
		ours);
}

/* As load(), but fails with -ESTALE if the counter may have gone back. */
static int load_trusted(struct ledger *ledger, struct change *change, struct fault *fault)
{
	struct store *store = ledger->store;
	bool repaired, restored;
	int err;

	err = load(ledger, change, fault);
	if (err)
		return err;

	/* Even if it has been repaired meanwhile, the caller must drop the numbers that it holds. */
	restored = store->last_restore > ledger->setbacks;
	if (restored && ledger->holding)
		return went_back(ledger, fault);

	if (change->counter.next < ledger->floor && !restored) {
		struct fault why;

		fault_set(&why, "%s is below what this host has reserved", ledger->name);
		/* If this fails, the next attempt comes here again. */
		store_report_setback(store, ledger->setbacks, NULL, why.text, fault);
		return went_back(ledger, fault);
	}

	err = repair_is_done(store, ledger->counter.name, &repaired, fault);
	if (err)
		return err;
	if (!repaired)
		return went_back(ledger, fault);

	/* Whoever repaired it may not have known of our numbers. */
	counter_skip(&change->counter, ledger->floor);
	return 0;
}

int ledger_check(struct ledger *ledger, struct fault *fault)
{
	struct change change;

	return load_trusted(ledger, &change, fault);
}

/* Pauses and returns true if *@err is a lost race, and fewer than RACES_MAX were @lost. */
static bool race_again(unsigned int *lost, int *err, struct fault *fault)
{
	unsigned int seed = getpid() * RACES_MAX + *lost;

	if (*err != -EAGAIN)
		return false;
	if (++*lost == RACES_MAX) {
		*err = fail(fault, EAGAIN, "others were first %d times; reserve more at once",
			    RACES_MAX);
		return false;
	}
	usleep(rand_r(&seed) % (PAUSE_FIRST_US << MIN(*lost - 1, PAUSE_DOUBLINGS)));
	return true;
}

static int try_reserve(struct ledger *ledger, uint64_t least, uint64_t most, struct range *range,
		       struct fault *fault)
{
	struct change change;
	uint64_t setbacks;
	bool is_new;
	int err;

	err = load_trusted(ledger, &change, fault);
	if (err)
		return err;
	setbacks = ledger->store->setbacks;
	is_new = !change.entry.revision;

	range->first = change.counter.next;
	range->count = MAX(least, MIN(most, counter_left(&change.counter)));
	err = counter_advance(&change.counter, range->count, fault) ?: save(ledger, &change, fault);
	if (err)
		return err;

	ledger->floor = change.counter.next - change.counter.step + 1;
	ledger->written = change.entry;
	ledger->setbacks = setbacks;
	ledger->holding = true;
	say("reserved " RANGE " in %s%s", RANGE_ARGS(*range, ledger->counter.step), ledger->name,
	    is_new ? ", a new counter" : "");
	return 0;
}

int ledger_reserve(struct ledger *ledger, uint64_t least, uint64_t most, struct range *range,
		   struct fault *fault)
{
	unsigned int lost = 0;
	int err;

	do {
		err = try_reserve(ledger, least, most, range, fault);
	} while (race_again(&lost, &err, fault));
	return err;
}

void ledger_return(struct ledger *ledger, struct range unused)
{
	struct change change = { ledger->written, ledger->counter };
	uint64_t step = ledger->counter.step;
	struct fault fault;
	int err;

	ledger->floor = unused.first < step ? 0 : unused.first - step + 1;
	change.counter.next = unused.first;
	err = save(ledger, &change, &fault);
	if (!err)
		say("returned " RANGE " to %s", RANGE_ARGS(unused, step), ledger->name);
	else if (ledger->store->unsure)
		say("may have returned " RANGE " to %s: %s", RANGE_ARGS(unused, step), ledger->name,
		    fault.text);
	else
		say("left " RANGE " as a gap in %s: %s", RANGE_ARGS(unused, step), ledger->name,
		    err == -EAGAIN ? "the counter has moved since" : fault.text);
}

static int try_repair(struct ledger *ledger, uint64_t highest, struct fault *fault)
{
	struct change change;
	uint64_t setbacks;
	int err;

	err = load(ledger, &change, fault);
	if (err)
		return err;
	setbacks = ledger->store->setbacks;

	/* Write the counter first, so that a client that read it before the repair loses its swap. */
	counter_skip(&change.counter, MAX(highest + 1, ledger->floor));
	err = save(ledger, &change, fault) ?:
		      repair_record(ledger->store, ledger->counter.name, setbacks, fault);
	if (!err)
		say("repaired %s: its next number is %" PRIu64, ledger->name, change.counter.next);
	return err;
}

int ledger_repair(struct ledger *ledger, uint64_t highest, struct fault *fault)
{
	unsigned int lost = 0;
	int err;

	do {
		err = try_repair(ledger, highest, fault);
	} while (race_again(&lost, &err, fault));
	return err;
}
