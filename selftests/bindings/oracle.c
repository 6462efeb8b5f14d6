// SPDX-License-Identifier: GPL-2.0-only
/*
 * The C library's answers, which every package must give too. Each line is a command of
 * probes.sh, a tab, and its answer.
 *
 * "oracle js" keeps to what fits in JavaScript's Date and number. "oracle ERRNO" prints the
 * library's text for that error. "oracle parse TEXT" prints a layout's fields.
 */

#include <errno.h>
#include <inttypes.h>
#include <linux/snowflake_layout.h>
#include <snowflake.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

static int64_t time_max = INT64_MAX;
static uint64_t field_max = UINT64_MAX;

/* The same on every run, and of every magnitude. */
static uint64_t any(void)
{
	uint64_t bits = (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ random();

	return random() % 2 ? bits : bits >> random() % 64;
}

static void print_layout(const struct snowflake_layout *l)
{
	printf("%llu,%u,%u,%u,%u,%u,%u", l->epoch_ms, l->tick_ms, l->time_bits, l->machine_bits,
	       l->sequence_bits, l->worker_bits, l->flags);
}

static void begin(const char *command, const struct snowflake_layout *l)
{
	printf("%s ", command);
	print_layout(l);
}

static void decode(const struct snowflake_layout *l, uint64_t id)
{
	unsigned int split = l->worker_bits ?: l->machine_bits;
	struct snowflake_parts p;

	begin("decode", l);
	printf(" %" PRIu64 "\t", id);
	if (snowflake_decode(l, id, &p) || p.unix_ms > time_max || p.machine > field_max ||
	    p.sequence > field_max)
		puts("invalid");
	else
		printf("%" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %llu\n", p.unix_ms,
		       p.machine, p.sequence, p.machine >> split, p.machine % (1ULL << split));
}

static void bounds(const struct snowflake_layout *l, int64_t from, int64_t to)
{
	uint64_t low, high;

	begin("bounds", l);
	printf(" %" PRId64 " %" PRId64 "\t", from, to);
	if (snowflake_bounds(l, from, to, &low, &high))
		puts("invalid");
	else
		printf("%" PRIu64 " %" PRIu64 "\n", low, high);
}

/* On a fixed clock: each id of that tick, and the first of the next. */
static void stand_in(const struct snowflake_layout *l)
{
	uint64_t machine = any() % 100000 & snowflake_machine_max(l), id, last;
	struct snowflake_parts p = { l->epoch_ms + l->tick_ms * 3, machine, 0 };

	if (l->sequence_bits > 12 || snowflake_compose(l, &p, &last))
		return;
	p.unix_ms--;
	begin("standin", l);
	printf(" %u %" PRIu64 " %" PRId64 "\t", (1U << l->sequence_bits) + 1, machine, p.unix_ms);
	for (; !snowflake_compose(l, &p, &id); p.sequence++)
		printf("%" PRIu64 " ", id);
	printf("%" PRIu64 "\n", last);
}

static void examine(const struct snowflake_layout *l)
{
	static const uint64_t ids[] = { 0, 1, INT64_MAX, 1ULL << 63, UINT64_MAX };
	int64_t epoch = l->epoch_ms;
	int64_t times[] = { -time_max, epoch - 1, epoch, epoch + l->tick_ms, 0, 0, time_max };
	int64_t end;

	if (!snowflake_layout_valid(l)) {
		decode(l, 1);
		bounds(l, 0, time_max);
		return;
	}

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		decode(l, ids[i]);
		decode(l, any());
	}

	if (__builtin_mul_overflow(snowflake_layout_ticks(l), l->tick_ms, &end) ||
	    end > time_max - epoch)
		end = time_max - epoch;
	times[4] = epoch + end - 1;
	times[5] = epoch + end;
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		bounds(l, times[i], times[i]);
		bounds(l, times[i], times[random() % ARRAY_SIZE(times)]);
	}
	bounds(l, epoch + any() % end, epoch + any() % end);
	stand_in(l);
}

int main(int argc, char **argv)
{
	if (argc > 2) {
		struct snowflake_layout l;

		if (snowflake_layout_parse(argv[2], &l, NULL, 0))
			return 2;
		print_layout(&l);
		return puts("") < 0;
	}

	if (argc > 1 && !strcmp(argv[1], "js")) {
		time_max = 8640000000000000;
		field_max = (1ULL << 53) - 1;
	} else if (argc > 1) {
		for (int error = 1; error <= EHWPOISON; error++) {
			if (!strcmp(strerrorname_np(error) ?: "", argv[1]))
				return puts(snowflake_strerror(error)) < 0;
		}
		return 1;
	}

	for (unsigned int i = 0; snowflake_preset(i); i++) {
		printf("parse %s\t", snowflake_preset(i)->name);
		print_layout(snowflake_preset(i));
		putchar('\n');
		examine(snowflake_preset(i));
	}
	puts("parse TWITTER\t1288834974657,1,41,10,12,5,0\nparse twitte\tinvalid");

	/* Each field at its limit, or one past it, as often as not. */
	for (int i = 0; i < 300; i++) {
		struct snowflake_layout l = { .flags = random() % 2 };

		l.epoch_ms = random() % 4 ? any() % SNOWFLAKE_UNIX_MS_MAX :
					    SNOWFLAKE_UNIX_MS_MAX + random() % 2;
		l.tick_ms = random() % 4 ? any() % 1000 : SNOWFLAKE_TICK_MS_MAX + random() % 2;
		l.sequence_bits = random() % (i % 2 ? 13 : 64);
		l.machine_bits = random() % (64 - l.sequence_bits);
		l.time_bits = i % 3 ? 64 - snowflake_time_shift(&l) :
				      random() % (66 - snowflake_time_shift(&l));
		l.worker_bits = random() % (l.machine_bits + 2);
		examine(&l);
	}
	return 0;
}
