/* SPDX-License-Identifier: MIT */
#ifndef DEVSNOWFLAKE_DEVICE_H
#define DEVSNOWFLAKE_DEVICE_H

#include "layout.h"

/* A new id in @layout, which may differ from the last call's only after device_close(). */
HIDDEN uint64_t device_draw(const struct snowflake_layout *layout);

HIDDEN void device_close(void);

/* The loaded module's layout. */
HIDDEN struct snowflake_layout device_layout(void);

#endif /* DEVSNOWFLAKE_DEVICE_H */
