/* SPDX-License-Identifier: MIT */
/* What the parts of the keeper share. keeper.h says what it does. */
#ifndef DAEMON_STATE_H
#define DAEMON_STATE_H

#include "device.h"
#include "record.h"

/* The file holds the structure itself, so a change to that needs another name. */
#define MEMORY_FILE "memory-1"
#define MEMORY_WRITES 8

/**
 * struct memory - the daemon's last writes to a shared store, by which it tells them from
 *	a twin's and notices if they are lost. It is kept in /run, and so lasts through a
 *	restart but not through a reboot. All zeroes is an empty memory.
 * @place: which store this is about: its place plus 1, or 0 for a state file
 * @held: the last record known to be written. Its mark is lowered as soon as the
 *	module has stopped, so the store never shows a lower one unless it went back.
 * @released: @held was written by --release
 * @rollbacks: the store's count of them when @held was written
 * @secure_until_ms: by the store's clock, no other host may take @held before this
 * @writes: that write, and those since whose fate is not known
 * @count: of @writes, which wraps around
 */
struct memory {
	uint64_t place;
	struct record held;
	bool released;
	uint64_t rollbacks;
	uint64_t secure_until_ms;
	struct {
		uint64_t machine_id;
		uint64_t mark_ms;
	} writes[MEMORY_WRITES];
	unsigned int count;
};

/**
 * struct keeper - the caller sets the first seven fields, and zeroes the rest
 * @device: the module
 * @store: the keeper reads its fields, and changes it through record.h
 * @memory: its recent writes, which outlast the process
 * @first: the first machine id of the lowest range that it may take
 * @last: that of the highest; if it is @first, the range is pinned
 * @window_ms: the length of a full window
 * @host: as record_escape_host() gives it
 * @info: the module, as last seen
 * @born: the incarnation at the first step; any other means a clone
 * @slot: the record that it holds, or last read
 * @holding: @slot is this incarnation's, and is what was last written
 * @watched_revision: of a pinned id's record, while another holds that
 * @watched_since_ms: since when that revision has not changed; UINT64_MAX at first
 * @failures: steps that have failed in a row
 * @random: the state behind choices that should differ from host to host
 */
struct keeper {
	struct device *device;
	struct store *store;
	struct memory *memory;
	uint64_t first;
	uint64_t last;
	uint64_t window_ms;
	const char *host;

	struct snowflake_info info;
	uint64_t born;
	struct slot slot;
	bool holding;
	uint64_t watched_revision;
	uint64_t watched_since_ms;
	unsigned int failures;
	uint64_t random;
};

/* module.c: the keeper's orders to the module, with its refusals put into words. */

/* Reads the keeper's @info, and refuses a module that is not managed, with -EPERM. */
int module_look(struct keeper *keeper, struct fault *fault);

/* Looks again, and is -EAGAIN if this machine has been cloned since the last look. */
int module_confirm(struct keeper *keeper, struct fault *fault);

/* Grants the window of the keeper's slot. */
int module_grant(struct keeper *keeper, struct fault *fault);

/* Withdraws the grant, and gives a time above every id and every earlier grant's start. */
int module_revoke(struct keeper *keeper, uint64_t *mark_ms, struct fault *fault);

/* claim.c: which records are this host's own, and which one its keeper should write next. */

/* A living holder renews three times in this long. */
#define CLAIM_SILENCE_MS 30000

/*
 * Sets the keeper's slot to a record that it holds or may take, or to an empty
 * one. -EBUSY means that every id allowed is another host's.
 */
int claim_choose(struct keeper *keeper, uint64_t now_ms, struct fault *fault);

/* Reads the record of @machine_id, or an empty one, into the keeper's slot. */
int claim_read(struct keeper *keeper, uint64_t machine_id, struct fault *fault);

/* Does @machine_id begin a range of the pool, or the pinned one? */
bool claim_allows(const struct keeper *keeper, uint64_t machine_id);

/* Is the keeper's slot a record whose window it may go on using? */
bool claim_is_own(const struct keeper *keeper);

/* Call the first before a write; then the second if it certainly failed, or the third. */
void memory_add(struct memory *memory, const struct record *record);
void memory_drop(struct memory *memory);
void memory_confirm(struct memory *memory, const struct record *record, uint64_t rollbacks);

/* Can @record be one of those writes? */
bool memory_has(const struct memory *memory, const struct record *record);

/* A random number below @limit. */
uint64_t claim_random(struct keeper *keeper, uint64_t limit);

/* audit.c: has a shared store kept what this host wrote, and has another written in its name? */

/*
 * Reads the record that this incarnation last held into the keeper's slot, and compares
 * it with the keeper's memory. If another host may be using the grant's window,
 * it withdraws the grant. Returns 1 if the store has lost the record and nobody else
 * has taken it, so that it is to be written again, and otherwise 0.
 */
int audit_record(struct keeper *keeper, struct fault *fault);

/* After a failed step: withdraws the grant if the store has gone to another layout or count. */
void audit_layout(struct keeper *k);

/*
 * The time at which @record has to start, because of windows that the store may have
 * forgotten; 0 if there is no such bound.
 */
uint64_t audit_safe_start(const struct keeper *keeper, const struct record *record);

/* What an id clock shows by now that the last rollback has put ahead; 0 without a rollback. */
uint64_t audit_expected_clock(const struct keeper *keeper);

/* Call after a renewal whose start was safe. @clock_ms is the store's, at the write. */
void audit_renewed(struct keeper *keeper, uint64_t clock_ms);

#endif /* DAEMON_STATE_H */
