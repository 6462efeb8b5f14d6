// SPDX-License-Identifier: MIT

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/clock.h"
#include "../../util/message.h"
#include "../backend.h"
#include "pq.h"

/* What one server's share of a connection string is. A part that is not given is empty. */
struct server {
	char host[PATH_MAX], hostaddr[64], port[16];
};

static const char *option(const PQconninfoOption *options, const char *keyword)
{
	while (strcmp(options->keyword, keyword) != 0)
		options++;
	return options->val ?: "";
}

static unsigned int count_items(const char *list)
{
	unsigned int count = !!*list;

	while (*list)
		count += *list++ == ',';
	return count;
}

static void copy_item(char *out, size_t room, const char *list, unsigned int n)
{
	for (; n && strchr(list, ','); n--)
		list = strchr(list, ',') + 1;
	snprintf(out, room, "%.*s", (int)strcspn(list, ","), list);
}

static void find_server(const PQconninfoOption *options, unsigned int n, struct server *s)
{
	copy_item(s->host, sizeof(s->host), option(options, "host"), n);
	copy_item(s->hostaddr, sizeof(s->hostaddr), option(options, "hostaddr"), n);
	copy_item(s->port, sizeof(s->port), option(options, "port"), n);
	if (!*s->port && *option(options, "port"))
		strcpy(s->port, "5432");
}

/* Returns how many servers there are, or -EINVAL. */
static int check_options(const PQconninfoOption *options, struct fault *fault)
{
	const char *port = option(options, "port");
	unsigned int hosts = count_items(option(options, "host"));
	unsigned int addresses = count_items(option(options, "hostaddr"));
	unsigned int ports = count_items(port), count = hosts ?: addresses;
	/* In a URI, a password with a slash in it ends up in the name of the database. */
	bool has_secret = strchr(option(options, "dbname"), '@');

	for (const PQconninfoOption *o = options; o->keyword; o++)
		has_secret |= o->val && *o->dispchar == '*';
	if (has_secret)
		return fail(
			fault, EINVAL,
			"postgresql must hold no password; put it in a file, and give passfile=FILE");
	/* In a URI that lacks its host, the password ends up in the port. */
	if (port[strspn(port, "0123456789, ")])
		return fail(fault, EINVAL, "postgresql has a port that is not a number");
	/* libpq's defaults depend on the user, and two users would then have two stores. */
	if (!count || !*option(options, "dbname"))
		return fail(fault, EINVAL, "postgresql must name a host and a dbname");
	if ((addresses && addresses != count) || (ports > 1 && ports != count))
		return fail(
			fault, EINVAL,
			"postgresql has lists of host, hostaddr and port that differ in length");
	return count;
}

char *pq_servers(const char *conninfo, struct fault *fault)
{
	PQconninfoOption *options = PQconninfoParse(conninfo, NULL);
	char *names = NULL;
	size_t size;
	FILE *out;
	int count;

	if (!options) {
		fault_set(
			fault,
			"postgresql has bad syntax or an unknown keyword; it is a connection string of libpq, such as 'host=db dbname=ids'");
		return NULL;
	}
	/* libpq would fill in from these what @conninfo leaves out, and so choose another store. */
	unsetenv("PGHOSTADDR");
	unsetenv("PGPORT");
	unsetenv("PGSERVICE");

	count = check_options(options, fault);
	out = allocated(open_memstream(&names, &size));
	for (int n = 0; n < count; n++) {
		struct server s;

		find_server(options, n, &s);
		if (!*s.host && !*s.hostaddr)
			count = fail(fault, EINVAL, "postgresql has an empty host in its list");
		fprintf(out, "%s%s%s/%s\n", *s.hostaddr ? s.hostaddr : s.host, *s.port ? ":" : "",
			s.port, option(options, "dbname"));
	}
	fclose(out);
	PQconninfoFree(options);
	if (count > 0)
		return allocated(names);
	free(names);
	return NULL;
}

/* The thread owns this, since it may outlive the connection's user. */
struct attempt {
	struct server server;
	char conninfo[];
};

/* Even libpq's non-blocking calls wait for the resolver without a limit, hence a thread. */
static void *connect_thread(void *argument)
{
	struct attempt *a = argument;
	/* What comes before the connection string is a default, and what follows overrides it. */
	const char *keywords[] = { "connect_timeout",
				   "fallback_application_name",
				   "dbname",
				   "host",
				   "hostaddr",
				   "port",
				   "client_encoding",
				   "target_session_attrs",
				   NULL };
	const char *values[] = { "5",
				 program_invocation_short_name,
				 a->conninfo,
				 a->server.host,
				 a->server.hostaddr,
				 a->server.port,
				 "UTF8",
				 "any",
				 NULL };
	PGconn *conn = PQconnectdbParams(keywords, values, true);

	free(a);
	return conn;
}

