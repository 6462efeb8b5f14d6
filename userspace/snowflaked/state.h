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

#endif /* DAEMON_STATE_H */
