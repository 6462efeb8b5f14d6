// SPDX-License-Identifier: GPL-2.0-only
/* snowflake_wide_fill() against the module. */

#include <kselftest_harness.h>

#include "../kernel/device.h"

/* One id, a part of the library's chunk, a whole one, and a chunk and one. */
static const size_t counts[] = { 1, 1, 1, 1, 2, 0, 1, 256, 1, 257, 600, 1 };

TEST(values_rise_across_calls_of_any_size)
{
	static struct snowflake_wide values[2048];
	int fd = device_load("machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);

	ASSERT_NE(NULL, sf);
	for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_OBJECTID; scheme++) {
		int64_t before = id_ms(one_id(fd)), unix_ms;
		size_t made = 0;
		uint64_t after;

		memset(values, 0, sizeof(values));
		for (size_t i = 0; i < ARRAY_SIZE(counts); made += counts[i++])
			ASSERT_EQ(0, snowflake_wide_fill(sf, scheme, &values[made], counts[i]));
		ASSERT_EQ(0, snowflake_fill(sf, &after, 1));

		for (size_t i = 1; i < made; i++)
			ASSERT_LT(memcmp(&values[i - 1], &values[i], sizeof(*values)), 0);
		EXPECT_EQ(0, memcmp(&values[made], &values[made + 1], sizeof(*values)));

		ASSERT_EQ(0, snowflake_wide_time(scheme, &values[made - 1], &unix_ms));
		EXPECT_GE(unix_ms, before / 1000 * 1000);
		EXPECT_LE(unix_ms, id_ms(after));
	}
	snowflake_close(sf);
	close(fd);
}

TEST(no_value_is_made_without_an_id)
{
	int fd = device_load("machine_id=7 max_lead_s=1");
	struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_STRICT);
	struct snowflake_wide values[2];

	ASSERT_NE(NULL, sf);
	one_id(fd);
	wall_step(-600 * SECOND);
	EXPECT_EQ(-ETIME, snowflake_wide_fill(sf, SNOWFLAKE_UUID7, values, 1));
	EXPECT_EQ(-ETIME, snowflake_wide_fill(sf, SNOWFLAKE_ULID, values, 2));
	wall_step(600 * SECOND);
	snowflake_close(sf);
	close(fd);
}

TEST_HARNESS_MAIN
