/* SPDX-License-Identifier: MIT */
#ifndef DEVSNOWFLAKE_STAND_IN_H
#define DEVSNOWFLAKE_STAND_IN_H

#include "layout.h"

/* The setting devsnowflake.stand_in. */
HIDDEN extern bool stand_in_is_on;

HIDDEN void stand_in_define_settings(void);

/* An id that no other session of this server gets for @layout, made without the device. */
HIDDEN uint64_t stand_in_draw(const struct snowflake_layout *layout);

#endif /* DEVSNOWFLAKE_STAND_IN_H */
