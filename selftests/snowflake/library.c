// SPDX-License-Identifier: GPL-2.0-only
/* Properties of the library's pure functions, over seeded random values. */

#include <errno.h>
#include <kselftest_harness.h>
#include <linux/snowflake_layout.h>
#include <snowflake.h>

#define ROUNDS 50000

static unsigned short seed[3] = { 0x5eed, 0xf1a4, 0xe001 };

/* Of any magnitude, and often all ones. */
static uint64_t any(void)
{
	uint64_t high = (uint32_t)jrand48(seed), low = (uint32_t)jrand48(seed);
	uint64_t value = nrand48(seed) % 8 ? high << 32 | low : UINT64_MAX;

	return nrand48(seed) % 2 ? value : value >> nrand48(seed) % 64;
}

/* Each preset now and then, and otherwise a layout of any valid shape. */
static struct snowflake_layout any_layout(void)
{
	const struct snowflake_layout *preset = snowflake_preset(nrand48(seed) % 64);
	struct snowflake_layout layout = preset ? *preset : (struct snowflake_layout){ 0 };

	while (!snowflake_layout_valid(&layout)) {
		layout.epoch_ms = any() % (SNOWFLAKE_UNIX_MS_MAX + 1);
		layout.tick_ms = nrand48(seed) % 2 ? 1 : any() % (SNOWFLAKE_TICK_MS_MAX + 1);
		layout.flags = nrand48(seed) % 2 ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
		layout.time_bits = nrand48(seed) % 64;
		layout.machine_bits = nrand48(seed) % 64;
		layout.sequence_bits = nrand48(seed) % 64;
	}
	return layout;
}

/* An id that @layout could issue, with its parts. */
static uint64_t any_id(const struct snowflake_layout *layout, struct snowflake_parts *parts)
{
	unsigned int bits = layout->time_bits + layout->machine_bits + layout->sequence_bits;
	uint64_t id = any() & INT64_MAX & UINT64_MAX >> (64 - bits);

	while (snowflake_decode(layout, id, parts) || parts->unix_ms > INT64_MAX / 2)
		id /= 2;
	return id;
}

TEST(decode_and_compose_are_inverses)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct snowflake_layout layout = any_layout();
		struct snowflake_parts parts;
		uint64_t id = any_id(&layout, &parts), again;

		parts.unix_ms += any() % layout.tick_ms;
		ASSERT_EQ(0, snowflake_compose(&layout, &parts, &again));
		ASSERT_EQ(id, again);
	}
}

TEST(a_higher_id_is_never_earlier)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct snowflake_layout layout = any_layout();
		uint64_t a = any(), b = any();
		struct snowflake_parts low, high;
		int err = snowflake_decode(&layout, a < b ? b : a, &high);

		if (err == -ERANGE && !*layout.name)
			continue;
		ASSERT_EQ(0, err);
		ASSERT_EQ(0, snowflake_decode(&layout, a < b ? a : b, &low));
		ASSERT_LE((int64_t)layout.epoch_ms, low.unix_ms);
		ASSERT_LE(low.unix_ms, high.unix_ms);
	}
}

TEST(bounds_hold_just_the_ids_of_the_range)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct snowflake_layout layout = any_layout();
		struct snowflake_parts from, to, edge;
		uint64_t first = any_id(&layout, &from), last = any_id(&layout, &to);
		uint64_t low, high;

		if (first > last)
			continue;
		ASSERT_EQ(0, snowflake_bounds(&layout, from.unix_ms,
					      to.unix_ms + layout.tick_ms - 1, &low, &high));
		ASSERT_TRUE(low <= first && last <= high && high <= INT64_MAX);

		ASSERT_EQ(0, snowflake_decode(&layout, low, &edge));
		ASSERT_TRUE(edge.unix_ms == from.unix_ms && !edge.machine && !edge.sequence);
		ASSERT_EQ(0, snowflake_decode(&layout, high + 1, &edge));
		ASSERT_EQ(to.unix_ms + layout.tick_ms, edge.unix_ms);
		ASSERT_TRUE(!edge.machine && !edge.sequence);
	}
}

TEST(bounds_are_clamped_and_never_wrap)
{
	struct snowflake_layout layout;
	uint64_t low, high;

	ASSERT_EQ(0, snowflake_layout_find("discord", &layout));
	ASSERT_EQ(0, snowflake_bounds(&layout, INT64_MIN, INT64_MAX, &low, &high));
	EXPECT_TRUE(low == 0 && high == INT64_MAX);

	ASSERT_EQ(0, snowflake_layout_find("JS53", &layout));
	ASSERT_EQ(0, snowflake_bounds(&layout, 0, INT64_MAX, &low, &high));
	EXPECT_EQ((1ULL << 53) - 1, high);
	EXPECT_EQ(-ERANGE, snowflake_bounds(&layout, 0, layout.epoch_ms - 1, &low, &high));
	EXPECT_EQ(-ERANGE,
		  snowflake_bounds(&layout, layout.epoch_ms + (1LL << 41), INT64_MAX, &low, &high));
	EXPECT_EQ(-EINVAL, snowflake_bounds(&layout, INT64_MAX, 0, &low, &high));
}

TEST(a_shard_replaces_only_the_machine)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct snowflake_layout layout = any_layout();
		uint64_t shards = 1ULL << layout.machine_bits;
		struct snowflake_parts want, got;
		uint64_t id = any_id(&layout, &want);

		want.machine = any() % shards;
		ASSERT_EQ(0, snowflake_set_shard(&layout, want.machine, &id));
		ASSERT_EQ(-ERANGE, snowflake_set_shard(&layout, shards, &id));
		ASSERT_EQ(0, snowflake_decode(&layout, id, &got));
		ASSERT_EQ(0, memcmp(&want, &got, sizeof(got)));
	}
}

