/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hosts that run the daemon's real keeper and the real store, on a model of the module
 * and a backend in memory. A ledger notes what each module was allowed to issue; it never
 * looks at a record.
 */
#ifndef SELFTESTS_DAEMON_WORLD_H
#define SELFTESTS_DAEMON_WORLD_H

#include "../../userspace/snowflaked/keeper.h"
#include "model.h"

#define TABLE_SIZE 2560

enum call {
	CALL_INFO,
	CALL_GRANT,
	CALL_REVOKE,
	/* Of records, and then of the store's other keys. */
	CALL_SCAN,
	CALL_SWAP,
	CALL_READ_OTHER,
	CALL_SWAP_OTHER,
};

/* What becomes of a call to the store. */
enum fate {
	FATE_ANSWERED,
	FATE_UNHEARD,
	FATE_REPLY_LOST,
	FATE_RESENT, /* the reply is lost, and the backend sends the request again */
	FATE_DELAYED, /* fails, and takes effect at host_deliver() */
};

/* A key. If it holds a record, that is also kept parsed, for the tests to look at. */
struct cell {
	struct value value;
	uint64_t revision;
	struct record record;
};

/* A swap on its way. */
struct write {
	struct cell *cell;
	struct value old, new;
	uint64_t revision;
};

struct host {
	struct keeper keeper;
	struct device device;
	struct store store;
	struct link {
		struct endpoint endpoint;
		struct host *host;
	} links[2];
	struct memory memory;
	struct model model;
	/* The state file, unless the store is shared. */
	struct cell file;
	struct write delayed;
	char name[16];
	int64_t skew_ms;
	/* For the next load of the module. */
	uint64_t machine_count;
	uint64_t seen_ms;
	size_t entry;
	/* Tells twins apart in the ledger, which gives neither the window that they share. */
	uint64_t life;
	uint64_t shared_id, shared_until_ms;
	/* Runs before each call, and may do anything. */
	enum fate (*hook)(struct host *host, enum call call);
	struct fault fault;
	uint64_t pause_ms;
};

/* All that a shared store holds. */
struct contents {
	struct cell table[TABLE_SIZE];
	struct cell identity, layout, deletions;
	uint64_t revision;
	/* As the identity has them. */
	uint64_t rollbacks, rollback_ms;
};

extern struct world {
	struct snowflake_layout layout;
	uint64_t now_ms;
	struct contents store;
	/* Of records, of any key, and of a higher count of rollbacks. */
	uint64_t writes, all_writes, reports;
	/* The last line that any host logged. */
	struct fault news;
	uint64_t dice;
} world;

/* Forgets everything. The layout is sonyflake's, for its ticks of 10 ms. */
void world_init(uint64_t seed);
uint64_t world_roll(uint64_t limit);

/* How many windows run into one of another host or boot. This ends the ledger. */
size_t world_overlaps(void);

/* A new host, booted. It uses one endpoint, unless the caller raises its store's count to two. */
void host_init(struct host *host, bool shared, uint64_t first, uint64_t last, uint64_t window_ms);

/* Brings the model up to the world's time, and returns what it would say. */
const struct snowflake_info *host_info(struct host *host);

/* Does the store lack the write that the host's witness names? */
bool host_misses_a_write(struct host *host);

void host_boot(struct host *host);
void host_reload(struct host *host);
void host_restart_daemon(struct host *host);
int host_step(struct host *host);
int host_release(struct host *host);
void host_deliver(struct host *host);

/* The same machine in another place. One of the two is then a clone, or both are twins. */
void host_copy(struct host *to, const struct host *from);
void host_notify_clone(struct host *host);
void host_make_twins(struct host *one, struct host *other);

#endif /* SELFTESTS_DAEMON_WORLD_H */
