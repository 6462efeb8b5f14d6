// SPDX-License-Identifier: MIT
/*
 * PostgreSQL as a store. A key is a row, and each call is one transaction that leaves nothing
 * in the session, so a pooler may give every call another. Each host of the connection string
 * is an endpoint, of which only the primary answers.
 *
 * After a restore or a failover, a plain counter would give out the revisions of lost writes
 * again, and the next write would hide the loss. So a row names the run of the server and the
 * transaction that wrote it. Where those are no longer true, the row has been copied or the
 * server restarted, and the revision jumps by a random amount in place of 1. The row also keeps
 * the revisions that it has had, one range for each jump, and a lost one is not among them.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/clock.h"
#include "../../util/message.h"
#include "../backend.h"
#include "pq.h"

/* With its schema, since roles with different search paths must find one table. */
#define TABLE "public.snowflake_store"

#define DATABASE "(SELECT oid FROM pg_database WHERE datname = current_database())"
#define WRITER(xid) \
	"concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), " DATABASE ", " xid ")"
#define THIS_WRITER WRITER("pg_current_xact_id()::xid")
#define JUMP "(1 + random() * 1e12)::bigint"
#define ONLY(revision) "int8multirange(int8range(" revision ", " revision ", '[]'))"

/* The server has our time limit too, so that no lock or session outlasts a host that gave up. */
static const char begin_sql[] =
	"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; "
	"SET LOCAL client_min_messages = warning; "
	"SET LOCAL statement_timeout = '4s'; SET LOCAL idle_in_transaction_session_timeout = '4s'; "
	"SELECT current_setting('transaction_read_only')::bool, to_regclass('" TABLE
	"') IS NOT NULL";

static const char commit_sql[] =
	"COMMIT; SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/* Without the lock, one of two hosts that create it at once would fail. */
static const char create_sql[] =
	"SELECT pg_advisory_xact_lock(hashtext('" TABLE "')); "
	"CREATE TABLE IF NOT EXISTS " TABLE " (key text COLLATE \"C\" PRIMARY KEY, "
	"value text NOT NULL, revision bigint NOT NULL, history int8multirange NOT NULL, "
	"writer text NOT NULL)";

static const char select_sql[] =
	"SELECT key, value, revision FROM " TABLE
	" WHERE key COLLATE \"C\" BETWEEN $1 AND $2 ORDER BY key COLLATE \"C\"";

static const char history_sql[] = "SELECT FROM " TABLE " WHERE key = $1 AND history @> $2::bigint";

static const char insert_sql[] =
	"INSERT INTO " TABLE " (key, value, revision, history, writer) "
	"SELECT $1, $2, n, " ONLY("n") ", " THIS_WRITER " FROM (SELECT " JUMP " n) first "
				       "ON CONFLICT (key) DO NOTHING RETURNING revision";

static const char update_sql[] =
	"UPDATE " TABLE " s SET value = $2, writer = " THIS_WRITER ", (revision, history) = "
	"(SELECT n, history + " ONLY(
		"n") " FROM (SELECT revision + "
		     "CASE writer WHEN " WRITER(
			     "s.xmin") " THEN 1 ELSE " JUMP " END n) next) "
				       "WHERE key = $1 AND revision = $3 AND value = $4 RETURNING revision";

struct postgresql {
	struct endpoint endpoint;
	struct pq pq;
};

static bool is_true(const struct pq *pq, int column)
{
	return !strcmp(PQgetvalue(pq->result, 0, column) ?: "", "t");
}

static uint64_t number(const PGresult *result, int row, int column)
{
	return strtoull(PQgetvalue(result, row, column) ?: "", NULL, 10);
}

/* Returns 1 if the table exists, and 0 if not. */
static int begin(struct postgresql *p, struct fault *fault)
{
	struct pq *pq = &p->pq;
	bool was_idle = pq->conn;
	int err;

	pq->deadline_ms = clock_now_ms(CLOCK_MONOTONIC) + ENDPOINT_TIMEOUT_MS;
	err = pq_run(pq, begin_sql, NULL, fault);
	/* Servers and poolers close idle connections. Nothing else is ever sent twice. */
	if (err && was_idle && clock_now_ms(CLOCK_MONOTONIC) < pq->deadline_ms)
		err = pq_run(pq, begin_sql, NULL, fault);

	p->endpoint.standby = !err && is_true(pq, 0);
	if (!p->endpoint.standby)
		return err ?: is_true(pq, 1);
	/* The name may lead to the primary next time. */
	pq_drop(pq);
	return fail(fault, EIO, "it is a standby, or read-only");
}

