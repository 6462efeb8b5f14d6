// SPDX-License-Identifier: MIT

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "../util/output.h"
#include "format.h"
#include "id.h"

static char *put_line(const struct format *format, uint64_t id, char *record)
{
	record += snowflake_format(format->encoding, id, record, SNOWFLAKE_TEXT_SIZE);
	*record++ = '\n';
	return record;
}

static char *put_json(const struct format *format, uint64_t id, char *record)
{
	*record++ = '"';
	record += snowflake_format(format->encoding, id, record, SNOWFLAKE_TEXT_SIZE);
	*record++ = '"';
	*record++ = '\n';
	return record;
}

static char *put_word(const struct format *format __attribute__((unused)), uint64_t id,
		      char *record)
{
	return mempcpy(record, &id, sizeof(id));
}

static const struct format formats[] = {
	{ "dec", SNOWFLAKE_DEC, .put = put_line, .parse = parse_id },
	{ "hex", SNOWFLAKE_HEX, .put = put_line, .parse = parse_id },
	{ "base32", SNOWFLAKE_BASE32, .put = put_line, .parse = parse_id },
	{ "base62", SNOWFLAKE_BASE62, .put = put_line, .parse = parse_id },
	{ "base58", SNOWFLAKE_BASE58, .put = put_line, .parse = parse_id },
	{ "zbase32", SNOWFLAKE_ZBASE32, .put = put_line, .parse = parse_id },
	{ "json", SNOWFLAKE_DEC, .put = put_json },
	{ "binary", .put = put_word },
	{ "uuid7", .wide = true, .scheme = SNOWFLAKE_UUID7 },
	{ "ulid", .wide = true, .scheme = SNOWFLAKE_ULID },
	{ "objectid", .wide = true, .scheme = SNOWFLAKE_OBJECTID },
	{ "uuid4", .wide = true, .scheme = SNOWFLAKE_UUID4 },
	{ 0 },
};

void format_print(const struct format *format, uint64_t id)
{
	char record[FORMAT_RECORD_MAX];

	output_put(record, format->put(format, id, record) - record);
}

void format_print_wide(const struct format *format, const struct snowflake_wide *value)
{
	char text[SNOWFLAKE_WIDE_TEXT_SIZE];

	snowflake_wide_format(format->scheme, value, text, sizeof(text));
	print("%s\n", text);
}

void format_check_output(const struct format *format)
{
	if (format->put == put_word && isatty(STDOUT_FILENO))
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
