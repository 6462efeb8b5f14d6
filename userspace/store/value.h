/* SPDX-License-Identifier: MIT */
/*
 * The envelope of all that is stored:
 *
 *	snowflake-TYPE 1
 *	the body, in whole lines
 *	crc32 XXXXXXXX
 *
 * The checksum is gzip's, in lower-case hexadecimal, of the lines before it.
 */
#ifndef STORE_VALUE_H
#define STORE_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../util/fault.h"

#define VALUE_MAX 1024

struct value {
	size_t size;
	char text[VALUE_MAX + 1];
};

/* @format and what follows give the body. The caller makes sure that it fits. */
void value_format(struct value *out, const char *type, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Checks the envelope and copies out the body. Returns 0 or -EBADMSG. */
int value_body(const struct value *in, const char *type, char body[VALUE_MAX], struct fault *fault);

/* Returns the number after the next @label in a body, or 0, and moves *@cursor past it. */
uint64_t value_field(char **cursor, const char *label, int base);

/* Copies bytes from a server. Too many become a single NUL byte, which value_body() refuses. */
void value_copy(struct value *out, const char *bytes, size_t size);

bool value_equal(const struct value *a, const struct value *b);

/* Continues the checksum @crc, which starts as 0, as zlib's crc32() does. */
uint32_t value_crc(uint32_t crc, const char *bytes, size_t size);

#endif /* STORE_VALUE_H */
