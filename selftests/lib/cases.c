// SPDX-License-Identifier: GPL-2.0-only
/* The library against the tables of cases that the packages are held to as well. */

#include <errno.h>
#include <kselftest_harness.h>
#include <linux/snowflake_layout.h>

#include "pace.h"

struct table {
	FILE *file;
	char line[512];
	char *field[5];
};

static struct table table_open(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "selftests/lib/%s.tsv", name);
	return (struct table){ .file = fopen(path, "re") };
}

/* Moves to the next row of this @kind. A table without one ends the test. */
static bool table_next(struct table *t, const char *kind)
{
	while (t->file && fgets(t->line, sizeof(t->line), t->file)) {
		char *rest = t->line;

		if (strcmp(strsep(&rest, "\t"), kind) != 0)
			continue;
		for (int i = 0; i < ARRAY_SIZE(t->field); i++)
			t->field[i] = strsep(&rest, "\t\n");
		return true;
	}
	if (!t->field[0])
		abort();
	fclose(t->file);
	return false;
}

#define for_each_row(t, name, kind) for (struct table t = table_open(name); table_next(&(t), kind);)

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 10);
}

TEST(texts_are_read_and_written)
{
	for_each_row(t, "layouts", "text")
	{
		char text[SNOWFLAKE_LAYOUT_TEXT_SIZE];
		struct snowflake_layout layout, again;

		ASSERT_EQ(0, snowflake_layout_parse(t.field[0], &layout, NULL, 99));
		ASSERT_EQ(strlen(t.field[1]), snowflake_layout_format(&layout, text, sizeof(text)));
		ASSERT_STREQ(t.field[1], text);
		ASSERT_EQ(-ENOSPC, snowflake_layout_format(&layout, text, strlen(t.field[1])));
		ASSERT_EQ(0, snowflake_layout_parse(text, &again, NULL, 0));
		ASSERT_TRUE(snowflake_layout_equal(&layout, &again));
	}
}

TEST(a_line_may_end_as_an_editor_ends_it)
{
	struct snowflake_layout layout;

	ASSERT_EQ(0, snowflake_layout_parse("\tdiscord\ttick_ms=2\r\n", &layout, NULL, 0));
	EXPECT_EQ(1420070400000, layout.epoch_ms);
	EXPECT_EQ(2, layout.tick_ms);
}

TEST(a_bad_text_is_named_and_stores_nothing)
{
	for_each_row(t, "layouts", "bad")
	{
		struct snowflake_layout layout = { .tick_ms = 77 };
		char why[256] = "";

		ASSERT_EQ(-EINVAL, snowflake_layout_parse(t.field[0], &layout, why, sizeof(why)))
		TH_LOG("%s", t.field[0]);
		ASSERT_NE(NULL, strstr(why, t.field[1])) TH_LOG("%s", why);
		ASSERT_EQ(77, layout.tick_ms);
	}
}

static int translate(const struct table *t, struct snowflake_device *device)
{
	struct snowflake_layout stated;

	if (snowflake_layout_parse(t->field[0], &device->host, NULL, 0) ||
	    snowflake_layout_parse(t->field[1], &stated, NULL, 0))
		abort();
	return snowflake_device_translate(device, &stated);
}

TEST(ids_are_translated_within_the_stated_years)
{
	struct snowflake_device device = { 0 };

	for_each_row(t, "layouts", "translate")
	{
		ASSERT_EQ(0, translate(&t, &device));
		ASSERT_EQ(number(t.field[3]), number(t.field[2]) + device.offset);
		ASSERT_LT(number(t.field[3]), device.limit);
	}
	for_each_row(t, "layouts", "outside")
	{
		ASSERT_EQ(0, translate(&t, &device));
		ASSERT_GE(number(t.field[2]) + device.offset, device.limit);
	}
}

TEST(a_refusal_shows_both_layouts_and_what_differs)
{
	for_each_row(t, "layouts", "differs")
	{
		struct snowflake_device device = { 0 };
		const char *why;

		ASSERT_EQ(-EPROTO, translate(&t, &device));
		why = snowflake_device_explain(&device, -EPROTO);
		ASSERT_NE(NULL, strstr(why, t.field[0]));
		ASSERT_NE(NULL, strstr(strstr(why, "): "), t.field[2]));
	}
}

TEST(runs_follow_demand)
{
	for_each_row(t, "pace", "run")
	{
		ASSERT_EQ(number(t.field[4]),
			  snowflake_pace_length(number(t.field[0]), number(t.field[1]),
						number(t.field[2]), number(t.field[3])));
	}
	for_each_row(t, "pace", "wait")
	{
		ASSERT_EQ(number(t.field[0]), SNOWFLAKE_GRANT_WAIT_MS);
	}
}

TEST_HARNESS_MAIN
