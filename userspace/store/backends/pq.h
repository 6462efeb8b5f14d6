/* SPDX-License-Identifier: MIT */
/* A connection to one PostgreSQL server, through libpq, with a time limit on every step. */
#ifndef STORE_BACKENDS_PQ_H
#define STORE_BACKENDS_PQ_H

#include <libpq-fe.h>
#include <pthread.h>

#include "../../util/fault.h"

/**
 * struct pq - the caller zeroes it, and sets the fields down to @deadline_ms
 * @conninfo: the connection string
 * @server: which of its servers this is
 * @deadline_ms: when a call gives up, by CLOCK_MONOTONIC
 * @conn: NULL without a connection
 * @result: of the last statement that pq_run() ran
 * @connecting: @thread has not been joined
 * @thread: makes the connection
 * @notice: what else the server said during the last pq_run(), if anything
 */
struct pq {
	const char *conninfo;
	unsigned int server;
	uint64_t deadline_ms;

	PGconn *conn;
	PGresult *result;
	bool connecting;
	pthread_t thread;
	struct fault notice;
};

/*
 * Checks @conninfo, and names its servers, each on a line, as HOST[:PORT]/DATABASE. The caller
 * frees the text. Returns NULL on failure, and never quotes what may be a password.
 */
char *pq_servers(const char *conninfo, struct fault *fault);

/*
 * Runs @sql, and connects first if need be. Without @values, which end in NULL, it may be
 * several statements. Any failure is -EIO, and closes the connection.
 */
int pq_run(struct pq *pq, const char *sql, const char *const *values, struct fault *fault);

/* Closes the connection, which aborts its transaction. An attempt to make one goes on. */
void pq_drop(struct pq *pq);

/* Also abandons that attempt. */
void pq_close(struct pq *pq);

#endif /* STORE_BACKENDS_PQ_H */
