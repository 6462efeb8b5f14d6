// SPDX-License-Identifier: MIT
/*
 * Large ranges need few writes and outlast an outage of the store. Small ones leave small
 * gaps after a crash. So each range is sized by how long the one before it lasted.
 */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../util/message.h"
#include "stock.h"

#define DOUBLE_UNDER_S 60
#define HALVE_OVER_S 240

uint64_t stock_shortfall(const struct stock *stock, uint64_t wanted, uint64_t now_s)
{
	uint64_t count = stock->latest_count, lasted_s = now_s - stock->latest_s;

	if (stock->left > count / 5 && stock->left >= wanted)
		return 0;

	if (lasted_s < DOUBLE_UNDER_S)
		count *= 2;
	else if (lasted_s > HALVE_OVER_S)
		count /= 2;
	count = MAX(stock->batch, MIN(count, stock->batch * STOCK_GROWTH_MAX));
	return MAX(count, wanted);
}

void stock_add(struct stock *stock, struct range range, uint64_t now_s)
{
	struct range end = stock_end(stock);

	stock->left += range.count;
	stock->latest_count = range.count;
	stock->latest_s = now_s;

	if (end.count && range_next(end, stock->step) == range.first) {
		stock->ranges[stock->nr_ranges - 1].count += range.count;
		return;
	}
	stock->ranges = allocated(reallocarray(stock->ranges, stock->nr_ranges + 1, sizeof(range)));
	stock->ranges[stock->nr_ranges++] = range;
}

uint64_t stock_take(struct stock *stock)
{
	struct range *range = stock->ranges;
	uint64_t number = range->first;

	stock->left--;
	stock->taken = number + 1;
	range->first += stock->step;
	if (!--range->count)
		memmove(range, range + 1, --stock->nr_ranges * sizeof(*range));
	return number;
}

struct range stock_end(const struct stock *stock)
{
	return stock->nr_ranges ? stock->ranges[stock->nr_ranges - 1] : (struct range){ 0 };
}

void stock_clear(struct stock *stock)
{
	free(stock->ranges);
	*stock = (struct stock){ .step = stock->step, .batch = stock->batch };
}