/*
 * Runs @sql in a transaction of its own, and returns the number of *@rows, which the caller
 * clears. A missing table has none, unless @create has it made.
 */
static int transact(struct endpoint *endpoint, const char *sql, const char *const *values,
		    bool create, PGresult **rows, struct fault *fault)
{
	struct postgresql *p = (struct postgresql *)endpoint;
	int exists = begin(p, fault);

	*rows = NULL;
	if (exists < 0)
		return exists;
	if (!exists && create && pq_run(&p->pq, create_sql, NULL, fault))
		return fail(fault, EIO, "cannot create " TABLE ", which snowflake-store(5) has: %s",
			    fault->text);
	if (exists || create) {
		if (pq_run(&p->pq, sql, values, fault))
			return -EIO;
		*rows = p->pq.result;
		p->pq.result = NULL;
	}
	if (pq_run(&p->pq, commit_sql, NULL, fault))
		return -EIO;
	/* A commit that stops waiting for its synchronous standby succeeds, with only a warning. */
	if (*p->pq.notice.text)
		return fail(fault, EIO, "the commit is in doubt: %s", p->pq.notice.text);
	endpoint->clock_ms = number(p->pq.result, 0, 0);
	return PQntuples(*rows);
}

static int postgresql_list(struct endpoint *endpoint, const char *first, const char *last,
			   store_visit_fn *visit, void *context, struct fault *fault)
{
	PGresult *rows;
	int count = transact(endpoint, select_sql, (const char *[]){ first, last, NULL }, false,
			     &rows, fault);
	int result = count < 0 ? count : 0;

	for (int row = 0; row < count && !result; row++) {
		struct store_entry entry = { .revision = number(rows, row, 2) };

		snprintf(entry.key, sizeof(entry.key), "%s", PQgetvalue(rows, row, 0));
		value_copy(&entry.value, PQgetvalue(rows, row, 1), PQgetlength(rows, row, 1));
		result = visit(&entry, context);
	}
	PQclear(rows);
	return result;
}

static int postgresql_swap(struct endpoint *endpoint, struct store_entry *entry,
			   const struct value *value, struct fault *fault)
{
	char revision[24];
	const char *values[] = { entry->key, value->text, entry->revision ? revision : NULL,
				 entry->value.text, NULL };
	PGresult *rows;
	int count;

	snprintf(revision, sizeof(revision), "%" PRIu64, entry->revision);
	count = transact(endpoint, entry->revision ? update_sql : insert_sql, values,
			 !entry->revision, &rows, fault);
	if (count > 0)
		entry->revision = number(rows, 0, 0);
	PQclear(rows);
	if (!count)
		return fail(fault, EAGAIN, "%s has changed", entry->key);
	return count < 0 ? count : 0;
}

static int postgresql_lacks(struct endpoint *endpoint, const char *key, uint64_t revision,
			    struct fault *fault)
{
	char text[24];
	PGresult *rows;
	int count;

	snprintf(text, sizeof(text), "%" PRIu64, revision);
	count = transact(endpoint, history_sql, (const char *[]){ key, text, NULL }, false, &rows,
			 fault);
	PQclear(rows);
	return count < 0 ? count : !count;
}

static struct endpoint *postgresql_open(const char *address, const char *prefix,
					const struct config *config, struct fault *fault)
{
	const char *conninfo = config->values[SET_POSTGRESQL];
	char *names = allocated(pq_servers(conninfo, fault)), *rest = names;
	struct postgresql *p = allocated(calloc(1, sizeof(*p)));

	(void)prefix;
	p->pq.conninfo = conninfo;
	while (strcmp(strsep(&rest, "\n"), address) != 0)
		p->pq.server++;
	free(names);
	return &p->endpoint;
}

/* A server allows 100 connections by default, and its applications need them. */
static void postgresql_rest(struct endpoint *endpoint)
{
	pq_drop(&((struct postgresql *)endpoint)->pq);
}

static void postgresql_close(struct endpoint *endpoint)
{
	struct postgresql *p = (struct postgresql *)endpoint;

	pq_close(&p->pq);
	free(p);
}

const struct store_backend postgresql_backend = {
	.split = pq_servers,
	.open = postgresql_open,
	.swap = postgresql_swap,
	.list = postgresql_list,
	.lacks = postgresql_lacks,
	.rest = postgresql_rest,
	.close = postgresql_close,
};
