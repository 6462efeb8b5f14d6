// SPDX-License-Identifier: GPL-2.0-only
/* Wide values without the device: their bits, their order and their text. */

#include <errno.h>
#include <kselftest_harness.h>
#include <linux/snowflake_layout.h>
#include <snowflake.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>

#define COUNT 128
#define MAX_BITS 62
#define OBJECTID_MAX_BITS 54

static unsigned short seed[3] = { 0x5eed, 0x0128, 0xb175 };

static uint64_t below(uint64_t limit)
{
	return ((uint64_t)nrand48(seed) << 33 ^ (uint64_t)nrand48(seed) << 16 ^ nrand48(seed)) %
	       limit;
}

/* One with @bits below the time, whose ticks all fit every scheme. */
static struct snowflake_layout layout_of(unsigned int bits)
{
	unsigned int machine_bits = below(bits);

	return (struct snowflake_layout){
		.epoch_ms = below(2000000000000),
		.tick_ms = below(2) ? 1 : 1 + below(1000),
		.flags = below(2) ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0,
		.time_bits = 63 - bits < 30 ? 63 - bits : 30,
		.machine_bits = machine_bits,
		.sequence_bits = bits - machine_bits,
	};
}

/* Takes the next @count bits from *@at, one by one, past a UUID's version and variant. */
static uint64_t take(int scheme, const struct snowflake_wide *value, int *at, int count)
{
	uint64_t bits = 0;

	for (; count--; ++*at) {
		if (scheme == SNOWFLAKE_UUID7)
			*at += *at == 48 ? 4 : *at == 64 ? 2 : 0;
		bits = bits << 1 | (value->bytes[*at / 8] >> (7 - *at % 8) & 1);
	}
	return bits;
}

static uint64_t take_ms(int scheme, const struct snowflake_wide *value, int *at)
{
	uint64_t seconds;

	if (scheme != SNOWFLAKE_OBJECTID)
		return take(scheme, value, at, 48);
	seconds = take(scheme, value, at, 32);
	return seconds * 1000 + take(scheme, value, at, 10);
}

static int max_bits(int scheme)
{
	return scheme == SNOWFLAKE_OBJECTID ? OBJECTID_MAX_BITS : MAX_BITS;
}

/* How many bits are not the same in all of @values. */
static int varying_bits(const struct snowflake_wide *values, size_t count)
{
	int bits = 0;

	for (size_t byte = 0; byte < sizeof(values->bytes); byte++) {
		unsigned int varies = 0;

		for (size_t i = 0; i < count; i++)
			varies |= values[i].bytes[byte] ^ values[0].bytes[byte];
		bits += __builtin_popcount(varies);
	}
	return bits;
}

TEST(a_value_holds_the_whole_id_and_the_rest_is_random)
{
	static const int room[] = {
		[SNOWFLAKE_UUID7] = 74, [SNOWFLAKE_ULID] = 80, [SNOWFLAKE_OBJECTID] = 54
	};
	struct snowflake_wide values[COUNT];
	uint64_t ids[COUNT];

	for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_OBJECTID; scheme++) {
		for (int bits = 1; bits <= max_bits(scheme); bits++) {
			struct snowflake_layout layout = layout_of(bits);
			uint64_t id = below(1ULL << (layout.time_bits + bits));
			uint64_t ms = layout.epoch_ms + (id >> bits) * layout.tick_ms;

			for (int i = 0; i < COUNT; i++)
				ids[i] = id;
			ASSERT_EQ(0, snowflake_wide_from_ids(&layout, scheme, ids, values, COUNT));
			for (int i = 0; i < COUNT; i++) {
				int at = 0;

				ASSERT_EQ(ms, take_ms(scheme, &values[i], &at));
				ASSERT_EQ(id & ((1ULL << bits) - 1),
					  take(scheme, &values[i], &at, bits));
			}
			ASSERT_EQ(room[scheme] - bits, varying_bits(values, COUNT));
		}
	}
}

TEST(values_sort_as_their_ids_in_bytes_and_in_text)
{
	char low[SNOWFLAKE_WIDE_TEXT_SIZE], high[SNOWFLAKE_WIDE_TEXT_SIZE];
	struct snowflake_wide values[2];

	for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_OBJECTID; scheme++) {
		for (int round = 0; round < 20000; round++) {
			int bits = 1 + below(max_bits(scheme));
			struct snowflake_layout layout = layout_of(bits);
			int all = layout.time_bits + bits;
			/* Neighbours, with a carry of any length between them. */
			uint64_t id = below(1ULL << (all - 1)) | ((1ULL << below(all)) - 1);
			uint64_t ids[] = { id, id + 1 };

			ASSERT_EQ(0, snowflake_wide_from_ids(&layout, scheme, ids, values, 2));
			ASSERT_LT(memcmp(&values[0], &values[1], sizeof(*values)), 0);
			snowflake_wide_format(scheme, &values[0], low, sizeof(low));
			snowflake_wide_format(scheme, &values[1], high, sizeof(high));
			ASSERT_LT(strcmp(low, high), 0);
		}
	}
}

