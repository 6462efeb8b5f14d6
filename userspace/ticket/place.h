/* SPDX-License-Identifier: MIT */
/* Where one counter's record is kept: the file DIR/NAME.ticket, or the key PREFIX/tickets/NAME. */
#ifndef TICKET_PLACE_H
#define TICKET_PLACE_H

#include "ledger.h"

/* Settings that will not do end the program. */
void place_open(struct ledger *ledger, const struct config *config, const struct counter *counter);

#endif /* TICKET_PLACE_H */
