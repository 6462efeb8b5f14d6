// SPDX-License-Identifier: GPL-2.0-only
/* When a ticket server reserves, and how much, over hours of demand. */

#include <kselftest_harness.h>

#include "../../userspace/ticket/prefetch.h"

struct world {
	struct buffer buffer;
	uint64_t next;
	uint64_t now_s;
	unsigned int reservations;
};

/* Takes @rate numbers a second, with a store that answers at once. */
static void demand(struct world *w, uint64_t rate, uint64_t seconds)
{
	for (; seconds; seconds--, w->now_s++) {
		for (uint64_t i = 0; i < rate; i++) {
			uint64_t count = buffer_shortfall(&w->buffer, 0, w->now_s);

			if (count) {
				buffer_add(&w->buffer, (struct range){ w->next, count }, w->now_s);
				w->next += count;
				w->reservations++;
			}
			buffer_take(&w->buffer);
		}
	}
}

TEST(the_next_range_is_due_when_a_fifth_is_left)
{
	struct buffer buffer = { .step = 1, .batch = 100 };

	EXPECT_EQ(100, buffer_shortfall(&buffer, 0, 0));
	buffer_add(&buffer, (struct range){ 1, 100 }, 0);
	while (!buffer_shortfall(&buffer, 0, 100))
		buffer_take(&buffer);
	EXPECT_EQ(20, buffer.left);
	EXPECT_EQ(100, buffer_shortfall(&buffer, 0, 100));
	buffer_clear(&buffer);
}

TEST(waiting_clients_get_all_that_they_need)
{
	struct buffer buffer = { .step = 1, .batch = 1 };

	buffer_add(&buffer, (struct range){ 1, 100 }, 0);
	EXPECT_EQ(0, buffer_shortfall(&buffer, 100, 0));
	EXPECT_EQ(50000, buffer_shortfall(&buffer, 50000, 0));
	buffer_clear(&buffer);
}

TEST(ranges_follow_demand_up_and_down)
{
	struct world w = { .buffer = { .step = 1, .batch = 10 } };

	demand(&w, 100, 600);
	w.reservations = 0;
	demand(&w, 100, 3600);
	EXPECT_GE(60, w.reservations);
	EXPECT_LE(15, w.reservations);

	demand(&w, 10000, 10);
	EXPECT_EQ(10 * BUFFER_GROWTH_MAX, w.buffer.latest_count);

	for (int hour = 0; hour < 30000; hour++, w.now_s += 3600)
		demand(&w, 1, 1);
	EXPECT_EQ(10, w.buffer.latest_count);
	buffer_clear(&w.buffer);
}

TEST(the_end_never_spans_a_rival)
{
	static const uint64_t numbers[] = { 1, 4, 10, 13, 16 };
	struct buffer buffer = { .step = 3, .batch = 1 };

	buffer_add(&buffer, (struct range){ 1, 2 }, 0);
	buffer_add(&buffer, (struct range){ 10, 1 }, 0);
	buffer_add(&buffer, (struct range){ 13, 2 }, 0);
	EXPECT_EQ(10, buffer_end(&buffer).first);
	EXPECT_EQ(3, buffer_end(&buffer).count);

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		uint64_t number = buffer_take(&buffer);

		EXPECT_EQ(numbers[i], number);
	}
	EXPECT_EQ(0, buffer.left);
	EXPECT_EQ(0, buffer_end(&buffer).count);
	buffer_clear(&buffer);
}

TEST_HARNESS_MAIN