static int start_connecting(struct pq *pq, struct fault *fault)
{
	PQconninfoOption *options = allocated(PQconninfoParse(pq->conninfo, NULL));
	size_t size = strlen(pq->conninfo) + 1;
	struct attempt *a = allocated(malloc(sizeof(*a) + size));

	find_server(options, pq->server, &a->server);
	PQconninfoFree(options);
	memcpy(a->conninfo, pq->conninfo, size);
	errno = pthread_create(&pq->thread, NULL, connect_thread, a);
	pq->connecting = !errno;
	if (pq->connecting)
		return 0;
	free(a);
	return fail(fault, EIO, "cannot start a thread: %m");
}

static int timed_out(const char *doing, struct fault *fault)
{
	return fail(fault, EIO, "no answer within %d ms%s", ENDPOINT_TIMEOUT_MS, doing);
}

/* The lines after the first are hints. */
static int failed(const char *message, struct fault *fault)
{
	return fail(fault, EIO, "%.*s", (int)strcspn(message, "\n"), message);
}

static void on_notice(void *argument, const PGresult *notice)
{
	struct pq *pq = argument;

	fault_set(&pq->notice, "%s", PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY) ?: "?");
}

/* An attempt that has timed out goes on, and the next call waits for it. */
static int finish_connecting(struct pq *pq, struct fault *fault)
{
	struct timespec until = { pq->deadline_ms / 1000, pq->deadline_ms % 1000 * 1000000 };
	void *conn;

	if (pthread_clockjoin_np(pq->thread, &conn, CLOCK_MONOTONIC, &until))
		return timed_out(" from the resolver or the server, while connecting", fault);
	pq->connecting = false;
	pq->conn = conn;
	if (PQstatus(conn) != CONNECTION_OK || PQsetnonblocking(conn, true))
		return failed(PQerrorMessage(conn), fault);
	PQsetNoticeReceiver(conn, on_notice, pq);
	return 0;
}

static int connect_to(struct pq *pq, struct fault *fault)
{
	/* The failure of an earlier attempt may be hours old. */
	if (pq->connecting) {
		int err = finish_connecting(pq, fault);

		if (!err || pq->connecting)
			return err;
		pq_drop(pq);
	}
	return start_connecting(pq, fault) ?: finish_connecting(pq, fault);
}

/* Waits until PQgetResult() will not. */
static int await_result(struct pq *pq, struct fault *fault)
{
	int unsent;

	while ((unsent = PQflush(pq->conn)) || PQisBusy(pq->conn)) {
		struct pollfd ready = { PQsocket(pq->conn), POLLIN | (unsent ? POLLOUT : 0), 0 };
		uint64_t now_ms = clock_now_ms(CLOCK_MONOTONIC);

		if (now_ms >= pq->deadline_ms)
			return timed_out("", fault);
		if (unsent < 0 ||
		    (poll(&ready, 1, pq->deadline_ms - now_ms) > 0 && !PQconsumeInput(pq->conn)))
			return failed(PQerrorMessage(pq->conn), fault);
	}
	return 0;
}

static int exchange(struct pq *pq, const char *sql, const char *const *values, struct fault *fault)
{
	PGresult *result;
	int err, count = 0;

	while (values && values[count])
		count++;
	*pq->notice.text = '\0';
	if (!(values ? PQsendQueryParams(pq->conn, sql, count, NULL, values, NULL, NULL, 0) :
		       PQsendQuery(pq->conn, sql)))
		return failed(PQerrorMessage(pq->conn), fault);

	while (!(err = await_result(pq, fault)) && (result = PQgetResult(pq->conn))) {
		PQclear(pq->result);
		pq->result = result;
		if (PQresultStatus(result) != PGRES_TUPLES_OK &&
		    PQresultStatus(result) != PGRES_COMMAND_OK)
			return failed(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) ?:
					      PQresultErrorMessage(result),
				      fault);
	}
	return err;
}

int pq_run(struct pq *pq, const char *sql, const char *const *values, struct fault *fault)
{
	int err = pq->conn ? 0 : connect_to(pq, fault);

	err = err ?: exchange(pq, sql, values, fault);
	if (err)
		pq_drop(pq);
	return err;
}

void pq_drop(struct pq *pq)
{
	PQclear(pq->result);
	PQfinish(pq->conn);
	pq->result = NULL;
	pq->conn = NULL;
}

void pq_close(struct pq *pq)
{
	void *conn;

	pq_drop(pq);
	if (pq->connecting && !pthread_tryjoin_np(pq->thread, &conn))
		PQfinish(conn);
	else if (pq->connecting)
		pthread_detach(pq->thread);
}
