// SPDX-License-Identifier: GPL-2.0-only
/* A libFuzzer target. Its input is a value's body, wrapped here to get past the checksum. */

#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <string.h>

#include "../../userspace/ticket/counter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_counter(struct counter counter, const struct value *value)
{
	struct value again;
	struct fault fault;

	if (counter_resume(&counter, value, &fault))
		return;
	counter_format(&counter, &again);
	assert(!strcmp(again.text, value->text));

	/* A skip lands on the counter's first number that is not below the bound. */
	for (uint64_t bound = COUNTER_MAX + 1; bound > counter.next; bound /= 5) {
		struct counter moved = counter;

		counter_skip(&moved, bound);
		assert(moved.next >= bound && moved.next - moved.step < bound);
		counter_format(&moved, &again);
		assert(!counter_resume(&moved, &again, &fault));
	}

	/* Whatever is asked, the counter rises, never wraps, and can be read again. */
	for (uint64_t count = COUNTER_MAX; count; count /= 3) {
		uint64_t first = counter.next;

		if (counter_advance(&counter, count, &fault)) {
			assert(counter.next == first);
			continue;
		}
		assert(counter.next > first && (counter.next - first) / counter.step == count);
		assert(counter.next - counter.step <= COUNTER_MAX);
		counter_format(&counter, &again);
		assert(!counter_resume(&counter, &again, &fault));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char body[VALUE_MAX - 64] = "";
	struct value value;

	if (size >= sizeof(body))
		return 0;
	memcpy(body, data, size);
	if (counter_name_valid(body))
		assert(*body && !strpbrk(body, "./ \n"));

	value_format(&value, "ticket", "%s", body);
	try_counter((struct counter){ .name = "a", .step = 1, .offset = 1 }, &value);
	try_counter((struct counter){ .name = "a", .step = 7, .offset = 0 }, &value);
	return 0;
}
