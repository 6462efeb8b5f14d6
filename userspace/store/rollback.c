// SPDX-License-Identifier: MIT
/*
 * Is this the store that answered before, and has it kept what it acknowledged?
 *
 * Servers that were never joined can be listed as endpoints of one store, and each would
 * hand out what the other has. So the first client writes a random number to the key
 * PREFIX/identity, and the store is started only once every endpoint shows it. An
 * endpoint that shows anything else is never used. A store that has data but no identity
 * is given one without waiting for endpoints that are unreachable.
 *
 * A write can go missing through a restore, or because its key was deleted. Either is a
 * "rollback". A client notices one when the store lacks what its witness saw, and counts it
 * in PREFIX/identity, so that all hosts learn of it. Each user of the store decides what
 * to do about the numbers that the lost writes had handed out.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

#include "../util/message.h"
#include "../util/text.h"
#include "rollback.h"

/* A swap is lost only when another client has made the same change, so few tries suffice. */
#define RACES_MAX 8

/**
 * struct identity - as one endpoint shows it
 * @entry: the key
 * @id: random; 0 if the key is missing
 * @started: every endpoint has shown @id, or there was data before there was an @id
 * @rollbacks: how many have been noticed
 * @rollback_ms: when the last one was
 */
struct identity {
	struct store_entry entry;
	uint64_t id;
	bool started;
	uint64_t rollbacks;
	uint64_t rollback_ms;
};

static int keep_entry(const struct store_entry *listed, void *context)
{
	struct store_entry *entry = context;

	entry->value = listed->value;
	entry->revision = listed->revision;
	return 0;
}

static int read_at(const struct store *s, struct endpoint *endpoint, struct store_entry *entry,
		   struct fault *fault)
{
	if (s->backend->read)
		return s->backend->read(endpoint, entry, fault);
	entry->value = (struct value){ 0 };
	entry->revision = 0;
	return s->backend->list(endpoint, entry->key, entry->key, keep_entry, entry, fault);
}

static void identity_format(const struct identity *i, struct value *out)
{
	value_format(out, "identity",
		     "id %016" PRIx64 "\nstarted %d\nsetbacks %" PRIu64 "\nsetback_ms %" PRIu64
		     "\n",
		     i->id, i->started, i->rollbacks, i->rollback_ms);
}

static int identity_parse(struct identity *i, struct fault *fault)
{
	char body[VALUE_MAX], *at = body;
	struct value again;

	if (value_body(&i->entry.value, "identity", body, fault))
		return -EBADMSG;
	i->id = value_field(&at, " ", 16);
	i->started = value_field(&at, " ", 10);
	i->rollbacks = value_field(&at, " ", 10);
	i->rollback_ms = value_field(&at, " ", 10);

	identity_format(i, &again);
	if (!value_equal(&again, &i->entry.value) || !i->id || i->rollbacks > INT32_MAX ||
	    i->rollback_ms > INT64_MAX)
		return fail(fault, EBADMSG, "it is damaged: a field is malformed or out of range");
	return 0;
}

static int identity_read(struct store *s, unsigned int endpoint, struct identity *i,
			 struct fault *fault)
{
	int err;

	*i = (struct identity){ .id = 0 };
	store_key(s, &i->entry, "identity");
	err = read_at(s, s->endpoints[endpoint], &i->entry, fault);
	if (!err && i->entry.revision && identity_parse(i, fault))
		return fail(fault, EBADMSG, "cannot use %s in %s: %s", i->entry.key, s->noun,
			    fault->text);
	return err;
}

static int identity_write(struct store *s, struct identity *i, struct fault *fault)
{
	struct value value;
	int err;

	identity_format(i, &value);
	err = s->backend->swap(store_endpoint(s), &i->entry, &value, fault);
	if (!err)
		i->entry.value = value;
	return err;
}

static int found(const struct store_entry *entry, void *context)
{
	(void)entry;
	(void)context;
	return 1;
}

/* Returns 1 if @endpoint has a key in any of the users' folders, and 0 if it has none. */
static int has_data(struct store *s, unsigned int endpoint, struct fault *fault)
{
	struct store_entry first, last;
	int size, result = 0;

	for (const char *at = s->folders; !result && *at; at += size + (at[size] == ' ')) {
		size = strcspn(at, " ");
		store_key(s, &first, "%.*s/0", size, at);
		store_key(s, &last, "%.*s/~", size, at);
		result = s->backend->list(s->endpoints[endpoint], first.key, last.key, found, NULL,
					  fault);
	}
	return result;
}

