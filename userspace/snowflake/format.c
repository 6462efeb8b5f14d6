// SPDX-License-Identifier: MIT

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "../util/output.h"
#include "format.h"

static const struct format formats[] = {
	{ "dec", .encoding = SNOWFLAKE_DEC },
	{ "hex", .encoding = SNOWFLAKE_HEX },
	{ "base32", .encoding = SNOWFLAKE_BASE32 },
	{ "base62", .encoding = SNOWFLAKE_BASE62 },
	{ "base58", .encoding = SNOWFLAKE_BASE58 },
	{ "zbase32", .encoding = SNOWFLAKE_ZBASE32 },
	{ "json", .encoding = SNOWFLAKE_DEC, .quoted = true },
	{ "binary", .binary = true },
	{ "uuid7", .wide = true, .scheme = SNOWFLAKE_UUID7 },
	{ "ulid", .wide = true, .scheme = SNOWFLAKE_ULID },
	{ "objectid", .wide = true, .scheme = SNOWFLAKE_OBJECTID },
	{ "uuid4", .wide = true, .random = true, .scheme = SNOWFLAKE_UUID4 },
	{ 0 },
};

char *format_put(const struct format *format, uint64_t id, char *record)
{
	if (format->binary)
		return mempcpy(record, &id, sizeof(id));

	if (format->quoted)
		*record++ = '"';
	record += snowflake_format(format->encoding, id, record, SNOWFLAKE_TEXT_SIZE);
	if (format->quoted)
		*record++ = '"';
	*record++ = '\n';
	return record;
}

void format_print(const struct format *format, uint64_t id)
{
	char record[FORMAT_RECORD_MAX];

	output_put(record, format_put(format, id, record) - record);
}

void format_print_wide(const struct format *format, const struct snowflake_wide *value)
{
	char text[SNOWFLAKE_WIDE_TEXT_SIZE];

	snowflake_wide_format(format->scheme, value, text, sizeof(text));
	print("%s\n", text);
}

void format_check_output(const struct format *format)
{
	if (format->binary && isatty(STDOUT_FILENO))
		die(EXIT_USAGE, "binary ids would garble the terminal; redirect them");
}

const struct format *format_find(const char *name)
{
	for (const struct format *format = formats; format->name; format++) {
		if (!strcasecmp(format->name, name))
			return format;
	}
	die(EXIT_USAGE,
	    "--format " QUOTED " is not one of " FORMAT_TEXT_NAMES ", " FORMAT_WIDE_NAMES
	    " or, for output, json or binary",
	    name);
}
