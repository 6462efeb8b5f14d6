// SPDX-License-Identifier: MIT
/*
 * strptime() only reads the names of days and months here: it skips spaces, knows
 * neither fractions nor zones by name, and lets 30 February through.
 */

#include <ctype.h>
#include <snowflake.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "date.h"

#define DIGITS "0123456789"

/* Writes @count digits and what follows them. snprintf() would take a quarter of decode's time. */
static char *put_digits(char *at, int count, int value, char after)
{
	for (int i = count; i--; value /= 10)
		at[i] = '0' + value % 10;
	at[count] = after;
	return at + count + 1;
}

struct date_text date_format(int64_t unix_ms)
{
	int ms = (unix_ms % MS_PER_S + MS_PER_S) % MS_PER_S, year;
	time_t seconds = unix_ms / MS_PER_S - (unix_ms < 0 && ms);
	struct date_text date;
	char *at = date.text;
	struct tm tm;

	/* It cannot fail: 64 bits of milliseconds are fewer years than an int holds. */
	gmtime_r(&seconds, &tm);
	year = tm.tm_year + 1900;
	if (year < 0 || year > 9999)
		at += snprintf(at, sizeof(date.text), "%+07d-", year);
	else
		at = put_digits(at, 4, year, '-');
	at = put_digits(at, 2, tm.tm_mon + 1, '-');
	at = put_digits(at, 2, tm.tm_mday, 'T');
	at = put_digits(at, 2, tm.tm_hour, ':');
	at = put_digits(at, 2, tm.tm_min, ':');
	at = put_digits(at, 2, tm.tm_sec, '.');
	*put_digits(at, 3, ms, 'Z') = '\0';
	return date;
}

struct date_text date_format_day(int64_t unix_ms)
{
	struct date_text date = date_format(unix_ms);

	*strchrnul(date.text, 'T') = '\0';
	return date;
}

/* Each take_*() moves *@at past what it reads. */

static bool take_char(const char **at, const char *any_of)
{
	if (!**at || !strchr(any_of, **at))
		return false;
	++*at;
	return true;
}

