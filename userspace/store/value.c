// SPDX-License-Identifier: MIT

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "value.h"

#define TRAILER_SIZE (sizeof("crc32 01234567\n") - 1)

/* Not from zlib, so that a daemon with a state file needs only libc. */
static uint32_t crc_of_byte[256];

static __attribute__((constructor)) void fill_crc_table(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
		crc_of_byte[byte] = crc;
	}
}

uint32_t value_crc(uint32_t crc, const char *bytes, size_t size)
{
	for (crc = ~crc; size; size--)
		crc = crc >> 8 ^ crc_of_byte[(crc ^ *bytes++) & 0xff];
	return ~crc;
}

static void write_trailer(char *out, const char *text, size_t size)
{
	snprintf(out, TRAILER_SIZE + 1, "crc32 %08x\n", value_crc(0, text, size));
}

void value_format(struct value *out, const char *type, const char *format, ...)
{
	size_t size = snprintf(out->text, sizeof(out->text), "snowflake-%s 1\n", type);
	va_list args;

	va_start(args, format);
	size += vsnprintf(out->text + size, sizeof(out->text) - size, format, args);
	va_end(args);

	assert(size + TRAILER_SIZE <= VALUE_MAX);
	write_trailer(out->text + size, out->text, size);
	out->size = size + TRAILER_SIZE;
}

int value_body(const struct value *in, const char *type, char body[VALUE_MAX], struct fault *fault)
{
	char line[64];
	size_t size, head = snprintf(line, sizeof(line), "snowflake-%s 1\n", type);
	size_t version = head - strlen("1\n");

	if (!in->size)
		return fail(fault, EBADMSG, "it is empty");
	if (strncmp(in->text, line, version) != 0)
		return fail(fault, EBADMSG, "it does not begin with 'snowflake-%s'", type);

	/* The version comes first, since a later one may be checked another way. */
	if (strtol(in->text + version, NULL, 10) > 1)
		return fail(fault, EBADMSG,
			    "its format is newer than version 1; upgrade this program");
	if (in->size < head + TRAILER_SIZE || in->size > VALUE_MAX ||
	    strlen(in->text) != in->size || memcmp(in->text, line, head) != 0)
		return fail(fault, EBADMSG, "it is damaged");

	size = in->size - TRAILER_SIZE;
	write_trailer(line, in->text, size);
	if (strcmp(in->text + size, line) != 0)
		return fail(fault, EBADMSG, "it is damaged: the checksum is wrong");

	memcpy(body, in->text + head, size - head);
	body[size - head] = '\0';
	return 0;
}

uint64_t value_field(char **cursor, const char *label, int base)
{
	char *at = strstr(*cursor, label);

	return at ? strtoull(at + strlen(label), cursor, base) : 0;
}

void value_copy(struct value *out, const char *bytes, size_t size)
{
	*out = (struct value){ .size = size > VALUE_MAX ? 1 : size };
	if (size && size <= VALUE_MAX)
		memcpy(out->text, bytes, size);
}

bool value_equal(const struct value *a, const struct value *b)
{
	return a->size == b->size && !memcmp(a->text, b->text, a->size);
}
