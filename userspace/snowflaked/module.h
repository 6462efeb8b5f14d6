/* SPDX-License-Identifier: MIT */
/* The keeper's orders to the module, with its refusals put into words. */
#ifndef DAEMON_MODULE_H
#define DAEMON_MODULE_H

#include "state.h"

/* Reads the keeper's @info, and refuses a module that is not managed, with -EPERM. */
int module_look(struct keeper *keeper, struct fault *fault);

/* Looks again, and is -EAGAIN if this machine has been cloned since the last look. */
int module_confirm(struct keeper *keeper, struct fault *fault);

/* Grants the window of the keeper's slot. */
int module_grant(struct keeper *keeper, struct fault *fault);

/* Withdraws the grant, and gives a time above every id and every earlier grant's start. */
int module_revoke(struct keeper *keeper, uint64_t *mark_ms, struct fault *fault);

#endif /* DAEMON_MODULE_H */
