// SPDX-License-Identifier: GPL-2.0-only
/* When a ticket server reserves, and how much, over hours of demand. */

#include <kselftest_harness.h>

#include "../../userspace/ticket/stock.h"

struct world {
	struct stock stock;
	uint64_t next;
	uint64_t now_s;
	unsigned int reservations;
};

/* Takes @rate numbers a second, with a store that answers at once. */
static void demand(struct world *w, uint64_t rate, uint64_t seconds)
{
	for (; seconds; seconds--, w->now_s++) {
		for (uint64_t i = 0; i < rate; i++) {
			uint64_t count = stock_shortfall(&w->stock, 0, w->now_s);

			if (count) {
				stock_add(&w->stock, (struct range){ w->next, count }, w->now_s);
				w->next += count;
				w->reservations++;
			}
			stock_take(&w->stock);
		}
	}
}

TEST(the_next_range_is_due_when_a_fifth_is_left)
{
	struct stock stock = { .step = 1, .batch = 100 };

	EXPECT_EQ(100, stock_shortfall(&stock, 0, 0));
	stock_add(&stock, (struct range){ 1, 100 }, 0);
	while (!stock_shortfall(&stock, 0, 100))
		stock_take(&stock);
	EXPECT_EQ(20, stock.left);
	EXPECT_EQ(100, stock_shortfall(&stock, 0, 100));
	stock_clear(&stock);
}

TEST(waiting_clients_get_all_that_they_need)
{
	struct stock stock = { .step = 1, .batch = 1 };

	stock_add(&stock, (struct range){ 1, 100 }, 0);
	EXPECT_EQ(0, stock_shortfall(&stock, 100, 0));
	EXPECT_EQ(50000, stock_shortfall(&stock, 50000, 0));
	stock_clear(&stock);
}

TEST(ranges_follow_demand_up_and_down)
{
	struct world w = { .stock = { .step = 1, .batch = 10 } };

	demand(&w, 100, 600);
	w.reservations = 0;
	demand(&w, 100, 3600);
	EXPECT_GE(60, w.reservations);
	EXPECT_LE(15, w.reservations);

	demand(&w, 10000, 10);
	EXPECT_EQ(10 * STOCK_GROWTH_MAX, w.stock.latest_count);

	for (int hour = 0; hour < 30000; hour++, w.now_s += 3600)
		demand(&w, 1, 1);
	EXPECT_EQ(10, w.stock.latest_count);
	stock_clear(&w.stock);
}

TEST(the_end_never_spans_a_rival)
{
	static const uint64_t numbers[] = { 1, 4, 10, 13, 16 };
	struct stock stock = { .step = 3, .batch = 1 };

	stock_add(&stock, (struct range){ 1, 2 }, 0);
	stock_add(&stock, (struct range){ 10, 1 }, 0);
	stock_add(&stock, (struct range){ 13, 2 }, 0);
	EXPECT_EQ(10, stock_end(&stock).first);
	EXPECT_EQ(3, stock_end(&stock).count);

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		uint64_t number = stock_take(&stock);

		EXPECT_EQ(numbers[i], number);
	}
	EXPECT_EQ(0, stock.left);
	EXPECT_EQ(0, stock_end(&stock).count);
	stock_clear(&stock);
}

TEST_HARNESS_MAIN
