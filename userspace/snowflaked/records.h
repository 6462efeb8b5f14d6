/* SPDX-License-Identifier: MIT */
/*
 * The daemon's records in a store. Errors are as fault.h describes them.
 * A shared store holds the records of a fleet. Otherwise there is one record, this host's,
 * whatever its machine id, in the file that the store is named after.
 */
#ifndef DAEMON_RECORDS_H
#define DAEMON_RECORDS_H

#include "../store/store.h"
#include "record.h"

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

/* As store_report_setback(). @missing is the last record written, if its key is gone. */
int records_report_loss(struct store *store, uint64_t known, const struct record *missing,
			const char *why, struct fault *fault);

#endif /* DAEMON_RECORDS_H */
