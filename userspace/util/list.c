// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "list.h"
#include "message.h"
#include "text.h"

/*
 * UCS-2 is built into glibc, where UTF-16 is a module that a small image may lack. It only
 * misses the characters above U+FFFF. A converter has no state, so all lists share it.
 */
static iconv_t utf16_converter(bool little)
{
	static iconv_t converters[2];

	if (!converters[little])
		converters[little] = iconv_open("UTF-8", little ? "UCS-2LE" : "UCS-2BE");
	if ((intptr_t)converters[little] == -1)
		die(EXIT_FAILURE, "cannot read UTF-16: %m");
	return converters[little];
}

/* No UTF-8 holds the bytes 0xfe and 0xff, so one of them tells of UTF-16. */
static void detect_encoding(struct list *list)
{
	int first = getc(list->file), second;

	if (first == 0xfe || first == 0xff) {
		second = getc(list->file);
		if (second == (first ^ 1)) {
			list->utf16 = utf16_converter(first == 0xff);
			return;
		}
		/* ISO C promises only one byte of pushback, but glibc and musl give more. */
		ungetc(second, list->file);
	}
	ungetc(first, list->file);
}

void list_init(struct list *list, int count, char **words, FILE *file)
{
	*list = (struct list){ .words = words, .count = count };
	if (!count || (count == 1 && !strcmp(words[0], "-"))) {
		if (fileno(file) == STDIN_FILENO && isatty(STDIN_FILENO))
			say("type or paste the lines, and end with Ctrl-D");
		list->file = file;
		detect_encoding(list);
	}
}

/* A byte of UTF-8, or EOF. */
static int read_byte(struct list *list)
{
	char unit[2], *in = unit, *out = list->utf8;
	size_t length, room = sizeof(list->utf8);

	if (!list->utf16)
		return getc_unlocked(list->file);

	if (list->utf8_next == list->utf8_end) {
		length = fread_unlocked(unit, 1, sizeof(unit), list->file);
		if (!length)
			return EOF;
		if (iconv(list->utf16, &in, &length, &out, &room) == (size_t)-1)
			out = stpcpy(out, "\ufffd");
		list->utf8_next = list->utf8;
		list->utf8_end = out;
	}
	return (unsigned char)*list->utf8_next++;
}

/* The same, but with '\n' for each LF, CRLF and CR. It never reads ahead. */
static int read_char(struct list *list)
{
	int c = read_byte(list);

	if (c == '\n' && list->after_cr)
		c = read_byte(list);
	list->after_cr = c == '\r';
	return list->after_cr ? '\n' : c;
}

/* Skips the rest of a line that is refused, and leaves it blank. */
static void drop_line(struct list *list, const char *cause)
{
	int c;

	if (!list->quiet)
		say("line %" PRIu64 " %s", list->number, cause);
	while ((c = read_char(list)) != '\n' && c != EOF)
		;
	list->failed = true;
	list->unfinished = false;
	*list->line = '\0';
}

char *list_next_piece(struct list *list)
{
	size_t length = 0;
	int c = EOF;

	if (feof_unlocked(list->file))
		return NULL;

	list->number += !list->unfinished;
	while (length <= LIST_LINE_MAX && (c = read_char(list)) != '\n' && c != EOF && c)
		list->line[length++] = c;
	list->line[length] = '\0';
	list->unfinished = length > LIST_LINE_MAX;
	if (!c)
		drop_line(list, "has a NUL byte; save the list as UTF-8 text");

	/* What came before an error may be half an id. */
	if (ferror_unlocked(list->file)) {
		say("cannot read line %" PRIu64 ": %s", list->number, strerror(errno));
		list->failed = true;
		return NULL;
	}
	return c != EOF || length ? list->line : NULL;
}

bool list_refuse_long(struct list *list)
{
	if (!list->unfinished)
		return false;
	drop_line(list, "is longer than 65536 bytes");
	return true;
}

const char *list_next(struct list *list)
{
	if (!list->file) {
		if (list->number == (uint64_t)list->count)
			return NULL;
		list->item = text_tidy(list->words[list->number++]);
		return list->item;
	}

	while (list_next_piece(list)) {
		list_refuse_long(list);
		list->item = text_tidy(list->line);
		if (*list->item)
			return list->item;
	}
	return NULL;
}

void list_remark_on(const struct list *list, uint64_t number, const char *item, const char *words)
{
	struct stat file;

	if (!list->file && item[strspn(item, "0123456789")] && !stat(item, &file) &&
	    !S_ISDIR(file.st_mode))
		words = "is a file; give it on standard input, with < before its name";
	say("%s %" PRIu64 ": " QUOTED " %s", list->file ? "line" : "argument", number, item, words);
}

void list_refuse(struct list *list, const char *cause)
{
	list_remark_on(list, list->number, list->item, cause);
	list->failed = true;
}
