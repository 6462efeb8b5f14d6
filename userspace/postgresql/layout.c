// SPDX-License-Identifier: MIT
/*
 * A layout as text: the name of a preset, and overrides as the module takes them,
 * such as "discord epoch_ms=1767225600000".
 */

#include "postgres.h"

#include "mb/pg_wchar.h"

#include "extension.h"

struct snowflake_layout layout_parse(const char *words)
{
	struct snowflake_layout layout;
	char why[256];

	if (snowflake_layout_parse(words, &layout, why, sizeof(why)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			/* The library may have cut a long word within a character. */
			errmsg("invalid snowflake layout: %.*s",
			       pg_mbcliplen(why, (int)strlen(why), (int)strlen(why)), why),
			errhint("Give a preset's name, or the line that \"snowflake match\" prints."));
	return layout;
}

/* Every field, so that the text depends on no preset. */
char *layout_spell(const struct snowflake_layout *layout)
{
	return psprintf(
		"epoch_ms=%llu tick_ms=%u time_bits=%u machine_bits=%u sequence_bits=%u machine_low=%d",
		(unsigned long long)layout->epoch_ms, layout->tick_ms, layout->time_bits,
		layout->machine_bits, layout->sequence_bits,
		!!(layout->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW));
}

/* For messages. */
const char *layout_name(const struct snowflake_layout *layout)
{
	for (unsigned int i = 0; snowflake_preset(i); i++) {
		if (layout_agrees(layout, snowflake_preset(i)))
			return snowflake_preset(i)->name;
	}
	return layout_spell(layout);
}
