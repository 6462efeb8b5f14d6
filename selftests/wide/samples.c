// SPDX-License-Identifier: GPL-2.0-only
/* Prints lines of a Unix time in ms and the UUIDv7, ULID and ObjectId of an id of that time. */

#include <err.h>
#include <inttypes.h>
#include <snowflake.h>
#include <stdio.h>

static void print_value(const struct snowflake_layout *layout, enum snowflake_scheme scheme,
			uint64_t id)
{
	char text[SNOWFLAKE_WIDE_TEXT_SIZE];
	struct snowflake_wide value;

	if (snowflake_wide_from_ids(layout, scheme, &id, &value, 1) ||
	    snowflake_wide_format(scheme, &value, text, sizeof(text)) < 0)
		errx(1, "no value for %" PRIu64, id);
	printf(" %s", text);
}

int main(void)
{
	struct snowflake_layout layout;

	if (snowflake_layout_find("twitter", &layout))
		return 1;

	/* Through all of the layout's years, which end well after 2038. */
	for (uint64_t id = 0; id <= INT64_MAX; id += INT64_MAX / 997) {
		printf("%" PRIu64, (id >> 22) + (uint64_t)layout.epoch_ms);
		for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_OBJECTID; scheme++)
			print_value(&layout, scheme, id);
		printf("\n");
	}
	return 0;
}
