/* SPDX-License-Identifier: MIT */
/* A counter and its stored text, apart from where that is kept. */
#ifndef TICKET_COUNTER_H
#define TICKET_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

#include "../store/value.h"

#define COUNTER_NAME_MAX 64
/* The highest number, step and offset. Every number fits a signed BIGINT. */
#define COUNTER_MAX ((uint64_t)INT64_MAX)

struct counter {
	const char *name;
	uint64_t step;
	uint64_t offset;
	/* The first number that nobody has. Over COUNTER_MAX, there is none. */
	uint64_t next;
};

/* @count numbers of a counter, a step apart. */
struct range {
	uint64_t first;
	uint64_t count;
};

/* The number that would follow the last. */
static inline uint64_t range_next(struct range range, uint64_t step)
{
	return range.first + range.count * step;
}

/* Is @name safe in a path, in a key and in a value? */
bool counter_name_valid(const char *name);

void counter_format(const struct counter *counter, struct value *value);

/*
 * Sets @counter->next from @value. -EBADMSG if that is damaged or another
 * counter's, and -EINVAL if it has another step or offset.
 */
int counter_resume(struct counter *counter, const struct value *value, struct fault *fault);

/* How many numbers there are before its end. */
uint64_t counter_left(const struct counter *counter);

/* Moves past all numbers below @bound, which is at most COUNTER_MAX + 1. */
void counter_skip(struct counter *counter, uint64_t bound);

/* Moves past @count numbers, or past none with -ERANGE. */
int counter_advance(struct counter *counter, uint64_t count, struct fault *fault);

#endif /* TICKET_COUNTER_H */
