/* SPDX-License-Identifier: MIT */
/* On this disk, a machine id belongs to the machine that first used it. */
#ifndef GUARD_FIRMWARE_H
#define GUARD_FIRMWARE_H

#include "../snowflaked/record.h"

/* Is this disk known to have used any of the ids of @range under another firmware UUID? */
bool firmware_has_changed(struct store *files, const struct record *range);

/* Ties @range to the present UUID, unless it is tied to one already. */
int firmware_remember(struct store *files, const struct record *range, struct fault *fault);

/* Unties every machine id. Returns how many there were. */
int firmware_forget(struct fault *fault);

#endif /* GUARD_FIRMWARE_H */
