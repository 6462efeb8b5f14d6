/* SPDX-License-Identifier: MIT */
#ifndef SNOWFLAKE_SHARD_H
#define SNOWFLAKE_SHARD_H

#include <stdbool.h>

/* The handle that this process opened last found several machine ids. Threads share it. */
extern bool snowflake_opened_range;

#endif /* SNOWFLAKE_SHARD_H */
