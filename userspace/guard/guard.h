/* SPDX-License-Identifier: MIT */
/* What snowflake-guard does to the record and to the module. Errors are as in fault.h. */
#ifndef GUARD_GUARD_H
#define GUARD_GUARD_H

#include "../snowflaked/record.h"
#include "module.h"

/*
 * Renews the mark if that is due. After -EBUSY the module refuses ids, since this disk is a
 * copy. After any other failure they flow unguarded.
 */
int guard_renew(struct store *files, struct load *load, struct fault *fault);

/* Stops ids until the next renewal, and brings the stored mark down to the last id. */
int guard_release(struct store *files, struct load *load, struct fault *fault);

/* If the record's load has ended, brings its mark to just past its last id. */
int guard_settle(struct store *files, struct fault *fault);

#endif /* GUARD_GUARD_H */
