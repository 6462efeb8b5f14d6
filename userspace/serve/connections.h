/* SPDX-License-Identifier: MIT */
/* The listening socket, and which connection makes way when there are too many. */
#ifndef SERVE_CONNECTIONS_H
#define SERVE_CONNECTIONS_H

#include <microhttpd.h>
#include <stdbool.h>

/* Takes as many descriptors as it needs and may, and returns how many connections can be open. */
unsigned int connections_make_room(void);

/* Listens on HOST:PORT, or ends the program. Only if @public may that be beyond loopback. */
int connections_listen(const char *address, bool public);

/* libmicrohttpd's callback for a connection that has opened or closed. */
void connection_changed(void *unused, struct MHD_Connection *connection, void **state,
			enum MHD_ConnectionNotificationCode code);

/* It has just ordered ids, and so is the last to make way. */
void connection_was_useful(struct MHD_Connection *connection);

/* Whether it has an answer to take. If too many have, the one that is most behind makes way. */
void connection_set_sending(struct MHD_Connection *connection, bool sending);

#endif /* SERVE_CONNECTIONS_H */
