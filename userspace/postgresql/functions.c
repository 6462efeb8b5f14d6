// SPDX-License-Identifier: MIT
/* The SQL functions that draw ids, take them apart and put them together. */

#include "postgres.h"

#include "utils/timestamp.h"

#include "extension.h"

PG_MODULE_MAGIC;

static uint64_t draw(const struct snowflake_layout *layout)
{
	return unlikely(stand_in_is_on) ? stand_in_draw(layout) : device_draw(layout);
}

/* Argument @index, which must fit a field that goes up to @max. NULL does not. */
static uint64_t field_argument(FunctionCallInfo fcinfo, int index, const char *name, uint64_t max)
{
	int64 value = PG_ARGISNULL(index) ? -1 : PG_GETARG_INT64(index);

	if (unlikely((uint64_t)value > max))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("%s %s is not from 0 to %llu", name,
			       PG_ARGISNULL(index) ? "NULL" : psprintf("'%lld'", (long long)value),
			       (unsigned long long)max),
			errhint("snowflake_layout() gives the widths of the fields."));
	return value;
}

static int64 last_tick(const struct snowflake_layout *layout)
{
	return (int64)snowflake_layout_ticks(layout) - 1;
}

PG_FUNCTION_INFO_V1(devsnowflake_next);
Datum devsnowflake_next(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(draw(database_layout(fcinfo)));
}

PG_FUNCTION_INFO_V1(devsnowflake_next_in_shard);
Datum devsnowflake_next_in_shard(PG_FUNCTION_ARGS)
{
	const struct snowflake_layout *layout = database_layout(fcinfo);
	uint64_t shard = field_argument(fcinfo, 0, "shard", snowflake_machine_max(layout));
	uint64_t id = draw(layout);

	if (unlikely(!stand_in_is_on && device_has_range()))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this host has several machine ids, so its ids would repeat in a shard"),
			errhint("Load the module without machine_count."));
	PG_RETURN_INT64(snowflake_pack(layout, snowflake_tick_of(layout, id), shard,
				       snowflake_sequence_of(layout, id)));
}

/* The shift is signed, as SQL's is, so times rise with ids throughout. */
PG_FUNCTION_INFO_V1(devsnowflake_time);
Datum devsnowflake_time(PG_FUNCTION_ARGS)
{
	const struct snowflake_layout *layout = database_layout(fcinfo);
	int64 id = PG_GETARG_INT64(0), tick = id >> snowflake_time_shift(layout);
	TimestampTz epoch = ((int64)layout->epoch_ms - POSTGRES_EPOCH_MS) * 1000, t;

	if (__builtin_mul_overflow(tick, (int64)layout->tick_ms * 1000, &t) ||
	    __builtin_add_overflow(t, epoch, &t) || !IS_VALID_TIMESTAMP(t))
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("the time of id %lld is out of range", (long long)id),
			errhint("The id may be of another layout than \"%s\".",
				layout_name(layout)));
	PG_RETURN_TIMESTAMPTZ(t);
}

PG_FUNCTION_INFO_V1(devsnowflake_machine);
Datum devsnowflake_machine(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(snowflake_machine_of(database_layout(fcinfo), PG_GETARG_INT64(0)));
}

PG_FUNCTION_INFO_V1(devsnowflake_sequence);
Datum devsnowflake_sequence(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(snowflake_sequence_of(database_layout(fcinfo), PG_GETARG_INT64(0)));
}

/* Both bounds are clamped so that a range wholly outside the layout's years is empty. */
PG_FUNCTION_INFO_V1(devsnowflake_min_id);
Datum devsnowflake_min_id(PG_FUNCTION_ARGS)
{
	const struct snowflake_layout *layout = database_layout(fcinfo);
	int64 tick = layout_tick_at(layout, PG_GETARG_TIMESTAMPTZ(0));

	if (tick > last_tick(layout))
		PG_RETURN_INT64(PG_INT64_MAX);
	PG_RETURN_INT64(snowflake_pack(layout, Max(tick, 0), 0, 0));
}

PG_FUNCTION_INFO_V1(devsnowflake_max_id);
Datum devsnowflake_max_id(PG_FUNCTION_ARGS)
{
	const struct snowflake_layout *layout = database_layout(fcinfo);
	int64 tick = layout_tick_at(layout, PG_GETARG_TIMESTAMPTZ(0));

	if (tick < 0)
		PG_RETURN_INT64(-1);
	PG_RETURN_INT64(snowflake_pack(layout, Min(tick, last_tick(layout)),
				       snowflake_machine_max(layout),
				       snowflake_sequence_max(layout)));
}

PG_FUNCTION_INFO_V1(devsnowflake_compose);
Datum devsnowflake_compose(PG_FUNCTION_ARGS)
{
	const struct snowflake_layout *layout = database_layout(fcinfo);
	TimestampTz t = PG_GETARG_TIMESTAMPTZ(0);
	int64 tick = layout_tick_at(layout, t);
	uint64_t machine = field_argument(fcinfo, 1, "machine", snowflake_machine_max(layout));
	uint64_t sequence = field_argument(fcinfo, 2, "sequence", snowflake_sequence_max(layout));

	if (tick < 0 || tick > last_tick(layout))
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("%s is %s of layout \"%s\"", timestamptz_to_str(t),
			       tick < 0 ? "before the epoch" : "after the end",
			       layout_name(layout)),
			errhint("Ids hold times from snowflake_time(0) to snowflake_time(snowflake_max_id('infinity'))."));
	PG_RETURN_INT64(snowflake_pack(layout, tick, machine, sequence));
}
