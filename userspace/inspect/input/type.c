// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../../snowflake/date.h"
#include "../../snowflake/id.h"
#include "type.h"
#include "wide.h"

/* Unix milliseconds have 13 digits, and even js53's ids pass that in their first month. */
#define ID_DIGITS 14
#define ID_LEAST 10000000000000ULL

struct census {
	size_t length, digits, longest_run, spaces;
};

static struct census count_characters(const char *text)
{
	struct census census = { 0 };
	size_t run = 0;

	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		/* East Asian keyboards type U+FF10 to U+FF19. */
		bool wide = c[0] == 0xef && c[1] == 0xbc && c[2] >= 0x90 && c[2] <= 0x99;
		bool digit = wide || isdigit(*c);

		census.length++;
		census.digits += digit;
		census.spaces += *c == ' ';
		run = digit ? run + 1 : 0;
		if (run > census.longest_run)
			census.longest_run = run;
		c += wide ? 2 : 0;
	}
	return census;
}

bool matches_any(const char *text, const char *const *patterns)
{
	for (; *patterns; patterns++) {
		if (!fnmatch(*patterns, text, FNM_CASEFOLD))
			return true;
	}
	return false;
}

/* Is it a value, however damaged, rather than a name or a title? */
static bool is_data(const char *text, struct census census)
{
	static const char *const gaps[] = {
		"null",	 "nan",	 "n/a",	     "na",     "none", "nil",	"undefined", "inf",
		"\\\\N", "#n/a", "infinity", "#*[!?]", "###*", "*://*", NULL,
	};
	bool begins_with_word = isalpha((unsigned char)*text) && census.spaces;

	if (*text && !census.spaces && matches_any(text, gaps))
		return true;
	if (2 * census.digits > census.length)
		return !begins_with_word || census.longest_run > 8;
	if (census.longest_run > 8)
		return census.spaces < 2;
	/* What is left of a UUID or the like. */
	return census.length >= 16 && census.digits >= 3 && !strpbrk(text, " _.");
}

/* Only a whole date counts: 2583 could be a year, and 5:20 a time of today. */
static bool is_date(const char *text)
{
	struct date date;

	return text[strspn(text, DIGITS)] && !date_parse(text, NULL, &date) && !date.relative &&
	       date.unit_ms <= MS_PER_DAY;
}

static bool is_id_name(const char *name)
{
	static const char *const names[] = { "id", "*_id", "*_id_str", NULL };
	size_t length = strlen(name);

	return !strchr(name, ' ') && (matches_any(name, names) ||
				      (length > 2 && islower((unsigned char)name[length - 3]) &&
				       !strcmp(name + length - 2, "Id")));
}

/* Most short words are numbers in these formats. */
static enum likeness judge_encoded(const struct format *format, const char *cell)
{
	size_t length = strlen(cell);
	uint64_t id;

	if (!strcasecmp(cell, "id"))
		return LIKE_TEXT;
	if (!parse_id(format->encoding, cell, &id))
		return id >= ID_LEAST ? LIKE_SURE : LIKE_VALID;
	if (length >= 8 && !strchr(cell, ' ') && strpbrk(cell, DIGITS) && !is_date(cell))
		return LIKE_DATA;
	return is_data(cell, count_characters(cell)) ? LIKE_DATA : LIKE_TEXT;
}

static bool is_wide(const struct format *format, const char *cell, bool *valid)
{
	enum snowflake_scheme scheme;
	struct snowflake_wide value;
	bool recognised = wide_recognise(cell, &scheme);

	*valid = (format || recognised) &&
		 !wide_parse(format ? format->scheme : scheme, cell, &value);
	return *valid || (recognised && count_characters(cell).digits >= 8);
}

static enum likeness judge_id(const struct value_type *type, const char *cell)
{
	const struct format *format = type->format;
	struct census census = count_characters(cell);
	bool wide = format && format->wide, valid;
	const char *point = strchr(cell, '.');
	uint64_t id;

	if (format && !wide && format->encoding != SNOWFLAKE_DEC)
		return judge_encoded(format, cell);
	if ((!format || wide) && is_wide(format, cell, &valid))
		return valid ? LIKE_SURE : LIKE_DAMAGED;
	if (!parse_id(SNOWFLAKE_DEC, cell, &id))
		return wide ? LIKE_DATA : id >= ID_LEAST ? LIKE_SURE : LIKE_VALID;

	if (!wide && is_scientific(cell) &&
	    strtol(strpbrk(cell, "eE") + 1, NULL, 10) >= ID_DIGITS - 1)
		return LIKE_DAMAGED;
	/* Dates and fractions have many digits too. */
	if (!wide && census.digits >= ID_DIGITS && census.digits + 3 >= census.length &&
	    !(point && point - cell < ID_DIGITS) && !is_date(cell))
		return LIKE_DAMAGED;
	return is_data(cell, census) ? LIKE_DATA : LIKE_TEXT;
}

struct value_type id_type(const struct format *format)
{
	/* Twitter added id_str because JavaScript rounds id. */
	static const char *const own_keys[] = { "id_str", "id", "_id", NULL };

	return (struct value_type){ "ids", judge_id, is_id_name, own_keys, format };
}

static bool is_time_name(const char *name)
{
	static const char *const names[] = { "*_at",	   "*time",    "*date",
					     "*timestamp", "created*", NULL };

	return !strchr(name, ' ') && matches_any(name, names);
}

static enum likeness judge_time(const struct value_type *type __attribute__((unused)),
				const char *cell)
{
	static const char *const dates[] = {
		"[0-9]*[-/.][0-9]*[-/.][0-9]*",
		"[0-9]*[- ][a-z][a-z][a-z][- ][0-9][0-9]*",
		"[a-z][a-z][a-z]* [0-9]*:[0-9][0-9]:[0-9][0-9] *[0-9][0-9][0-9][0-9]",
		NULL,
	};
	struct census census = count_characters(cell);
	struct date date;

	if (!date_parse_cell(cell, NULL, &date))
		return is_date(cell) || census.longest_run > 8 ? LIKE_SURE : LIKE_VALID;
	/* No UUID is a date, and no IP address. */
	if (census.length < 36 && census.longest_run < 7 && matches_any(cell, dates) &&
	    fnmatch("*.*.*.*", cell, 0))
		return LIKE_DAMAGED;
	return is_data(cell, census) ? LIKE_DATA : LIKE_TEXT;
}

static const char *const own_times[] = { "created_at", "timestamp", NULL };

const struct value_type time_type = { "times", judge_time, is_time_name, own_times, NULL };
