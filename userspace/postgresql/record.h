/* SPDX-License-Identifier: MIT */
#ifndef DEVSNOWFLAKE_RECORD_H
#define DEVSNOWFLAKE_RECORD_H

#include "fmgr.h"

#include "layout.h"

/* The database's layout, for a call of one of the extension's functions. Never NULL. */
HIDDEN const struct snowflake_layout *record_layout(FunctionCallInfo fcinfo);

/*
 * The same, for a function whose result may be stored in an index. If the transaction has
 * written, no other can change the layout until it ends.
 */
HIDDEN const struct snowflake_layout *record_hold_layout(FunctionCallInfo fcinfo);

#endif /* DEVSNOWFLAKE_RECORD_H */
