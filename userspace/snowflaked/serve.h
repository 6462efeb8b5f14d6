/* SPDX-License-Identifier: MIT */
#ifndef DAEMON_SERVE_H
#define DAEMON_SERVE_H

#include "state.h"

/* Steps the keeper, and reports each result, until a signal ends the program. */
_Noreturn void serve(struct keeper *keeper);

#endif /* DAEMON_SERVE_H */
