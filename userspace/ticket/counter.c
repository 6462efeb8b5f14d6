// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"

#define ALNUM "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

bool counter_name_valid(const char *name)
{
	size_t length = strspn(name, ALNUM "_-");

	return strspn(name, ALNUM) && !name[length] && length <= COUNTER_NAME_MAX;
}

void counter_format(const struct counter *counter, struct value *value)
{
	value_format(value, "ticket",
		     "name %s\nstep %" PRIu64 "\noffset %" PRIu64 "\nnext %" PRIu64 "\n",
		     counter->name, counter->step, counter->offset, counter->next);
}

/* What follows the first word of the next line. */
static const char *take_value(char **body)
{
	char *line = strsep(body, "\n");

	strsep(&line, " ");
	return line ?: "";
}

static bool is_sound(const struct counter *c)
{
	return c->step && c->step <= COUNTER_MAX && c->offset <= COUNTER_MAX &&
	       c->next >= c->offset && c->next <= COUNTER_MAX + c->step &&
	       (c->next - c->offset) % c->step == 0;
}

int counter_resume(struct counter *counter, const struct value *value, struct fault *fault)
{
	char body[VALUE_MAX], *rest = body;
	struct counter stored;
	struct value again;
	int err;

	err = value_body(value, "ticket", body, fault);
	if (err)
		return err;

	stored.name = take_value(&rest);
	stored.step = strtoull(take_value(&rest), NULL, 10);
	stored.offset = strtoull(take_value(&rest), NULL, 10);
	stored.next = strtoull(take_value(&rest), NULL, 10);
	if (strcmp(stored.name, counter->name) != 0)
		return fail(fault, EBADMSG, "it belongs to another counter, '%.*s'",
			    COUNTER_NAME_MAX, stored.name);

	/* Whatever was skipped or misread above does not come out the same. */
	counter_format(&stored, &again);
	if (strcmp(again.text, value->text) != 0 || !is_sound(&stored))
		return fail(fault, EBADMSG, "it is damaged: a field is malformed or out of range");

	if (stored.step != counter->step || stored.offset != counter->offset)
		return fail(fault, EINVAL,
			    "its step and offset cannot change; give --step %" PRIu64
			    " --offset %" PRIu64,
			    stored.step, stored.offset);

	counter->next = stored.next;
	return 0;
}

uint64_t counter_left(const struct counter *counter)
{
	return counter->next > COUNTER_MAX ? 0 : (COUNTER_MAX - counter->next) / counter->step + 1;
}

void counter_skip(struct counter *counter, uint64_t bound)
{
	if (counter->next < bound)
		counter->next += ((bound - 1 - counter->next) / counter->step + 1) * counter->step;
}

int counter_advance(struct counter *counter, uint64_t count, struct fault *fault)
{
	uint64_t left = counter_left(counter);

	if (!left)
		return fail(fault, ERANGE, "it is at its end: no number may be over %" PRIu64,
			    COUNTER_MAX);
	if (count > left)
		return fail(fault, ERANGE, "it has only %" PRIu64 " left before its end", left);

	counter->next += count * counter->step;
	return 0;
}