/*
 * Fails if @endpoint belongs to another store. Unless it is @required to show @id, it may
 * also be unreachable, or be empty, in which case it will never be used. A standby is not asked
 * until it has been promoted.
 */
static int ask_endpoint(struct store *s, unsigned int endpoint, uint64_t id, bool required,
			struct fault *fault)
{
	const char *address = s->addresses[endpoint];
	struct identity theirs;
	int result;

	result = identity_read(s, endpoint, &theirs, fault);
	if (result ? s->endpoints[endpoint]->standby : theirs.id == id)
		return 0;
	if (!result)
		result = required || theirs.started ? 1 : has_data(s, endpoint, fault);

	if (result > 0)
		return fail(fault, EIO, "it and %s are not members of one cluster", address);
	if (result && required)
		return fail(fault, EIO,
			    "an empty or new store needs every endpoint, and %s failed: %s",
			    address, fault->text);
	if (!result)
		say("%s is not a member of the cluster of %s, and will not be used", address,
		    s->addresses[s->current]);
	return 0;
}

/*
 * For a store that this host has not met, or whose @identity has changed: creates that if
 * it is missing, and asks the other endpoints. -EIO if the current one must not be used.
 */
static int identity_meet(struct store *s, struct identity *i, struct fault *fault)
{
	int err, in_use = i->started ? 1 : has_data(s, s->current, fault);

	if (in_use < 0)
		return in_use;
	if (!i->id) {
		if (getrandom(&i->id, sizeof(i->id), 0) < 0)
			return fail(fault, EIO, "cannot get random bytes: %s", strerror(errno));
		i->id |= 1;
		err = identity_write(s, i, fault);
		if (err)
			return err;
	}

	for (unsigned int endpoint = 0; endpoint < s->count; endpoint++) {
		if (endpoint != s->current &&
		    ask_endpoint(s, endpoint, i->id, !in_use || s->witness.identity, fault)) {
			if (s->witness.identity)
				fault_set(
					fault,
					"it belongs to another cluster than the one that answered before, or was emptied: %s",
					fault->text);
			return -EIO;
		}
	}

	if (i->started)
		return 0;
	i->started = true;
	return identity_write(s, i, fault);
}

void rollback_load_witness(struct store *s, const char *directory)
{
	struct witness *w = &s->witness;
	char body[VALUE_MAX], *at = body;

	note_open(&w->note, directory, "witness", s->place, "", body);
	w->identity = value_field(&at, "", 16);
	w->rollbacks = value_field(&at, "", 16);
	w->revision = value_field(&at, "", 16);
	memccpy(w->name, text_trim(at), '\0', WITNESS_NAME_MAX);
}

static void witness_save(const struct witness *w)
{
	char body[VALUE_MAX];

	snprintf(body, sizeof(body), "%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %-*s\n",
		 w->identity, w->rollbacks, w->revision, WITNESS_NAME_MAX, w->name);
	note_save(&w->note, body);
}

/*
 * Release 0.3 counted a deleted record as a rollback, but left ticket counters in use. Its
 * key PREFIX/deletions, which is now only read, says that the rollbacks above "after" and up
 * to "through" were such. The last of them is one only if the identity has the same time.
 */
struct deletions {
	uint64_t through;
	uint64_t last_restore;
};

static int read_deletions(struct store *s, const struct identity *i, struct deletions *d,
			  struct fault *fault)
{
	char body[VALUE_MAX], *at = body;
	struct store_entry entry;
	uint64_t after;
	int err;

	*d = (struct deletions){ .last_restore = i->rollbacks };
	store_key(s, &entry, "deletions");
	err = read_at(s, store_endpoint(s), &entry, fault);
	if (err || value_body(&entry.value, "deletions", body, fault) ||
	    value_field(&at, " ", 16) != i->id)
		return err;

	after = value_field(&at, " ", 10);
	d->through = value_field(&at, " ", 10);
	if (i->rollbacks < d->through ||
	    (i->rollbacks == d->through && i->rollback_ms == value_field(&at, " ", 10)))
		d->last_restore = MIN(i->rollbacks, after);
	return 0;
}

/* Takes the store's fields about rollbacks from @i. */
static int adopt(struct store *s, const struct identity *i, struct fault *fault)
{
	if (i->id != s->witness.identity || i->rollbacks != s->rollbacks ||
	    i->rollback_ms != s->rollback_ms) {
		struct deletions d = { .last_restore = 0 };
		int err = i->rollbacks ? read_deletions(s, i, &d, fault) : 0;

		if (err)
			return err;
		s->last_restore = d.last_restore;
	}
	s->witness.identity = i->id;
	s->rollbacks = i->rollbacks;
	s->rollback_ms = i->rollback_ms;
	return 0;
}

