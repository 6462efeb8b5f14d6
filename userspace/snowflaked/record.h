/* SPDX-License-Identifier: MIT */
/*
 * A record is what a store keeps for one machine id; snowflake-store(5) has its format.
 * A shared store holds the records of a fleet. Otherwise there is one record, this host's,
 * whatever its machine id, in the file that the store is named after.
 */
#ifndef DAEMON_RECORD_H
#define DAEMON_RECORD_H

#include <linux/snowflake_layout.h>

#include "../store/store.h"

/* A name of 64 bytes, each of them escaped. */
#define RECORD_HOST_MAX 256

/**
 * struct record
 * @layout: without its name and worker_bits, which change no id
 * @machine_id: whose record it is
 * @holder: the incarnation that may issue ids from @start_ms up to @mark_ms
 * @start_ms: no earlier holder has issued an id at or after this time
 * @mark_ms: no holder, this one included, has issued an id at or after this time
 * @cloned: the host is a copy, and @machine_id belongs to the original
 * @host: the holder's name, for people; printable ASCII without spaces
 */
struct record {
	struct snowflake_layout layout;
	uint64_t machine_id;
	uint64_t holder;
	uint64_t start_ms;
	uint64_t mark_ms;
	bool cloned;
	char host[RECORD_HOST_MAX + 1];
};

void record_format(const struct record *record, struct value *out);
/* 0 or -EBADMSG. */
int record_parse(struct record *record, const struct value *in, struct fault *fault);

/* Turns any host name into one that a record can hold. */
void record_escape_host(char out[RECORD_HOST_MAX + 1], const char *name);

/**
 * struct slot - a record as it was read or written
 * @record: of a damaged one, only the machine id
 * @revision: as in &struct store_entry; 0 if there is no record yet
 * @damage: why the record cannot be used, or NULL; good only during a visit
 */
struct slot {
	struct record record;
	uint64_t revision;
	const char *damage;
};

/* A result other than 0 ends the scan, and is returned. */
typedef int slot_visit_fn(const struct slot *slot, void *context);

/* Visits the records of the machine ids from @first to @last in order, or the state file's. */
int records_scan(struct store *store, uint64_t first, uint64_t last, slot_visit_fn *visit,
		 void *context, struct fault *fault);

/* Replaces the slot's record with @next, in the store and in @slot, as store_swap() does. */
int records_swap(struct store *store, struct slot *slot, const struct record *next,
		 struct fault *fault);

/* For use as arguments: the result lives to the end of the calling statement. */
struct words {
	char text[128];
};

struct words layout_words(const struct snowflake_layout *layout);
struct words time_words(uint64_t unix_ms);

#endif /* DAEMON_RECORD_H */
