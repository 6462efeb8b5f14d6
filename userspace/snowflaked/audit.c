// SPDX-License-Identifier: MIT
/*
 * Two things break the rules in keeper.c from outside.
 *
 * Twins: a machine can be copied without its kernel being told, as when a hibernated
 * disk is resumed twice. Both then have one incarnation and one grant. The first to
 * renew keeps the record. The other finds a write in its own name that it never made,
 * withdraws its grant, and from then on treats the record as another host's.
 *
 * A rollback: the store is restored or emptied, and has forgotten windows that are
 * still in use. Once any host has noticed, every window starts at the "resume time",
 * which is beyond all the marks that can have been lost. The exception is a holder that
 * renewed so recently that no lost write can have taken its id.
 */

#include <errno.h>
#include <inttypes.h>

#include "../util/message.h"
#include "state.h"
#include "window.h"

/* The store's clock is cut to the second, and a reply takes time. */
#define CLOCK_SLACK_MS 1000
#define REPLY_SLACK_MS 4000
/* The store's clock is as old as the last renewal. */
#define STALE_CLOCK_MS (WINDOW_RENEWAL_MAX_MS + 2 * CLOCK_SLACK_MS)
/* Crashes add a few first windows to a mark. */
#define CRASHES_MS (4 * WINDOW_FIRST_MS)

static int withdraw(struct keeper *k, struct fault *fault)
{
	uint64_t ignored;

	k->memory->secure_until_ms = 0;
	if (k->info.machine_id != k->memory->held.machine_id)
		return 0;
	return module_revoke(k, &ignored, fault);
}

static int yield_to_twin(struct keeper *k, struct fault *fault)
{
	const struct record *record = &k->slot.record;
	int err = withdraw(k, fault);

	if (err)
		return err;
	*k->memory = (struct memory){ .place = k->memory->place };
	say("giving up machine id %s: %s has renewed it with this host's incarnation %016" PRIx64
	    ", so one is a copy of the other, and both may have issued the same ids until now",
	    range_words(record).text, record->host, record->holder);
	return 0;
}

static int report_loss(struct keeper *k, struct fault *fault)
{
	const struct record *held = &k->memory->held, *record = &k->slot.record;
	bool taken = k->slot.revision && record->holder != held->holder &&
		     record->mark_ms > held->start_ms;
	struct fault why;
	int err = 0;

	fault_set(&why, "it had this host's mark of %s for machine id %" PRIu64,
		  time_words(held->mark_ms).text, held->machine_id);
	if (taken && k->info.not_after_ms) {
		say("giving up machine id %s: the store shows %s holding it too, and both may have issued the same ids",
		    range_words(record).text, record->host);
		err = withdraw(k, fault);
	}
	if (!err)
		err = store_report_rollback(k->store, k->memory->rollbacks, why.text, fault);
	return err ?: !taken;
}

int audit_record(struct keeper *k, struct fault *fault)
{
	const struct record *held = &k->memory->held, *record = &k->slot.record;
	int err;

	if (!k->store->shared || held->holder != k->info.incarnation)
		return 0;
	err = claim_read(k, held->machine_id, fault);
	/* claim.c decides what to do about a damaged record. */
	if (err)
		return err == -EBADMSG ? 0 : err;

	if (!k->slot.revision || record->mark_ms < held->mark_ms)
		return report_loss(k, fault);
	if (record->holder != held->holder)
		return record->start_ms < held->mark_ms ? report_loss(k, fault) : 0;
	return memory_has(k->memory, record) ? 0 : yield_to_twin(k, fault);
}

/* That takes a rollback or a deleted key. No record then shows who else has our ids. */
void audit_layout(struct keeper *k)
{
	struct record ours = record_for(&k->info, k->info.machine_id);
	struct fault fault;

	if (!k->store->shared || k->info.not_after_ms <= id_clock_ms(&k->info) ||
	    !records_are_foreign(k->store, &ours))
		return;

	say("giving up machine id %s: %s is now for another layout or count",
	    range_words(&ours).text, k->store->name);
	if (withdraw(k, &fault))
		say("%s", fault.text);
}

/*
 * How far ahead of the store's clock a mark can be after @rollbacks. With none, the
 * mark is a window ahead of an id clock, which we assume to be at most a window ahead
 * of the store's. Each rollback moves id clocks up to the bound that held before it,
 * and they get full windows from there, so it raises the bound by a window.
 */
static uint64_t reach_ms(const struct keeper *k, uint64_t rollbacks)
{
	uint64_t window_ms = k->window_ms + 2 * k->info.layout.tick_ms;

	return (rollbacks + 2) * window_ms + rollbacks * (STALE_CLOCK_MS + CRASHES_MS);
}

/* A time beyond every mark that the last rollback can have lost. */
static uint64_t resume_ms(const struct keeper *k)
{
	const struct store *store = k->store;

	return store->rollback_ms + reach_ms(k, store->rollbacks - 1) + CRASHES_MS;
}

uint64_t audit_safe_start(const struct keeper *k, const struct record *record)
{
	const struct snowflake_layout *layout = &k->info.layout;
	const struct store *store = k->store;
	uint64_t safe_ms;

	if (!store->rollbacks ||
	    (store->clock_ms ?: id_clock_ms(&k->info)) < k->memory->secure_until_ms)
		return 0;

	safe_ms = window_round_down(layout, most(resume_ms(k), layout->epoch_ms));
	return record->start_ms < safe_ms ? safe_ms : 0;
}

/* An id clock that leads the wall clock runs an eighth slow. */
uint64_t audit_expected_clock(const struct keeper *k)
{
	const struct store *store = k->store;
	uint64_t since_ms = most(store->clock_ms, store->rollback_ms) - store->rollback_ms;

	return store->rollbacks ? resume_ms(k) + since_ms / 8 * 7 + STALE_CLOCK_MS : 0;
}

/* Another host may take a record once its mark has passed, or its holder has been silent. */
void audit_renewed(struct keeper *k, uint64_t clock_ms)
{
	uint64_t silent_ms =
		(clock_ms ?: id_clock_ms(&k->info)) + CLAIM_SILENCE_MS - REPLY_SLACK_MS;

	k->memory->secure_until_ms = least(silent_ms, k->slot.record.mark_ms) - CLOCK_SLACK_MS;
}