TEST(what_does_not_fit_is_refused)
{
	struct snowflake_layout layout = { .tick_ms = 1, .time_bits = 62, .sequence_bits = 1 };
	struct snowflake_wide value;

	for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_OBJECTID; scheme++) {
		uint64_t end_ms = scheme == SNOWFLAKE_OBJECTID ? 1000ULL << 32 : 1ULL << 48;
		uint64_t ids[] = { end_ms * 2 - 1, end_ms * 2 };

		EXPECT_EQ(0, snowflake_wide_from_ids(&layout, scheme, &ids[0], &value, 1));
		EXPECT_EQ(-ERANGE, snowflake_wide_from_ids(&layout, scheme, &ids[1], &value, 1));
		EXPECT_EQ(-EINVAL, snowflake_wide_fill(NULL, scheme, &value, 1));
	}
	layout = layout_of(OBJECTID_MAX_BITS + 1);
	EXPECT_EQ(-ERANGE, snowflake_wide_from_ids(&layout, SNOWFLAKE_OBJECTID, NULL, NULL, 0));
	EXPECT_EQ(-EINVAL, snowflake_wide_from_ids(&layout, SNOWFLAKE_UUID4, NULL, NULL, 0));
	layout.tick_ms = 0;
	EXPECT_EQ(-EINVAL, snowflake_wide_from_ids(&layout, SNOWFLAKE_ULID, NULL, NULL, 0));
}

TEST(text_round_trips_and_nothing_else_is_read)
{
	static const int lengths[] = { 36, 26, 24, 36 };
	struct snowflake_wide value, again, untouched = { { 1 } };
	char text[SNOWFLAKE_WIDE_TEXT_SIZE + 1];
	int64_t unix_ms;

	for (int round = 0; round < 20000; round++) {
		int scheme = round % 4, length = lengths[scheme];

		for (size_t i = 0; i < sizeof(value.bytes); i++)
			value.bytes[i] = scheme == SNOWFLAKE_OBJECTID && i >= 12 ? 0 : below(256);
		ASSERT_EQ(-ENOSPC, snowflake_wide_format(scheme, &value, text, length));
		ASSERT_EQ(length, snowflake_wide_format(scheme, &value, text, length + 1));
		ASSERT_EQ(0, snowflake_wide_parse(scheme, text, &again));
		ASSERT_EQ(0, memcmp(&value, &again, sizeof(value)));

		/* A foreign character, a cut, or one character more. */
		again = untouched;
		text[length + 1] = '\0';
		if (below(4))
			text[below(length)] = "U_ \xff"[below(5)];
		else
			text[length] = '0';
		ASSERT_EQ(-EINVAL, snowflake_wide_parse(scheme, text, &again));
		ASSERT_EQ(0, memcmp(&untouched, &again, sizeof(again)));
	}
	EXPECT_EQ(-ERANGE,
		  snowflake_wide_parse(SNOWFLAKE_ULID, "80000000000000000000000000", &value));
	EXPECT_EQ(-EINVAL, snowflake_wide_parse(4, "", &value));
	EXPECT_EQ(-EINVAL, snowflake_wide_format(-1, &value, text, sizeof(text)));
	EXPECT_EQ(-EINVAL, snowflake_wide_time(4, &value, &unix_ms));
}

static void interrupt(int signal)
{
}

/* A signal cuts a long getrandom() short, which must leave no value unfilled. */
TEST(a_uuid4_has_122_random_bits_despite_signals)
{
	static struct snowflake_wide values[2048 * COUNT];
	struct itimerval timer = { .it_interval.tv_usec = 500, .it_value.tv_usec = 500 };

	ASSERT_EQ(0, sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &timer, NULL));
	ASSERT_EQ(0, snowflake_wide_fill(NULL, SNOWFLAKE_UUID4, values, ARRAY_SIZE(values)));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(values); i += COUNT)
		ASSERT_EQ(122, varying_bits(&values[i], COUNT));
}

TEST(no_child_repeats_a_uuid4)
{
	struct snowflake_wide *values =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	ASSERT_NE(MAP_FAILED, values);
	for (int raw = 0; raw < 2; raw++) {
		int status;
		pid_t pid;

		ASSERT_EQ(0, snowflake_wide_fill(NULL, SNOWFLAKE_UUID4, &values[0], 1));
		pid = raw ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
		if (!pid)
			_exit(snowflake_wide_fill(NULL, SNOWFLAKE_UUID4, &values[1], 1));
		ASSERT_EQ(pid, waitpid(pid, &status, 0));
		ASSERT_EQ(0, status);
		ASSERT_EQ(0, snowflake_wide_fill(NULL, SNOWFLAKE_UUID4, &values[0], 1));
		EXPECT_NE(0, memcmp(&values[0], &values[1], sizeof(*values)));
	}
}

TEST_HARNESS_MAIN
