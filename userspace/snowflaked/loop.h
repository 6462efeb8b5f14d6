/* SPDX-License-Identifier: MIT */
#ifndef DAEMON_LOOP_H
#define DAEMON_LOOP_H

#include "state.h"

/* Steps the keeper, and reports each result, until a signal ends the program. */
_Noreturn void loop_run(struct keeper *keeper);

#endif /* DAEMON_LOOP_H */
