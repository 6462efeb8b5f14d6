// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "../util/message.h"
#include "id.h"

bool is_scientific(const char *text)
{
	if (!strspn(text, DIGITS))
		return false;

	text += strspn(text, DIGITS ".,");
	if (*text != 'e' && *text != 'E')
		return false;

	text += text[1] == '+' ? 2 : 1;
	return *text && strlen(text) <= 3 && !text[strspn(text, DIGITS)];
}

/* 175928847299117056.0, as a data frame writes a column that has gaps. */
static bool is_float(const char *text)
{
	size_t digits = strspn(text, DIGITS);

	return digits && !strcmp(text + digits, ".0");
}

/* The id is the first part of the path that follows what @before matches. */
static const struct site {
	const char *before;
	const char *preset;
} sites[] = {
	{ "*discord*.com/channels/*/*", "discord" },
	{ "*.*/users/*/statuses", "mastodon" },
	{ "*.*/@*", "mastodon" },
	{ "*.*/web/@*", "mastodon" },
	{ "*.*/deck/@*", "mastodon" },
	{ "*.*/*/status", "twitter" },
	{ "*.*/*/statuses", "twitter" },
	{ "*.*/i/web/status", "twitter" },
	{ NULL, NULL },
};

/* Stores where in the address @text the id begins. */
static const struct site *find_site(const char *text, const char **id)
{
	const char *scheme = strstr(text, "://"), *start = scheme ? scheme + 3 : text;
	char before[256];

	if (strchr(text, ' '))
		return NULL;
	for (const char *slash = strchr(start, '/'); slash; slash = strchr(slash + 1, '/')) {
		size_t length = slash - start, digits = strspn(slash + 1, DIGITS);

		if (length >= sizeof(before) || !digits || !strchr("/?#", slash[1 + digits]))
			continue;
		*(char *)mempcpy(before, start, length) = '\0';
		*id = slash + 1;
		for (const struct site *site = sites; site->before; site++) {
			if (!fnmatch(site->before, before, FNM_PATHNAME | FNM_CASEFOLD))
				return site;
		}
	}
	return NULL;
}

const char *id_site(const char *text)
{
	const struct site *site = find_site(text, &text);

	return site ? site->preset : NULL;
}

/* Where the digits begin, if they stand in something that is known to hold an id. */
static const char *unwrap(const char *text)
{
	size_t digits = strspn(text, DIGITS);
	const char *rest = text + digits;

	if (digits && (!strcmp(rest, "L") || !strcmp(rest, "n")))
		return text;
	/* No media id is shorter, and so neither 1_000 nor most damaged ids pass for one. */
	if (digits >= 17 && *rest == '_' && strspn(rest + 1, DIGITS) >= 3 &&
	    !rest[1 + strspn(rest + 1, DIGITS)])
		return text;
	return find_site(text, &text) ? text : NULL;
}

static int parse_wrapped(const char *text, uint64_t *id)
{
	char digits[SNOWFLAKE_TEXT_SIZE + 1];

	text = unwrap(text);
	if (!text)
		return -EINVAL;

	/* One digit more than an id has is kept, and is over 64 bits. */
	while (text[0] == '0' && strspn(text, DIGITS) > 1)
		text++;
	snprintf(digits, sizeof(digits), "%.*s", (int)strspn(text, DIGITS), text);
	return snowflake_parse(SNOWFLAKE_DEC, digits, id);
}

static const char *explain_negative(const char *digits)
{
	static char words[160];
	uint64_t size;

	if ((snowflake_parse(SNOWFLAKE_DEC, digits, &size) && parse_wrapped(digits, &size)) ||
	    !size || size > 1ULL << 63)
		return "is negative, which no id is";

	snprintf(
		words, sizeof(words),
		"is negative, as a signed 64-bit column shows an id whose top bit is set; unsigned, it is %" PRIu64,
		-size);
	return words;
}

const char *parse_id(enum snowflake_encoding encoding, const char *text, uint64_t *id)
{
	int err;

	if (encoding == SNOWFLAKE_HEX && !strncasecmp(text, "0x", 2))
		err = snowflake_parse(encoding, text + 2, id);
	else
		err = snowflake_parse(encoding, text, id);
	if (err == -EINVAL && encoding == SNOWFLAKE_DEC)
		err = parse_wrapped(text, id);

	if (!err)
		return NULL;
	if (err == -ERANGE)
		return "is over 64 bits";
	if (!*text)
		return "is empty";
	if (text[0] == '-' && strspn(text + 1, DIGITS))
		return explain_negative(text + 1);
	if (is_scientific(text))
		return "is an id that a spreadsheet has rounded; export the column again, as text";
	if (is_float(text))
		return "has been through floating point, which rounds ids; export it as text";
	if (!text[strspn(text, DIGITS " \t,;.")] && strpbrk(text, " \t,;."))
		return "has a separator in it; give one whole id a line, with nothing between its digits";
	if (strstr(text, "://"))
		return "is not the address of a tweet, a Discord message or a Mastodon post";
	if (encoding == SNOWFLAKE_DEC)
		return "has a character that is not a decimal digit";
	return "has a character that this format does not use";
}

/* A spreadsheet keeps 15 digits, and JavaScript about 17, so shorter ids tell nothing. */
void id_zeros_add(struct id_zeros *zeros, uint64_t id)
{
	if (zeros->broken || id < 1000000000000000)
		return;
	zeros->broken = id % 10;
	for (; id % 10 == 0; id /= 10)
		zeros->count++;
}

/* Even among ids whose low bits are all 0, each zero has a chance of only 1 in 5. */
void id_zeros_report(const struct id_zeros *zeros)
{
	if (!zeros->broken && zeros->count >= 6)
		say("every long id ends in zeros, so a spreadsheet or JavaScript has probably rounded them, and their low bits are wrong; export them again, as text");
}
