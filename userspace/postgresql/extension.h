/* SPDX-License-Identifier: MIT */
#ifndef DEVSNOWFLAKE_EXTENSION_H
#define DEVSNOWFLAKE_EXTENSION_H

#include "datatype/timestamp.h"
#include "fmgr.h"

#include <linux/snowflake_layout.h>
#include <snowflake.h>

/* Before PostgreSQL 16, every symbol of an extension is exported by default. */
#define HIDDEN __attribute__((visibility("hidden")))

/* A timestamp counts microseconds from this Unix time. */
#define POSTGRES_EPOCH_MS ((int64)(POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY * 1000)

/* The tick that holds @t, which may be past the layout's last, or -1 before its first. */
static inline int64 layout_tick_at(const struct snowflake_layout *layout, TimestampTz t)
{
	int64 unix_ms = t / 1000 - (t % 1000 < 0) + POSTGRES_EPOCH_MS;

	if (TIMESTAMP_IS_NOEND(t))
		return PG_INT64_MAX;
	if (unix_ms < (int64)layout->epoch_ms)
		return -1;
	return (int64)((unix_ms - layout->epoch_ms) / layout->tick_ms);
}

/*
 * Do both issue and decode the same ids? Unlike snowflake_layout_equal(), this
 * overlooks what no id shows, which is all that snowflake.sql does not keep.
 */
static inline bool layout_agrees(const struct snowflake_layout *a, const struct snowflake_layout *b)
{
	return a->epoch_ms == b->epoch_ms && a->tick_ms == b->tick_ms &&
	       a->machine_bits == b->machine_bits && a->sequence_bits == b->sequence_bits &&
	       (a->flags == b->flags || !a->machine_bits) &&
	       snowflake_layout_ticks(a) == snowflake_layout_ticks(b);
}

/* layout.c */

HIDDEN struct snowflake_layout layout_parse(const char *words);
HIDDEN char *layout_spell(const struct snowflake_layout *layout);
HIDDEN const char *layout_name(const struct snowflake_layout *layout);

/* database.c */

/* The database's layout, for a call of one of the extension's functions. Never NULL. */
HIDDEN const struct snowflake_layout *database_layout(FunctionCallInfo fcinfo);

/* device.c */

/* A new id in @layout, which may differ from the last call's only after device_close(). */
HIDDEN uint64_t device_draw(const struct snowflake_layout *layout);

/* Did the last id come from a load with several machine ids? */
HIDDEN bool device_has_range(void);

HIDDEN void device_close(void);

/* stand_in.c */

/* The setting devsnowflake.stand_in. */
HIDDEN extern bool stand_in_is_on;

/* An id that no other session of this server gets for @layout, made without the device. */
HIDDEN uint64_t stand_in_draw(const struct snowflake_layout *layout);

#endif /* DEVSNOWFLAKE_EXTENSION_H */