TEST(compose_masks_nothing)
{
	const int64_t epoch = 1420070400000;
	const struct snowflake_parts bad[] = {
		{ epoch - 1, 0, 0 },
		{ epoch + (1LL << 41), 0, 0 },
		{ epoch, 1024, 0 },
		{ epoch, 0, 4096 },
	};
	struct snowflake_layout layout;
	uint64_t id = 7;

	ASSERT_EQ(0, snowflake_layout_find("Discord", &layout));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-ERANGE, snowflake_compose(&layout, &bad[i], &id));
	EXPECT_EQ(7U, id);
}

TEST(bad_layouts_are_refused)
{
	struct snowflake_layout layout = *snowflake_preset(0);
	struct snowflake_parts parts = { 0 };
	uint64_t id = 0;

	EXPECT_EQ(-EINVAL, snowflake_layout_find("", &layout));
	EXPECT_EQ(-EINVAL, snowflake_layout_find("sony", &layout));
	EXPECT_EQ(-EINVAL, snowflake_layout_find("sonyflake3", &layout));

	layout.machine_bits = 200;
	EXPECT_EQ(-EINVAL, snowflake_decode(&layout, id, &parts));
	EXPECT_EQ(-EINVAL, snowflake_compose(&layout, &parts, &id));
	EXPECT_EQ(-EINVAL, snowflake_bounds(&layout, 0, 1, &id, &id));
	EXPECT_EQ(-EINVAL, snowflake_set_shard(&layout, 0, &id));
}

static const struct {
	const char *zero, *max, *over, *foreign;
	bool sorts;
} encodings[] = {
	[SNOWFLAKE_DEC] = { "0", "18446744073709551615", "18446744073709551616", "a", false },
	[SNOWFLAKE_HEX] = { "0000000000000000", "ffffffffffffffff", "10000000000000000", "gx",
			    true },
	[SNOWFLAKE_BASE32] = { "0000000000000", "FZZZZZZZZZZZZ", "G000000000000", "Uu", true },
	[SNOWFLAKE_BASE62] = { "00000000000", "LygHa16AHYF", "LygHa16AHYG", "_", true },
	[SNOWFLAKE_BASE58] = { "1", "JPwcyDCgEup", "JPwcyDCgEuq", "0OIl", false },
	[SNOWFLAKE_ZBASE32] = { "y", "x999999999999", "oyyyyyyyyyyyy", "02lvY", false },
};

TEST(encodings_round_trip_and_sort)
{
	char text[SNOWFLAKE_TEXT_SIZE], other[SNOWFLAKE_TEXT_SIZE];

	for (size_t e = 0; e < ARRAY_SIZE(encodings); e++) {
		for (int round = 0; round < ROUNDS; round++) {
			uint64_t id = any(), second = round % 2 ? any() : id + 1, again;
			int length = snowflake_format(e, id, text, sizeof(text));

			ASSERT_EQ((int)strlen(text), length);
			ASSERT_EQ(0, snowflake_parse(e, text, &again));
			ASSERT_EQ(id, again);

			snprintf(other, sizeof(other), "%llu", (unsigned long long)id);
			ASSERT_TRUE(e != SNOWFLAKE_DEC || !strcmp(other, text));
			snowflake_format(e, second, other, sizeof(other));
			ASSERT_TRUE(!encodings[e].sorts ||
				    (id < second) == (strcmp(text, other) < 0));
		}
	}
}

TEST(encodings_at_their_edges)
{
	char text[SNOWFLAKE_TEXT_SIZE];
	uint64_t id = 7;

	for (size_t e = 0; e < ARRAY_SIZE(encodings); e++) {
		snowflake_format(e, 0, text, sizeof(text));
		EXPECT_STREQ(encodings[e].zero, text);
		snowflake_format(e, UINT64_MAX, text, sizeof(text));
		EXPECT_STREQ(encodings[e].max, text);
		EXPECT_EQ(-ENOSPC, snowflake_format(e, UINT64_MAX, text, strlen(encodings[e].max)));

		EXPECT_EQ(-ERANGE, snowflake_parse(e, encodings[e].over, &id));
		EXPECT_EQ(-EINVAL, snowflake_parse(e, "", &id));
		EXPECT_EQ(-EINVAL, snowflake_parse(e, " 1", &id));
		EXPECT_EQ(-EINVAL, snowflake_parse(e, "-1", &id));
		for (const char *c = encodings[e].foreign; *c; c++)
			EXPECT_EQ(-EINVAL, snowflake_parse(e, (char[]){ '1', *c, '\0' }, &id));
	}
	EXPECT_EQ(-EINVAL, snowflake_parse(ARRAY_SIZE(encodings), "1", &id));
	EXPECT_EQ(-EINVAL, snowflake_format(ARRAY_SIZE(encodings), 1, text, sizeof(text)));
	EXPECT_EQ(7U, id);
}

TEST(hex_and_base32_forgive_a_copyist)
{
	static const char *const pairs[][2] = {
		{ "oOiIlL", "001111" },
		{ "abcdefghjkm", "ABCDEFGHJKM" },
		{ "npqrstvwxyz", "NPQRSTVWXYZ" },
	};
	uint64_t id, want;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		ASSERT_EQ(0, snowflake_parse(SNOWFLAKE_BASE32, pairs[i][0], &id));
		ASSERT_EQ(0, snowflake_parse(SNOWFLAKE_BASE32, pairs[i][1], &want));
		EXPECT_EQ(want, id);
	}
	ASSERT_EQ(0, snowflake_parse(SNOWFLAKE_HEX, "ABCDEF", &id));
	EXPECT_EQ(0xabcdefU, id);
}

TEST_HARNESS_MAIN
