/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM snowflake

#if !defined(SNOWFLAKE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SNOWFLAKE_TRACE_H

#include <linux/tracepoint.h>

#include "draw.h"

/* A caller has got a run of @count ids. */
TRACE_EVENT(snowflake_draw,
	    TP_PROTO(const struct snowflake_ids *ids),
	    TP_ARGS(ids),
	    TP_STRUCT__entry(__field(u64, first) __field(u64, count)),
	    TP_fast_assign(__entry->first = snowflake_ids_first(ids);
			   __entry->count = ids->run.count;),
	    TP_printk("first=%llu count=%llu", __entry->first, __entry->count));

/* A caller that wants @want ids has found none, and goes to the queue. */
TRACE_EVENT(snowflake_wait,
	    TP_PROTO(u64 want, bool sleeps),
	    TP_ARGS(want, sleeps),
	    TP_STRUCT__entry(__field(u64, want) __field(bool, sleeps)),
	    TP_fast_assign(__entry->want = want; __entry->sleeps = sleeps;),
	    TP_printk("want=%llu sleeps=%d", __entry->want, __entry->sleeps));

#endif /* SNOWFLAKE_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
