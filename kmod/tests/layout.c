// SPDX-License-Identifier: GPL-2.0-only
/* The presets and the packing of an id. */

#include <kunit/test.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/snowflake_layout.h>

static void layout_packs_known_ids(struct kunit *test)
{
	/* The worked examples that Discord and Instagram have published. */
	KUNIT_EXPECT_EQ(test, 175928847299117063ULL,
			snowflake_pack(snowflake_preset(1), 41944705796, 1 << 5, 7));
	KUNIT_EXPECT_EQ(test, 11637205501278089ULL,
			snowflake_pack(snowflake_preset(2), 1387263000, 1341, 905));
	KUNIT_EXPECT_EQ(test, 0x01020003ULL, snowflake_pack(snowflake_preset(3), 1, 3, 2));
}

static void layout_presets_leave_bit_63_clear(struct kunit *test)
{
	static const int top_bits[] = { 63, 63, 63, 63, 63, 53, 63, 63, 63, 53 };
	const struct snowflake_layout *l;
	unsigned int i;

	for (i = 0; (l = snowflake_preset(i)); i++) {
		KUNIT_ASSERT_LT(test, i, ARRAY_SIZE(top_bits));
		KUNIT_EXPECT_TRUE(test, snowflake_layout_valid(l));
		KUNIT_EXPECT_EQ(test, BIT_ULL(top_bits[i]) - 1,
				snowflake_pack(l, snowflake_layout_ticks(l) - 1,
					       snowflake_machine_max(l),
					       snowflake_sequence_max(l)));
	}
	KUNIT_EXPECT_EQ(test, i, ARRAY_SIZE(top_bits));
	KUNIT_EXPECT_NULL(test, snowflake_preset(UINT_MAX));
}

static void layout_round_trips_at_every_width(struct kunit *test)
{
	struct snowflake_layout l = { .tick_ms = 1 };
	struct rnd_state rnd;
	int valid = 0;

	prandom_seed_state(&rnd, 1);
	for (int i = 0; i < 2 * 65 * 65; i++) {
		u64 v[3], id;

		l.flags = i % 2;
		l.machine_bits = i / 2 % 65;
		l.sequence_bits = i / 2 / 65;
		l.time_bits = 64 - snowflake_time_shift(&l);
		if (!snowflake_layout_valid(&l))
			continue;
		valid++;

		prandom_bytes_state(&rnd, v, sizeof(v));
		v[0] &= snowflake_layout_ticks(&l) - 1;
		v[1] &= snowflake_machine_max(&l);
		v[2] &= snowflake_sequence_max(&l);
		id = snowflake_pack(&l, v[0], v[1], v[2]);
		KUNIT_ASSERT_GE(test, (s64)id, 0);
		KUNIT_ASSERT_EQ(test, v[0], snowflake_tick_of(&l, id));
		KUNIT_ASSERT_EQ(test, v[1], snowflake_machine_of(&l, id));
		KUNIT_ASSERT_EQ(test, v[2], snowflake_sequence_of(&l, id));
	}
	/* Each order of a sequence of 1 to 62 bits and a machine field beside it. */
	KUNIT_EXPECT_EQ(test, valid, 62 * 63);
}

static struct kunit_case layout_cases[] = {
	KUNIT_CASE(layout_packs_known_ids),
	KUNIT_CASE(layout_presets_leave_bit_63_clear),
	KUNIT_CASE(layout_round_trips_at_every_width),
	{}
};

static struct kunit_suite layout_suite = {
	.name = "snowflake_layout",
	.test_cases = layout_cases,
};

kunit_test_suite(layout_suite);

MODULE_DESCRIPTION("KUnit tests for snowflake");
MODULE_LICENSE("GPL");
