/* SPDX-License-Identifier: MIT */
#ifndef TICKET_SERVER_H
#define TICKET_SERVER_H

#include "ledger.h"

/* Serves the counter on the socket @path until SIGTERM or SIGINT. Returns an exit status. */
int server_run(struct ledger *ledger, const char *path, uint64_t batch);

#endif /* TICKET_SERVER_H */
