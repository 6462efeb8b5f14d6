/* SPDX-License-Identifier: MIT */
/* The socket that the server listens on: its own, or one that systemd has passed. */
#ifndef TICKET_SOCKET_H
#define TICKET_SOCKET_H

/* Returns a listening descriptor that does not block, or ends the program. */
int socket_listen(const char *path);

/* Removes the socket's name, unless that is systemd's. */
void socket_remove(const char *path);

#endif /* TICKET_SOCKET_H */
