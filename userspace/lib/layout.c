// SPDX-License-Identifier: MIT
/* Taking ids apart and putting them together, with every value checked. */

#include <errno.h>
#include <linux/snowflake_layout.h>
#include <stdbool.h>

#include "snowflake.h"

/* Not strcasecmp(): in a Turkish locale, "TWITTER" is not "twitter". */
static bool is_named(const struct snowflake_layout *preset, const char *name)
{
	for (const char *want = preset->name; *want; want++, name++) {
		if (*want != (*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name))
			return false;
	}
	return !*name;
}

int snowflake_layout_find(const char *name, struct snowflake_layout *layout)
{
	for (unsigned int i = 0; snowflake_preset(i); i++) {
		if (is_named(snowflake_preset(i), name)) {
			*layout = *snowflake_preset(i);
			return 0;
		}
	}
	return -EINVAL;
}

static bool before_epoch(const struct snowflake_layout *layout, int64_t unix_ms)
{
	return unix_ms < (int64_t)layout->epoch_ms;
}

/* The tick that holds @unix_ms, or the first one if that is before the epoch. */
static uint64_t tick_at(const struct snowflake_layout *layout, int64_t unix_ms)
{
	return before_epoch(layout, unix_ms) ? 0 : (unix_ms - layout->epoch_ms) / layout->tick_ms;
}

int snowflake_decode(const struct snowflake_layout *layout, uint64_t id,
		     struct snowflake_parts *parts)
{
	uint64_t tick;

	if (!snowflake_layout_valid(layout))
		return -EINVAL;

	tick = snowflake_tick_of(layout, id);
	if (tick > tick_at(layout, INT64_MAX))
		return -ERANGE;

	parts->unix_ms = snowflake_tick_to_ms(layout, tick);
	parts->machine = snowflake_machine_of(layout, id);
	parts->sequence = snowflake_sequence_of(layout, id);
	return 0;
}

int snowflake_compose(const struct snowflake_layout *layout, const struct snowflake_parts *parts,
		      uint64_t *id)
{
	uint64_t tick;

	if (!snowflake_layout_valid(layout))
		return -EINVAL;

	tick = tick_at(layout, parts->unix_ms);
	if (before_epoch(layout, parts->unix_ms) || tick >= snowflake_layout_ticks(layout) ||
	    parts->machine > snowflake_machine_max(layout) ||
	    parts->sequence > snowflake_sequence_max(layout))
		return -ERANGE;

	*id = snowflake_pack(layout, tick, parts->machine, parts->sequence);
	return 0;
}

int snowflake_bounds(const struct snowflake_layout *layout, int64_t from_ms, int64_t to_ms,
		     uint64_t *low, uint64_t *high)
{
	uint64_t first, last, ticks;

	if (!snowflake_layout_valid(layout) || to_ms < from_ms)
		return -EINVAL;

	first = tick_at(layout, from_ms);
	last = tick_at(layout, to_ms);
	ticks = snowflake_layout_ticks(layout);
	if (before_epoch(layout, to_ms) || first >= ticks)
		return -ERANGE;

	*low = snowflake_pack(layout, first, 0, 0);
	*high = snowflake_pack(layout, last < ticks ? last : ticks - 1,
			       snowflake_machine_max(layout), snowflake_sequence_max(layout));
	return 0;
}
