/* SPDX-License-Identifier: MIT */
/* What the parts of the keeper share. keeper.h says what it does. */
#ifndef DAEMON_STATE_H
#define DAEMON_STATE_H

#include "device.h"
#include "memory.h"
#include "records.h"

/**
 * struct keeper - the caller sets the first eight fields, and zeroes the rest
 * @device: the module
 * @store: the keeper reads its fields, and changes it through records.h
 * @memory: its recent writes, which outlast the process
 * @tell: logs an event that is no failure of the step
 * @first: the lowest machine id that it may take
 * @last: the highest; if that is @first, the id is pinned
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
	void (*tell)(const char *format, ...) __attribute__((format(printf, 1, 2)));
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
