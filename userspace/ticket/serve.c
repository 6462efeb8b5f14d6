// SPDX-License-Identifier: MIT
/*
 * snowflake-ticket --serve: sets the server up, and takes it down.
 *
 * Clients (client.c) take numbers from a stock in memory (stock.c), which the supply
 * (supply.c) refills by orders to a second thread (worker.c). A number enters the
 * stock only once it is durably reserved, so the server can be killed at any moment.
 */

#include <errno.h>
#include <event2/listener.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../util/message.h"
#include "client.h"
#include "serve.h"
#include "socket.h"

/* Descriptors for all but the clients: the store, the event loop and the log. */
#define OTHER_FILES 64
#define STOP_WAIT_S 10

struct server {
	struct event_base *base;
	struct supply supply;
	struct clients clients;
	int status;
};

static void allow_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur >= CLIENTS_MAX + OTHER_FILES)
		return;
	limit.rlim_cur = CLIENTS_MAX + OTHER_FILES;
	if (setrlimit(RLIMIT_NOFILE, &limit))
		die(EXIT_FAILURE, "the server needs %d open files; raise 'ulimit -Hn'",
		    CLIENTS_MAX + OTHER_FILES);
}

static void on_connection(struct evconnlistener *listener, int fd, struct sockaddr *address,
			  int size, void *context)
{
	struct server *server = context;

	clients_accept(&server->clients, fd);
}

static void on_supply(void *context)
{
	struct server *server = context;

	clients_wake(&server->clients);

	/* --step or --offset differs from the counter's, so no retry can succeed. */
	if (server->supply.latest.err == -EINVAL) {
		server->status = EXIT_FAILURE;
		event_base_loopbreak(server->base);
	}
}

static void on_signal(int number, short what, void *base)
{
	event_base_loopbreak(base);
}

static void run(struct server *server, const char *path, struct ledger *ledger)
{
	struct event_base *base = server->base;
	struct event *term = evsignal_new(base, SIGTERM, on_signal, base);
	struct event *interrupt = evsignal_new(base, SIGINT, on_signal, base);
	struct evconnlistener *listener;

	if (!term || !interrupt || event_add(term, NULL) || event_add(interrupt, NULL))
		die(EXIT_FAILURE, "cannot catch signals: %m");
	listener = evconnlistener_new(base, on_connection, server, LEV_OPT_CLOSE_ON_FREE, 0,
				      socket_listen(path));
	if (!listener)
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	say("serving %s on %s", ledger->name, path);

	clients_init(&server->clients, base, &server->supply);
	supply_start(&server->supply, base, ledger);
	if (event_base_dispatch(base) < 0)
		die(EXIT_FAILURE, "cannot wait for clients: %m");

	socket_remove(path);
	evconnlistener_free(listener);
	clients_close(&server->clients);
	event_free(term);
	event_free(interrupt);
}

static void on_alarm(int number)
{
	static const char line[] =
		"snowflake-ticket: the store has not answered; the unused numbers may stay a gap\n";

	_exit(write(STDERR_FILENO, line, sizeof(line) - 1) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Unused numbers that stay reserved are only a gap, so the wait for the store is limited. */
static void give_back(struct supply *supply, struct ledger *ledger)
{
	signal(SIGALRM, on_alarm);
	alarm(STOP_WAIT_S);
	supply_stop(supply);
	if (supply->stock.left)
		ledger_return(ledger, stock_end(&supply->stock));
	stock_clear(&supply->stock);
	alarm(0);
}

int serve(struct ledger *ledger, const char *path, uint64_t batch)
{
	struct server server = {
		.base = event_base_new(),
		.supply = {
			.stock = { .step = ledger->counter.step, .batch = batch },
			.changed = on_supply,
			.context = &server,
		},
	};

	if (!server.base)
		die(EXIT_FAILURE, "cannot start an event loop: %m");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	allow_files();

	run(&server, path, ledger);
	give_back(&server.supply, ledger);
	event_base_free(server.base);
	return server.status;
}
