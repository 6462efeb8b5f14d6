// SPDX-License-Identifier: GPL-2.0-only
/* A libFuzzer target. Its input is read as a table, and each cell goes to every parser. */

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../../userspace/inspect/input/table.h"
#include "../../userspace/inspect/input/wide.h"
#include "../../userspace/snowflake/date.h"
#include "../../userspace/snowflake/id.h"
#include "../../userspace/util/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_id(enum snowflake_encoding encoding, const char *item)
{
	char text[SNOWFLAKE_TEXT_SIZE];
	uint64_t id, again;

	if (parse_id(encoding, item, &id))
		return;

	/* What was read is what was written: no digit was lost to overflow. */
	snowflake_format(encoding, id, text, sizeof(text));
	assert(!parse_id(encoding, text, &again) && again == id);
	if (encoding == SNOWFLAKE_DEC && id)
		assert(item[strspn(item, "0123456789")] ? !!strstr(item, text) :
							  !strcmp(text, item + strspn(item, "0")));
}

static void try_wide(enum snowflake_scheme scheme, const char *item)
{
	char text[SNOWFLAKE_WIDE_TEXT_SIZE];
	struct snowflake_wide value, again;
	int64_t unix_ms;

	if (wide_parse(scheme, item, &value))
		return;

	snowflake_wide_format(scheme, &value, text, sizeof(text));
	assert(!wide_parse(scheme, text, &again) && !memcmp(&again, &value, sizeof(value)));
	if (!strpbrk(item, "ILOilo") && strlen(item) == strlen(text))
		assert(!strcasecmp(text, item));
	if (!snowflake_wide_time(scheme, &value, &unix_ms))
		assert(date_format(unix_ms).text[0] && wide_name(scheme, &value));
}

/* No id is ever taken for something else. */
static void try_recognising(const char *item)
{
	enum snowflake_scheme scheme;
	uint64_t id;

	if (wide_recognise(item, &scheme) || wide_hint(item))
		assert(parse_id(SNOWFLAKE_DEC, item, &id));
}

static void try_date(const char *item)
{
	struct date date, again;
	struct date_text text;

	if (date_parse_cell(item, NULL, &date))
		return;

	assert(date.period.first_ms - 1 <= date.period.last_ms);
	text = date_format(date.period.last_ms);
	if (!strchr("+-", text.text[0]))
		assert(!date_parse(text.text, NULL, &again) &&
		       again.period.first_ms == date.period.last_ms);
}

static void try_escape(const char *item)
{
	char safe[32];

	escape(safe, sizeof(safe), item);
	for (const char *c = safe; *c; c++)
		assert(*c >= ' ' && *c <= '~');
}

static void try_cell(const char *item)
{
	assert(strlen(item) <= LIST_LINE_MAX);
	for (int encoding = SNOWFLAKE_DEC; encoding <= SNOWFLAKE_ZBASE32; encoding++)
		try_id(encoding, item);
	for (int scheme = SNOWFLAKE_UUID7; scheme <= SNOWFLAKE_UUID4; scheme++)
		try_wide(scheme, item);
	try_recognising(item);
	try_date(item);
	try_escape(item);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct value_type type = size % 2 ? time_type : id_type(NULL);
	static struct table table;

	if (!file)
		return 0;

	memset(&table, 0, sizeof(table));
	table_open(&table, 0, NULL, file, &type, NULL);
	while (table_next(&table)) {
		for (int column = 0; column < table.width; column++)
			try_cell(table_cell(&table, column));
	}
	table_close(&table);
	fclose(file);
	return 0;
}
