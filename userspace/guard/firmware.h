/* SPDX-License-Identifier: MIT */
/* On this disk, a machine id belongs to the machine that first used it. */
#ifndef GUARD_FIRMWARE_H
#define GUARD_FIRMWARE_H

#include "../store/store.h"

/* Is this disk known to have used @machine_id under another firmware UUID? */
bool firmware_has_changed(struct store *files, uint64_t machine_id);

/* Ties @machine_id to the present UUID, unless it is tied to one already. */
int firmware_remember(struct store *files, uint64_t machine_id, struct fault *fault);

/* Unties every machine id. Returns how many there were. */
int firmware_forget(struct fault *fault);

#endif /* GUARD_FIRMWARE_H */
