/* SPDX-License-Identifier: MIT */
/*
 * The server's protocol. A request is a count and a newline. Its answer is that many
 * lines with a number each, or one line that begins with "error: ".
 */
#ifndef TICKET_CLIENT_H
#define TICKET_CLIENT_H

#include <sys/queue.h>

#include "supply.h"

#define CLIENTS_MAX 1000
/* So that one program which leaks connections cannot lock the others out. */
#define CLIENTS_PER_PROCESS_MAX 250
#define CLIENT_COUNT_MAX 10000
/* How long a request waits for numbers. It covers one member of a store that hangs. */
#define CLIENT_WAIT_S 5

TAILQ_HEAD(client_list, client);

struct clients {
	struct event_base *base;
	struct supply *supply;
	struct client_list all;
	/* Those whose request is larger than the stock, oldest first. */
	struct client_list waiting;
};

void clients_init(struct clients *clients, struct event_base *base, struct supply *supply);

/* Takes over @fd, a connection that does not block, or refuses and closes it. */
void clients_accept(struct clients *clients, int fd);

/* Answers the waiting clients that can be, now that the supply has changed. */
void clients_wake(struct clients *clients);

void clients_close(struct clients *clients);

#endif /* TICKET_CLIENT_H */