static bool take_word(const char **at, const char *word)
{
	if (strncasecmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static bool take_digits(const char **at, int least, int most, int *value)
{
	int count = 0, number = 0;

	for (; count < most && isdigit((unsigned char)(*at)[count]); count++)
		number = number * 10 + (*at)[count] - '0';
	if (count < least)
		return false;
	*at += count;
	*value = number;
	return true;
}

/* Two digits, after a colon that ISO 8601's basic format leaves out. */
static bool take_clock_field(const char **at, int *value)
{
	const char *field = *at + (**at == ':');

	if (!take_digits(&field, 2, 2, value))
		return false;
	*at = field;
	return true;
}

/* Not timegm(), which would take most of the time of a backfill. @month can be 13. */
static int64_t month_start(int year, int month)
{
	/* Count from a March before any year, so that a leap day is the last of its year. */
	int months = (year + 400) * 12 + month - 3, years = months / 12;
	int days =
		years * 365 + years / 4 - years / 100 + years / 400 + (months % 12 * 153 + 2) / 5;
	const int days_at_1970 = 865565;

	return (int64_t)(days - days_at_1970) * MS_PER_DAY;
}

/* Stores wall times. */
static const char *take_date(const char **at, struct period *period)
{
	int year, month = 1, day = 1, months = 0;
	char separator[2] = "";

	if (!take_digits(at, 4, 4, &year))
		return DATE_UNKNOWN;

	*separator = **at;
	if (take_char(at, "-/.")) {
		if (!take_digits(at, 1, 2, &month))
			return DATE_UNKNOWN;
		if (!take_char(at, separator))
			months = 1;
	} else if (!take_digits(at, 2, 2, &month)) {
		months = 12;
	}
	/* Only a separator lets the day be one digit. */
	if (!months && !take_digits(at, isdigit((unsigned char)*separator) ? 2 : 1, 2, &day))
		return DATE_UNKNOWN;
	if (isdigit((unsigned char)**at) || (months && **at && **at != ' '))
		return DATE_UNKNOWN;

	if (month < 1 || month > 12)
		return "names a month that does not exist; the order is year, month, day";
	period->first_ms = month_start(year, month) + (int64_t)(day - 1) * MS_PER_DAY;
	if (day < 1 || period->first_ms >= month_start(year, month + 1))
		return "names a day that its month does not have";
	period->last_ms =
		(months ? month_start(year, month + months) : period->first_ms + MS_PER_DAY) - 1;
	return NULL;
}

/* Digits past the millisecond are dropped, as they were when the id was made. */
static int take_fraction(const char **at, struct date *date)
{
	int ms = 0, digit;

	for (int weight = 100; take_digits(at, 1, 1, &digit); weight /= 10) {
		ms += digit * weight;
		date->unit_ms = weight ?: 1;
	}
	return ms;
}

/* Narrows a day to a millisecond of it. */
static const char *take_time(const char **at, struct date *date)
{
	int hour, minute = 0, second = 0, ms = 0;

	if (date->unit_ms != MS_PER_DAY || !take_digits(at, 1, 2, &hour))
		return DATE_UNKNOWN;

	date->unit_ms = MS_PER_HOUR;
	if (take_clock_field(at, &minute))
		date->unit_ms = take_clock_field(at, &second) ? MS_PER_S : MS_PER_MINUTE;
	if (date->unit_ms == MS_PER_S && take_char(at, ".,")) {
		if (!isdigit((unsigned char)**at))
			return DATE_UNKNOWN;
		ms = take_fraction(at, date);
	}

	ms += hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_S;
	if (second == 60)
		return "names a leap second, which Unix time does not have; write 59.999";
	if (minute > 59 || second > 59 || ms > MS_PER_DAY)
		return "names a time of day that does not exist";
	date->period.first_ms += ms;
	date->period.last_ms = date->period.first_ms;
	return NULL;
}

/* Stores wall times, which for a relative date count from the start of today. */
static const char *take_wall_time(const char **at, struct date *date)
{
	size_t digits = strspn(*at, DIGITS);
	const char *fault;

	*date = (struct date){ { 0, MS_PER_DAY - 1 }, MS_PER_DAY, .relative = digits < 4 };
	if (digits == 1 || digits == 2) {
		if ((*at)[digits] && strchr("/.-", (*at)[digits]))
			return "is ambiguous, as either the day or the month may come first; write YYYY-MM-DD";
		return (*at)[digits] == ':' ? take_time(at, date) : DATE_UNKNOWN;
	}

	if (!digits && take_word(at, "yesterday")) {
		date->period = (struct period){ -MS_PER_DAY, -1 };
	} else if (digits || !take_word(at, "today")) {
		fault = take_date(at, &date->period);
		if (fault)
			return fault;
		date->unit_ms = date->period.last_ms - date->period.first_ms + 1;
	}

	if (**at && isdigit((unsigned char)(*at)[1]) && take_char(at, "Tt "))
		return take_time(at, date);
	return NULL;
}

/* Turns wall times into Unix times. */
static const char *place(struct date *date, const struct zone *zone)
{
	struct period *period = &date->period;
	int64_t today_ms = 0, end_ms;
	int showings;

	if (date->relative)
		today_ms = round_down(zone_wall_time(zone, date_now()), MS_PER_DAY);

	showings = zone_unix_time(zone, today_ms + period->first_ms, &period->first_ms);
	if (date->unit_ms >= MS_PER_DAY) {
		zone_unix_time(zone, today_ms + period->last_ms + 1, &end_ms);
		period->last_ms = end_ms - 1;
		return NULL;
	}

	period->last_ms = period->first_ms;
	date->repeated = showings > 1;
	return showings ? NULL : "names a time that the zone skipped when its clocks went forward";
}

static const char *instant(struct date *date, int64_t unix_ms)
{
	*date = (struct date){ { unix_ms, unix_ms }, .unit_ms = 1, .zoned = true };
	return NULL;
}

/* Twitter and date(1) put the time before the year. Copies it, with any zone, to @clock. */
static const char *take_late_year(const char *text, struct tm *tm, struct date_text *clock)
{
	char time[20], zone[8] = "";
	int length = 0;

	text = strptime(text, "%b %d ", tm);
	if (!text || sscanf(text, "%19[0-9:.] %n", time, &length) != 1 || !strchr(time, ':'))
		return NULL;
	text += length;
	if (!isdigit((unsigned char)*text) && sscanf(text, "%7s%n", zone, &length) == 1)
		text += length;
	snprintf(clock->text, sizeof(clock->text), " %s%s%s", time, *zone ? " " : "", zone);
	return strptime(text, " %Y", tm);
}

/* Reads a day whose month has a name, and returns what follows its year, or NULL. */
static const char *take_named_day(const char *text, struct tm *tm, struct date_text *clock)
{
	static const char *const forms[] = { "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y",
					     NULL };
	const char *rest;

	/* All that ISO 8601 and ids pay. */
	if (strspn(text, DIGITS) > 2)
		return NULL;
	rest = strptime(text, "%a", tm);
	if (rest)
		text = rest + strspn(rest, ", ");

	rest = take_late_year(text, tm, clock);
	for (const char *const *form = forms; !rest && *form; form++) {
		*clock->text = '\0';
		rest = strptime(text, *form, tm);
	}
	/* In 14-Feb-20, either number could be the year. */
	return rest && tm->tm_year + 1900 >= 1000 ? rest : NULL;
}

size_t date_named_length(const char *text)
{
	struct date_text clock;
	struct tm tm = { 0 };

	return (take_named_day(text, &tm, &clock) ?: text) - text;
}

/* Rewrites "14 Feb 2020 19:00" in @iso, or returns @text as it is. */
static const char *from_named(const char *text, char *iso, int size)
{
	struct date_text clock;
	struct tm tm = { 0 };
	const char *rest = take_named_day(text, &tm, &clock);

	if (!rest || snprintf(iso, size, "%d-%02d-%02d%s%s", tm.tm_year + 1900, tm.tm_mon + 1,
			      tm.tm_mday, clock.text, rest + (*rest == ',')) >= size)
		return text;
	return iso;
}

const char *date_parse(const char *text, const struct zone *zone, struct date *date)
{
	struct zone named = { 0 };
	char iso[128];
	const char *fault;
	uint64_t unix_ms;

	if (!strcasecmp(text, "now"))
		return instant(date, date_now());
	if (*text == '@') {
		if (snowflake_parse(SNOWFLAKE_DEC, text + 1, &unix_ms) || unix_ms > INT64_MAX)
			return "is not a whole number of milliseconds since 1970, below 2^63";
		return instant(date, unix_ms);
	}

	text = from_named(text, iso, sizeof(iso));
	fault = take_wall_time(&text, date);
	if (!fault && *text) {
		take_char(&text, " ");
		fault = zone_parse(text, &named);
		zone = &named;
	}
	date->zoned = zone;
	return fault ?: place(date, zone ?: &named);
}

const char *date_parse_cell(const char *text, const struct zone *zone, struct date *date)
{
	size_t digits = strspn(text, DIGITS);
	const char *rest = text + digits;
	int64_t ms = 0;

	if (!*text)
		return "is empty";
	/* From 1973 to 2286 as seconds, and from 1973 on as milliseconds. */
	if ((digits == 12 || digits == 13) && !*rest)
		return instant(date, strtoll(text, NULL, 10));
	if (digits != 9 && digits != 10)
		return date_parse(text, zone, date);

	*date = (struct date){ .unit_ms = MS_PER_S, .zoned = true };
	if (take_char(&rest, "."))
		ms = take_fraction(&rest, date);
	date->period.first_ms = date->period.last_ms = strtoll(text, NULL, 10) * MS_PER_S + ms;
	return *rest ? DATE_UNKNOWN : NULL;
}
