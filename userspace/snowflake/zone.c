// SPDX-License-Identifier: MIT
/* The rules of a named zone are libc's, which takes the name only through TZ. */

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "../util/message.h"
#include "zone.h"

#define ZONE_DIRECTORY "/usr/share/zoneinfo"

/* libc would take an unknown name for UTC. */
static bool zone_exists(const char *name)
{
	char path[PATH_MAX], magic[4];
	bool found;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", getenv("TZDIR") ?: ZONE_DIRECTORY, name);
	file = strchr(name, '.') ? NULL : fopen(path, "re");
	if (!file)
		return false;
	found = fread(magic, sizeof(magic), 1, file) && !memcmp(magic, "TZif", sizeof(magic));
	fclose(file);
	return found;
}

static bool select_zone(const char *name)
{
	static char selected[64];

	if (!strcmp(name, selected))
		return true;
	if (strlen(name) >= sizeof(selected) || !zone_exists(name) || setenv("TZ", name, 1))
		return false;

	tzset();
	snprintf(selected, sizeof(selected), "%s", name);
	return true;
}

static const char *parse_offset(const char *text, int *offset_ms)
{
	const char *digits = text + 1, *rest = digits + strspn(digits, "0123456789");
	int length = rest - digits, hours, minutes = 0;

	if ((*text != '+' && *text != '-') || length < 1 || length == 3 || length > 4)
		return DATE_UNKNOWN;

	hours = strtol(digits, NULL, 10);
	if (length == 4) {
		minutes = hours % 100;
		hours /= 100;
	} else if (*rest == ':' && strspn(rest + 1, "0123456789") == 2) {
		minutes = strtol(rest + 1, NULL, 10);
		rest += 3;
	}
	if (*rest)
		return DATE_UNKNOWN;
	if (hours > 23 || minutes > 59)
		return "has an offset that does not exist";

	*offset_ms = (*text == '-' ? -1 : 1) * (hours * 60 + minutes) * MS_PER_MINUTE;
	return NULL;
}

const char *zone_parse(const char *text, struct zone *zone)
{
	*zone = (struct zone){ 0 };
	if (!strcasecmp(text, "Z"))
		return NULL;
	if (!strncasecmp(text, "UTC", 3) || !strncasecmp(text, "GMT", 3))
		return text[3] ? parse_offset(text + 3, &zone->offset_ms) : NULL;
	if (!isalpha((unsigned char)*text))
		return parse_offset(text, &zone->offset_ms);

	zone->name = text;
	if (!strcasecmp(text, "AM") || !strcasecmp(text, "PM"))
		return "ends in AM or PM; use the 24-hour clock";
	if (!select_zone(text))
		return "names no time zone in " ZONE_DIRECTORY
		       "; write one as Europe/Berlin, UTC or +02:00";
	return NULL;
}

const struct zone *zone_option(const char *text)
{
	static struct zone zone;

	if (zone_parse(text, &zone))
		die(EXIT_USAGE,
		    "--zone " QUOTED
		    " is not a time zone of this system, such as Europe/Berlin, UTC or +02:00",
		    text);
	return &zone;
}

static int offset_at(const struct zone *zone, int64_t unix_ms)
{
	time_t seconds = round_down(unix_ms, MS_PER_S) / MS_PER_S;
	struct tm tm;

	if (!zone->name || !select_zone(zone->name) || !localtime_r(&seconds, &tm))
		return zone->offset_ms;
	return tm.tm_gmtoff * MS_PER_S;
}

int64_t zone_wall_time(const struct zone *zone, int64_t unix_ms)
{
	return unix_ms + offset_at(zone, unix_ms);
}

/* Not mktime(), which does not tell of a time that was skipped or repeated. */
int zone_unix_time(const struct zone *zone, int64_t wall_ms, int64_t *unix_ms)
{
	int before = offset_at(zone, wall_ms - MS_PER_DAY);
	int after = offset_at(zone, wall_ms + MS_PER_DAY);
	bool early, late;

	*unix_ms = wall_ms - before;
	if (before == after)
		return 1;

	early = offset_at(zone, wall_ms - before) == before;
	late = offset_at(zone, wall_ms - after) == after;
	if (late && !early)
		*unix_ms = wall_ms - after;
	return early + late;
}
