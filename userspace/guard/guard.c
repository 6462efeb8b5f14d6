// SPDX-License-Identifier: MIT
/*
 * The guard keeps the daemon's state file, by the three rules at the top of keeper.c: a new
 * load starts at the stored mark, a mark is durable before the module hears of it, and it
 * is lowered only after the module has stopped below it. It differs from the daemon in one
 * thing: when it cannot save a mark, it lets ids flow without one.
 *
 * Each call begins by reading the record, and the guard keeps nothing in memory. So it can
 * be killed at any point, and can find that /var has been mounted since the last call.
 */

#include <errno.h>
#include <sys/utsname.h>

#include "../snowflaked/window.h"
#include "../util/file.h"
#include "firmware.h"
#include "guard.h"

#define GUARD_WINDOW_MS 30000
/* How many lost races in a row make a call fail. */
#define ATTEMPTS 4

static int keep_slot(const struct slot *slot, void *context)
{
	*(struct slot *)context = *slot;
	return 0;
}

/* Without a record, the revision and the mark in @slot are 0. */
static int read_record(struct store *files, struct slot *slot, struct fault *fault)
{
	int err;

	*slot = (struct slot){ .revision = 0 };
	err = records_scan(files, 0, 0, keep_slot, slot, fault);
	if (err == -EBADMSG)
		fault_set(fault, "%s; see --forget in snowflake-guard(8)", fault->text);
	return err;
}

/* The module's last word is exact, where the stored mark is up to a window too late. */
static uint64_t final_mark(const struct record *record, struct endings endings)
{
	return endings.of_one_ms ? most(record->start_ms, endings.of_one_ms) : record->mark_ms;
}

/* Above the record's holder, and above any later load of this boot that could save no mark. */
static uint64_t first_start(const struct record *record, const struct snowflake_layout *layout)
{
	struct endings endings = load_endings(record->holder);
	uint64_t ms = most(final_mark(record, endings), endings.of_all_ms);

	return window_round_up(layout, most(ms, layout->epoch_ms));
}

int guard_settle(struct store *files, struct fault *fault)
{
	struct record next;
	struct slot slot;
	int err = read_record(files, &slot, fault);

	if (err)
		return err;
	next = slot.record;
	next.mark_ms = final_mark(&next, load_endings(next.holder));
	return next.mark_ms == slot.record.mark_ms ? 0 : records_swap(files, &slot, &next, fault);
}

/* The record for @load. A mark is a Unix time, so it carries over to any layout or ids. */
static struct record next_record(const struct record *old, const struct load *load)
{
	struct record next = record_for(&load->info, load->info.machine_id);
	struct utsname names = { 0 };

	next.holder = load->id;
	next.start_ms = old->holder == load->id ? old->start_ms : first_start(old, &next.layout);
	next.mark_ms = window_mark(&load->info, next.start_ms, GUARD_WINDOW_MS);
	uname(&names);
	record_escape_host(next.host, names.nodename);
	return next;
}

static int check_not_copied(struct store *files, const struct record *old,
			    const struct snowflake_info *info, struct fault *fault)
{
	struct record ours = record_for(info, info->machine_id);

	if (firmware_has_changed(files, &ours))
		return fail(
			fault, EBUSY,
			"this disk has used machine id %s%s on a machine with another firmware UUID. If it is a copy, give this host another machine_id in /etc/modprobe.d. If it has only moved, run 'sudo snowflake-guard --accept'",
			range_words(&ours).text, ours.count_bits ? ", or some of them," : "");
	if (old->cloned &&
	    record_overlaps(old, info->machine_id, info->machine_id + machine_count(info) - 1))
		return fail(
			fault, EBUSY,
			"snowflaked found this machine to be a clone, and machine id %s is its parent's; give it another machine_id in /etc/modprobe.d",
			range_words(old).text);
	return 0;
}

/* Succeeds only if no id has reached @mark_ms, which is then true for good. */
static int set_mark(struct load *load, uint64_t mark_ms, struct fault *fault)
{
	int err = load_order(load, "mark_ms", mark_ms, fault);

	if (!err && load->fresh_ms > mark_ms)
		return fail(fault, EAGAIN, "ids keep passing the mark before it is stored");
	return err;
}

static bool is_due(const struct record *record, const struct load *load)
{
	int64_t full_ms = window_mark(&load->info, record->start_ms, GUARD_WINDOW_MS);

	return record->holder != load->id || record->machine_id != load->info.machine_id ||
	       load->mark_ms > full_ms ||
	       load->mark_ms + (int64_t)window_period(GUARD_WINDOW_MS) <= full_ms;
}

static int renew(struct store *files, struct load *load, struct fault *fault)
{
	struct record next;
	struct slot slot;
	int err;

	err = read_record(files, &slot, fault);
	err = check_not_copied(files, &slot.record, &load->info, fault) ?: err;
	if (err || !is_due(&slot.record, load))
		return err;

	next = next_record(&slot.record, load);
	if (slot.record.holder != load->id)
		err = load_order(load, "fresh_ms", next.start_ms, fault) ?:
			      file_make_directory(STATE_DIRECTORY, fault);
	/* Until the first id, the id clock follows a wall clock that was wrong back to the present. */
	else if (next.mark_ms < slot.record.mark_ms)
		err = set_mark(load, next.mark_ms, fault);

	/* A clone of a running machine shows its parent's UUID until it reboots. */
	if (!err && !load->info.clones)
		err = firmware_remember(files, &next, fault);
	err = err ?: records_swap(files, &slot, &next, fault);
	return err ?: set_mark(load, next.mark_ms, fault);
}

int guard_renew(struct store *files, struct load *load, struct fault *fault)
{
	struct fault ignored;
	int err = -EAGAIN;

	for (int i = 0; i < ATTEMPTS && err == -EAGAIN; i++)
		err = renew(files, load, fault);
	if (err)
		load_order(load, "mark_ms", err == -EBUSY ? MARK_CLOSED : MARK_NONE, &ignored);
	return err;
}

int guard_release(struct store *files, struct load *load, struct fault *fault)
{
	struct record next;
	struct slot slot;
	int err;

	err = load_order(load, "mark_ms", MARK_CLOSED, fault) ?: read_record(files, &slot, fault);
	if (err || slot.record.holder != load->id)
		return err;
	next = slot.record;
	next.mark_ms = most(next.start_ms, load->fresh_ms);
	return records_swap(files, &slot, &next, fault);
}
