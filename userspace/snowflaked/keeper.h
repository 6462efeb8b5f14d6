/* SPDX-License-Identifier: MIT */
/*
 * The keeper keeps the module supplied with a grant. It reads no clock and does
 * no I/O but through its device, its store and its log, so tests can drive it.
 */
#ifndef DAEMON_KEEPER_H
#define DAEMON_KEEPER_H

#include "state.h"

/*
 * Takes a machine id or renews its window; 0 means that a grant is in force.
 * @now_ms is any monotonic time. Whatever the result, the next step is due
 * *@pause_ms after it, or once the module asks for a grant. -EBADMSG and -EPERM
 * need an administrator; other errors may pass by themselves.
 */
int keeper_step(struct keeper *keeper, uint64_t now_ms, uint64_t *pause_ms, struct fault *fault);

/*
 * Withdraws the grant and hands back the rest of the window. Returns 1 if it has
 * lowered the mark, which is then in @slot, and 0 if it held no record.
 */
int keeper_release(struct keeper *keeper, struct fault *fault);

#endif /* DAEMON_KEEPER_H */
