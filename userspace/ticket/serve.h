/* SPDX-License-Identifier: MIT */
#ifndef TICKET_SERVE_H
#define TICKET_SERVE_H

#include "ledger.h"

/* Serves the counter on the socket @path until SIGTERM or SIGINT. Returns an exit status. */
int serve(struct ledger *ledger, const char *path, uint64_t batch);

#endif /* TICKET_SERVE_H */
