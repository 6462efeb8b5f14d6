// SPDX-License-Identifier: MIT

#include "window.h"

uint64_t window_round_down(const struct snowflake_layout *layout, uint64_t ms)
{
	return ms - (ms - layout->epoch_ms) % layout->tick_ms;
}

uint64_t window_round_up(const struct snowflake_layout *layout, uint64_t ms)
{
	return window_round_down(layout, ms + layout->tick_ms - 1);
}

/*
 * After a crash the next holder starts at the mark, so the rest of the window becomes
 * a lead over the wall clock. With full windows, a crash loop would add one lead to
 * another. A window is therefore
 *
 *	max(full window - lead, first window + time since the holder's start / 8)
 *
 * and at most a full window. A first window is shorter than a reboot, and a leading
 * id clock loses an eighth of the time that passes, so neither lets the lead grow.
 * snowflaked(8) has examples.
 */
uint64_t window_length(const struct snowflake_info *info, uint64_t start_ms, uint64_t expected_ms,
		       uint64_t full_ms)
{
	uint64_t clock = id_clock_ms(info), now = most(clock, start_ms);
	uint64_t lead = least(now - clock + lead_ms(info), now - least(now, expected_ms));
	uint64_t minimum = WINDOW_FIRST_MS + (now - start_ms) / 8;

	return least(full_ms, most(full_ms - least(lead, full_ms), minimum));
}

/* The present tick does not count, since the module begins a new grant on the next. */
uint64_t window_mark(const struct snowflake_info *info, uint64_t start_ms, uint64_t length_ms)
{
	uint64_t from = window_round_up(&info->layout, most(id_clock_ms(info) + 1, start_ms));

	return window_round_up(&info->layout, from + length_ms);
}

uint64_t window_period(uint64_t length_ms)
{
	return least(length_ms / 6, WINDOW_RENEWAL_MAX_MS);
}
