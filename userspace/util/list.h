/* SPDX-License-Identifier: MIT */
/*
 * A list of items, from arguments or else one a line from a file, read in constant
 * memory and as editors, spreadsheets and PowerShell save it.
 */
#ifndef UTIL_LIST_H
#define UTIL_LIST_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Bytes of UTF-8 in a line, with its padding but without its end. */
#define LIST_LINE_MAX 65536

struct list {
	/* Has any item been refused, or the file been unreadable? */
	bool failed;
	/* Set this to hear nothing of lines that cannot be an item. */
	bool quiet;
	/* That of the line or argument last read, from 1. */
	uint64_t number;
	/* NULL if the items are arguments. */
	FILE *file;
	/* Does the line go on after the piece last read? */
	bool unfinished;

	/* The rest is private. */
	char **words;
	int count;
	/* NULL unless the file is UTF-16. Then @utf8 holds its last character. */
	iconv_t utf16;
	char utf8[sizeof("\ufffd")], *utf8_next, *utf8_end;
	bool after_cr;
	const char *item;
	char line[LIST_LINE_MAX + 2];
};

/* The items are @words, or the lines of @file if there is no word, or only "-". */
void list_init(struct list *list, int count, char **words, FILE *file);

/*
 * The next item, tidied, or NULL at the end. It is good until the next call. Blank
 * lines are skipped, and those that cannot be an item are reported and skipped.
 */
const char *list_next(struct list *list);

/*
 * The next line of the file as it is, blank or not, or NULL. The caller may change it.
 * One of over LIST_LINE_MAX bytes comes in pieces.
 */
char *list_next_piece(struct list *list);

/* If the piece last read did not end its line, refuses the line and makes it blank. */
bool list_refuse_long(struct list *list);

/* Says "line @number: '@item' @words". */
void list_remark_on(const struct list *list, uint64_t number, const char *item, const char *words);

/* The same of the present item, as the reason why it is refused. */
void list_refuse(struct list *list, const char *cause);

#endif /* UTIL_LIST_H */