/* Logs a rollback, and counts it unless another host has counted one since there were @known. */
static int count(struct store *s, struct identity *i, uint64_t known, const char *why,
		 struct fault *fault)
{
	uint64_t now_ms = store_endpoint(s)->clock_ms ?: time(NULL) * 1000ULL;
	struct witness *w = &s->witness;
	bool is_new = w->revision || w->identity != i->id;
	struct deletions d;
	int err = read_deletions(s, i, &d, fault);

	if (!err && d.last_restore <= known) {
		i->rollbacks = MAX(known, d.through) + 1;
		i->rollback_ms = MAX(i->rollback_ms + 1, now_ms);
		/* An odd time could match one in "deletions", and so pass for a deletion. */
		i->rollback_ms += i->rollback_ms % 2;
		err = identity_write(s, i, fault);
	}
	err = err ?: adopt(s, i, fault);
	if (err)
		return err;

	/* A user and the witness may both notice one rollback. */
	if (is_new || w->rollbacks != i->rollbacks)
		say("%s has gone back, as after a restore: %s", s->name, why);
	w->rollbacks = i->rollbacks;
	w->revision = 0;
	witness_save(w);
	return 0;
}

bool rollback_is_witnessed(const struct store *s, const struct store_entry *entry)
{
	return !strcmp(entry->key + strlen(s->prefix), s->witness.name);
}

/* Reads @entry. Returns 1, with the reason in @why, if it lacks this host's last write. */
static int read_key(struct store *s, struct store_entry *entry, struct fault *why,
		    struct fault *fault)
{
	int err = read_at(s, store_endpoint(s), entry, fault);
	uint64_t written = s->witness.revision;

	if (err || !written || entry->revision == written || !rollback_is_witnessed(s, entry))
		return err;
	fault_set(why, "this host wrote %s at revision %" PRIu64 ", and %s is missing", entry->key,
		  written, entry->revision ? "that write" : "it");
	if (entry->revision < written)
		return 1;
	return s->backend->lacks ?
		       s->backend->lacks(store_endpoint(s), entry->key, written, fault) :
		       0;
}

static int check(struct store *s, struct fault *fault)
{
	const struct witness *w = &s->witness;
	struct store_entry last;
	struct identity i;
	struct fault why;
	int err;

	err = identity_read(s, s->current, &i, fault);
	if (!err && (!i.started || i.id != w->identity))
		err = identity_meet(s, &i, fault);
	if (err)
		return err;

	if (w->identity && i.id != w->identity)
		return count(s, &i, w->rollbacks, "it has lost its identity", fault);
	if (i.rollbacks < w->rollbacks)
		return count(s, &i, w->rollbacks, "it has forgotten an earlier rollback", fault);

	if (!s->verified && w->revision) {
		store_key(s, &last, "%s", w->name + 1);
		err = read_key(s, &last, &why, fault);
		if (err > 0)
			return count(s, &i, w->rollbacks, why.text, fault);
	}
	return err ?: adopt(s, &i, fault);
}

int rollback_check(struct store *s, struct fault *fault)
{
	int err = -EAGAIN;

	for (int race = 0; race < RACES_MAX && err == -EAGAIN; race++)
		err = check(s, fault);
	s->verified = !err;
	return err;
}

int rollback_report(struct store *s, uint64_t known, const char *why, struct fault *fault)
{
	struct identity i;
	int err = -EAGAIN;

	for (int race = 0; race < RACES_MAX && err == -EAGAIN; race++) {
		err = identity_read(s, s->current, &i, fault);
		if (!err && i.id != s->witness.identity)
			return fail(fault, EIO, "it has just lost its identity");
		err = err ?: count(s, &i, known, why, fault);
	}
	return err;
}

int rollback_read(struct store *s, struct store_entry *entry, struct fault *fault)
{
	struct fault why;
	int err = read_key(s, entry, &why, fault);

	if (err <= 0)
		return err;
	return rollback_report(s, s->witness.rollbacks, why.text, fault);
}

void rollback_note_write(struct store *s, const struct store_entry *entry)
{
	const char *name = entry->key + strlen(s->prefix);

	if (strlen(name) > WITNESS_NAME_MAX)
		return;
	memccpy(s->witness.name, name, '\0', sizeof(s->witness.name));
	s->witness.revision = entry->revision;
	s->witness.rollbacks = s->rollbacks;
	witness_save(&s->witness);
}
