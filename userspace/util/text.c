// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "file.h"
#include "text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n\v\f"

static const char *const wide_blanks[] = {
	"\ufeff", /* a byte-order mark, on any line of files that were joined */
	"\u00a0", "\u202f", "\u2009", "\u3000", /* spaces from web pages and word processors */
	"\u200b", "\u200e", "\u200f", "\u2060", /* and marks of no width */
	NULL,
};

/* text_unquote() knows only the first of these. */
#define STRAIGHT_QUOTES 2

static const struct quotes {
	const char *open, *close;
} quotes[] = {
	{ "\"", "\"" },
	{ "'", "'" },
	{ "`", "`" },
	{ "\u201c", "\u201d" },
	{ "\u2018", "\u2019" },
	/* How a CSV file keeps a spreadsheet from rounding a number. */
	{ "=\"", "\"" },
};

/* What is left of a text. */
struct span {
	char *start, *end;
};

int text_clean(char *text, size_t size, struct fault *fault)
{
	const char *in = text;

	if (memchr(text, '\0', size))
		return fail(fault, EINVAL, "it holds NUL bytes; if it is UTF-16, save it as UTF-8");
	text[size] = '\0';

	if (!strncmp(in, BYTE_ORDER_MARK, 3))
		in += 3;
	for (; *in; in++) {
		if (*in != '\r')
			*text++ = *in;
		else if (in[1] != '\n')
			*text++ = '\n';
	}
	*text = '\0';
	return 0;
}

int text_read(const char *path, char *text, size_t room, struct fault *fault)
{
	ssize_t size = file_read(path, text, room, fault);

	if (size < 0)
		return size;
	if (text_clean(text, size, fault))
		return fail(fault, EINVAL, "%s: %s", path, fault->text);
	return 0;
}

/* Takes @head and @tail off the text if it has them both. */
static bool strip(struct span *s, const char *head, const char *tail)
{
	size_t before = strlen(head), after = strlen(tail);

	if ((size_t)(s->end - s->start) < before + after || memcmp(s->start, head, before) != 0 ||
	    memcmp(s->end - after, tail, after) != 0)
		return false;

	s->start += before;
	s->end -= after;
	return true;
}

/* Takes off wide blanks and the characters in @ascii. */
static void strip_padding(struct span *s, const char *ascii)
{
	const char *const *blank;

	do {
		while (s->start < s->end && strchr(ascii, *s->start))
			s->start++;
		while (s->start < s->end && strchr(ascii, s->end[-1]))
			s->end--;

		blank = wide_blanks;
		while (*blank && !strip(s, *blank, "") && !strip(s, "", *blank))
			blank++;
	} while (*blank);
}

/* Takes off one pair, of the first @count in the table. */
static bool strip_quotes(struct span *s, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strip(s, quotes[i].open, quotes[i].close))
			return true;
	}
	return false;
}

static char *cut(const struct span *s)
{
	*s->end = '\0';
	return s->start;
}

char *text_trim(char *text)
{
	struct span s = { text, text + strlen(text) };

	strip_padding(&s, BLANKS);
	return cut(&s);
}

char *text_unquote(char *text)
{
	struct span s = { text, text + strlen(text) };

	strip_padding(&s, BLANKS);
	strip_quotes(&s, STRAIGHT_QUOTES);
	return cut(&s);
}

static bool is_plain(char c)
{
	return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

char *text_tidy(char *text)
{
	struct span s = { text, text + strlen(text) };

	if (is_plain(*text) && is_plain(s.end[-1]))
		return text;

	/* A comma or a semicolon is an empty cell, and ^Z ends a DOS file. */
	do {
		strip_padding(&s, BLANKS ",;\032");
	} while (strip_quotes(&s, sizeof(quotes) / sizeof(*quotes)));
	return cut(&s);
}
