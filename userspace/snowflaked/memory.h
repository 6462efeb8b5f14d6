/* SPDX-License-Identifier: MIT */
/*
 * What the daemon remembers of its own writes to a shared store, so that it can tell
 * them from a twin's and notice if they are lost. It is kept in /run, and so lasts
 * through a restart but not through a reboot. All zeroes is an empty memory.
 */
#ifndef DAEMON_MEMORY_H
#define DAEMON_MEMORY_H

#include "record.h"

/* The file holds the structure itself, so a change to that needs another name. */
#define MEMORY_FILE "memory-1"
#define MEMORY_WRITES 8

/**
 * struct memory
 * @place: which store this is about: its place plus 1, or 0 for a state file
 * @held: the last record known to be written. Its mark is lowered as soon as the
 *	module has stopped, so the store never shows a lower one unless it went back.
 * @released: @held was written by --release
 * @setbacks: the store's count of them when @held was written
 * @secure_until_ms: by the store's clock, no other host may take @held before this
 * @writes: that write, and those since whose fate is not known
 * @count: of @writes, which wraps around
 */
struct memory {
	uint64_t place;
	struct record held;
	bool released;
	uint64_t setbacks;
	uint64_t secure_until_ms;
	struct {
		uint64_t machine_id;
		uint64_t mark_ms;
	} writes[MEMORY_WRITES];
	unsigned int count;
};

/* Call the first before a write; then the second if it certainly failed, or the third. */
void memory_add(struct memory *memory, const struct record *record);
void memory_drop(struct memory *memory);
void memory_confirm(struct memory *memory, const struct record *record, uint64_t setbacks);

/* Can @record be one of those writes? */
bool memory_has(const struct memory *memory, const struct record *record);

#endif /* DAEMON_MEMORY_H */
