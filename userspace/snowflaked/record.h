/* SPDX-License-Identifier: MIT */
/*
 * A record is what a store keeps for one range of machine ids, which is most often a single
 * id; snowflake-store(5) has its format. A shared store holds the records of a fleet, whose
 * ranges have one size, and so are equal or disjoint. Otherwise there is one record, this
 * host's, whatever its range, in the file that the store is named after.
 */
#ifndef DAEMON_RECORD_H
#define DAEMON_RECORD_H

#include <linux/snowflake_layout.h>

#include "../store/store.h"
#include "../util/machine.h"

/* A name of 64 bytes, each of them escaped. */
#define RECORD_HOST_MAX 256

/**
 * struct record
 * @layout: without its name and worker_bits, which change no id
 * @machine_id: the first of the range
 * @holder: the incarnation that may issue ids from @start_ms up to @mark_ms
 * @start_ms: no earlier holder has issued an id at or after this time
 * @mark_ms: no holder, this one included, has issued an id at or after this time
 * @cloned: the host is a copy, and the range belongs to the original
 * @host: the holder's name, for people; printable ASCII without spaces
 * @count_bits: the range has 2^@count_bits machine ids. One byte keeps the size of MEMORY_FILE.
 */
struct record {
	struct snowflake_layout layout;
	uint64_t machine_id;
	uint64_t holder;
	uint64_t start_ms;
	uint64_t mark_ms;
	bool cloned;
	char host[RECORD_HOST_MAX + 1];
	uint8_t count_bits;
};

/* A record with only the module's layout, and its range from @machine_id on. */
struct record record_for(const struct snowflake_info *info, uint64_t machine_id);

/* Does the record's range have any of the machine ids from @first to @last? */
bool record_overlaps(const struct record *record, uint64_t first, uint64_t last);

/* Can a host whose records are like @ours use a store that has @theirs? 0 or -EBADMSG. */
int record_check(const struct store *store, const struct record *theirs, const struct record *ours,
		 struct fault *fault);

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

/* Is a shared store known to be for another layout or count than that of @ours? */
bool records_are_foreign(struct store *store, const struct record *ours);

/* For use as arguments: the result lives to the end of the calling statement. */
struct words {
	char text[160];
};

/* As "7" or "48-63". */
struct words range_words(const struct record *record);
struct words time_words(uint64_t unix_ms);

#endif /* DAEMON_RECORD_H */
