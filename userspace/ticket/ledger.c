// SPDX-License-Identifier: MIT
/*
 * Numbers are ours only if the store says that our compare-and-swap moved the
 * counter past them. A swap that failed may have moved it all the same, as when a
 * reply is lost. Its numbers are dropped even if the value then looks like ours,
 * since a rival may have written the very same.
 *
 * A counter falls only when numbers are given back, and then not below anyone else's
 * reservation. So one that is below our own latest reservation has gone back.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../snowflaked/settings.h"
#include "../util/file.h"
#include "../util/message.h"
#include "ledger.h"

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

/*
 * A counter that is looked for in the wrong place starts again, and repeats every number.
 * So the place is never guessed, and never follows snowflaked's settings, which may change
 * for reasons of its own. A host of a fleet has no default, since its user may believe that
 * the default is the shared store.
 */
static const char *default_directory(void)
{
	struct config daemon = { .settings = daemon_settings };
	struct fault fault;
	int err = config_read(&daemon, CONFIG_PATH, &fault);
	const char *backend = daemon_settings[store_setting(&daemon)].name;

	if (err && err != -ENOENT)
		die(EXIT_USAGE, "give --state or a shared store, or mend this: %s", fault.text);
	if (store_setting(&daemon) != SET_STATE)
		die(EXIT_USAGE,
		    CONFIG_PATH
		    " names %s; give --%s for a counter of the fleet, or --state " STATE_DIRECTORY
		    " for one of this host",
		    backend, backend);

	if (file_make_directory(STATE_DIRECTORY, &fault))
		die(EXIT_FAILURE, "%s; use sudo, or give --state", fault.text);
	return STATE_DIRECTORY;
}

static void name_file(struct ledger *ledger, const char *directory)
{
	if ((size_t)snprintf(ledger->name, sizeof(ledger->name), "%s/%s.ticket", directory,
			     ledger->counter.name) >= sizeof(ledger->name))
		die(EXIT_USAGE, "--state " QUOTED " is too long", directory);

	/* A missing directory may be a typing error, or a disk that is not mounted. */
	if (access(directory, W_OK))
		die(EXIT_FAILURE, "cannot keep a counter in %s: %m; %s", directory,
		    errno == ENOENT ? "create the directory if it is meant" :
				      "give --state a directory that you can write");
	if (file_is_in_memory(directory))
		say("%s is kept in memory, so its counters start again after a reboot", directory);
}

/* Creates this user's directory for notes. Returns NULL if there is no home for it. */
static const char *notes_directory(void)
{
	const char *state = getenv("XDG_STATE_HOME") ?: "", *home = getenv("HOME") ?: "";
	static char path[PATH_MAX];

	if (*state == '/')
		snprintf(path, sizeof(path), "%s/snowflake", state);
	else if (*home == '/' && !access(home, W_OK))
		snprintf(path, sizeof(path), "%s/.local/state/snowflake", home);
	else
		return NULL;

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	mkdir(path, 0700);
	return path;
}

/*
 * The store's witness compares only revisions, so it misses a counter that went back and
 * has since had many small reservations. The floor that an earlier run left shows that.
 */
static void load_floor(struct ledger *ledger, const char *notes)
{
	char body[VALUE_MAX], *at = body;

	note_open(&ledger->note, notes, "floor", ledger->store->place, ledger->counter.name, body);
	ledger->floor = value_field(&at, "", 10);
	ledger->rollbacks = value_field(&at, "", 10);
}

void ledger_open(struct ledger *ledger, const struct config *config, const struct counter *counter)
{
	bool shared = store_setting(config) != SET_STATE;
	const char *notes = shared ? notes_directory() : NULL;
	struct fault fault;

	*ledger = (struct ledger){
		.store = store_open(config, PREFIX_FOLDERS, notes, false, &fault),
		.counter = *counter,
	};
	if (!ledger->store)
		die(EXIT_USAGE, "%s", fault.text);

	if (shared)
		snprintf(ledger->name, sizeof(ledger->name), "%s/" COUNTERS_FOLDER "/%s",
			 ledger->store->prefix, counter->name);
	else
		name_file(ledger, config->values[SET_STATE] ?: default_directory());
	load_floor(ledger, notes);
}

void ledger_save_floor(const struct ledger *ledger, uint64_t floor)
{
	char body[VALUE_MAX];

	snprintf(body, sizeof(body), "%020" PRIu64 " %020" PRIu64 "\n", floor, ledger->rollbacks);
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
	struct value value;

	counter_format(&change->counter, &value);
	return store_swap(ledger->store, &change->entry, &value, fault);
}

/*
 * After a restore, any counter in the store may have lost reservations, and one that
 * is missing may have been lost whole. Nothing in the store says how many, so each
 * is out of use until a person has moved it on. The key PREFIX/repaired/NAME says
 * after which rollback that was last done. It is a separate key, so that a reservation by
 * a client that has not heard of the restore does not look like a repair.
 */
static int read_repair(struct store *store, const char *counter, struct store_entry *entry,
		       struct fault *fault)
{
	store_key(store, entry, "repaired/%s", counter);
	return store_read(store, entry, fault);
}

static int repair_is_done(struct store *store, const char *counter, bool *done, struct fault *fault)
{
	char body[VALUE_MAX], *at = body;
	struct store_entry entry;
	uint64_t repaired_at = 0;

	if (store->last_restore) {
		int err = read_repair(store, counter, &entry, fault);

		if (err)
			return err;
		if (!value_body(&entry.value, "repair", body, fault))
			repaired_at = value_field(&at, "setbacks ", 10);
	}
	*done = store->last_restore <= repaired_at && repaired_at <= store->rollbacks;
	return 0;
}

static int repair_save(struct store *store, const char *counter, uint64_t rollbacks,
		       struct fault *fault)
{
	struct store_entry entry;
	struct value value;
	int err;

	if (!rollbacks)
		return 0;
	value_format(&value, "repair", "setbacks %" PRIu64 "\n", rollbacks);
	err = read_repair(store, counter, &entry, fault);
	return err ?: store_swap(store, &entry, &value, fault);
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
	restored = store->last_restore > ledger->rollbacks;
	if (restored && ledger->holding)
		return went_back(ledger, fault);

	if (change->counter.next < ledger->floor && !restored) {
		struct fault why;

		fault_set(&why, "%s is below what this host has reserved", ledger->name);
		/* If this fails, the next attempt comes here again. */
		store_report_rollback(store, ledger->rollbacks, why.text, fault);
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
	uint64_t rollbacks;
	bool is_new;
	int err;

	err = load_trusted(ledger, &change, fault);
	if (err)
		return err;
	rollbacks = ledger->store->rollbacks;
	is_new = !change.entry.revision;

	range->first = change.counter.next;
	range->count = MAX(least, MIN(most, counter_left(&change.counter)));
	err = counter_advance(&change.counter, range->count, fault) ?: save(ledger, &change, fault);
	if (err)
		return err;

	ledger->floor = change.counter.next - change.counter.step + 1;
	ledger->written = change.entry;
	ledger->rollbacks = rollbacks;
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
	uint64_t rollbacks;
	int err;

	err = load(ledger, &change, fault);
	if (err)
		return err;
	rollbacks = ledger->store->rollbacks;

	/* Write the counter first, so that a client that read it before the repair loses its swap. */
	counter_skip(&change.counter, MAX(highest + 1, ledger->floor));
	err = save(ledger, &change, fault) ?:
		      repair_save(ledger->store, ledger->counter.name, rollbacks, fault);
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
