/* SPDX-License-Identifier: MIT */
/* The values of --format. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

#include <snowflake.h>
#include <stdbool.h>

/* Room for what any format puts for one id. */
#define FORMAT_RECORD_MAX SNOWFLAKE_WIDE_TEXT_SIZE

#define FORMAT_TEXT_NAMES "dec, hex, base32, base62, base58, zbase32"
#define FORMAT_WIDE_NAMES "uuid7, ulid, objectid, uuid4"

struct format {
	const char *name;
	enum snowflake_encoding encoding;
	/* These two are only for output. */
	bool quoted, binary;
	/* A format of wide values has a scheme instead of an encoding. */
	bool wide, random;
	enum snowflake_scheme scheme;
};

/* An unknown name ends the program. */
const struct format *format_find(const char *name);

/* Ends the program if @format is not fit for where standard output leads. */
void format_check_output(const struct format *format);

/* Writes one id and what ends it, and returns the place for the next. */
char *format_put(const struct format *format, uint64_t id, char *record);

void format_print(const struct format *format, uint64_t id);
void format_print_wide(const struct format *format, const struct snowflake_wide *value);

#endif /* CLI_FORMAT_H */
