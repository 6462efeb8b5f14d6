/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_TESTS_HOST_H
#define SNOWFLAKE_TESTS_HOST_H

#include <kunit/test.h>

#include "../draw.h"

#define HOST_TICK_MS	60000

/* Starts afresh at tick 1, as machine 7 with an endless grant. */
void host_load(unsigned int sequence_bits);
void host_unload(struct kunit *test);
void host_set_tick(u64 tick);
void host_set_lead(u64 ns);
bool host_queue_is_locked(void);
/* @tenant is 0 or 1. */
struct snowflake_client *host_open_as(struct kunit *test, unsigned int tenant);
#define host_open(test) host_open_as(test, 0)
/* Draws without waiting, and returns how many ids came, or the error. */
s64 host_draw(struct snowflake_client *client, u64 want);

#endif /* SNOWFLAKE_TESTS_HOST_H */
