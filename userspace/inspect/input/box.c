// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <string.h>

#include "box.h"

/* In UTF-8. */
#define BOX_BYTES 3

#define BARS "│┃║"
#define STROKES "─━═"
#define TOP_CORNERS "┌┏╔╭"
#define LEFT_JOINTS "├┡┣╞╟╠"

/* Does @text begin with one of U+2500 to U+257F? */
static bool is_box(const char *text)
{
	return (!strncmp(text, "\xe2\x94", 2) || !strncmp(text, "\xe2\x95", 2)) && text[2];
}

static bool is_among(const char *text, const char *set)
{
	return is_box(text) && memmem(set, strlen(set), text, BOX_BYTES);
}

/* Strokes go, so that what is left of ClickHouse's top rule is its heading. */
static void translate(char *line, const char *from)
{
	while (*from) {
		if (!is_box(from)) {
			/* An ASCII bar is text here, and must not end its cell. */
			*line++ = *from == '|' ? '!' : *from;
			from++;
			continue;
		}
		if (!is_among(from, STROKES))
			*line++ = '|';
		from += BOX_BYTES;
	}
	*line = '\0';
}

/* ClickHouse puts "1. " before a row. */
static const char *skip_margin(const char *line)
{
	int length = 0;

	sscanf(line, " %*9[0-9]. %n", &length);
	return is_among(line + length, BARS) ? line + length : line + strspn(line, " ");
}

/* DuckDB's, in or below the box. One that says "(40 shown)" is refused, as rows are missing. */
static bool is_count(const char *line)
{
	int length = 0;

	line += strspn(line, "| ");
	sscanf(line, "%*9[0-9] rows %n%*9[0-9] columns%n", &length, &length);
	return length && !line[length + strspn(line + length, "| ")];
}

void box_redraw(struct box *box, char *line)
{
	const char *start, *first = strchr(line, *BARS);
	bool rule, top, joint;
	char *last;

	while (first && !is_box(first))
		first = strchr(first + 1, *BARS);
	if (!first) {
		if (box->seen && is_count(line))
			*line = '\0';
		return;
	}

	start = skip_margin(line);
	rule = first == start && !is_among(first, BARS);
	box->seen |= rule;
	/* Only psql's heading comes before any rule. Other box characters are a cell's text. */
	if (!box->seen && (strchr(line, '|') || !is_among(first, BARS)))
		return;

	top = is_among(start, TOP_CORNERS);
	joint = is_among(start, LEFT_JOINTS);
	translate(line, start);
	/* ClickHouse puts "-- 1.85 quintillion" after a row. */
	last = strrchr(line, '|');
	if (last && *line == '|' && !strncmp(last, "| -- ", strlen("| -- ")))
		last[1] = '\0';
	if ((rule && !line[strspn(line, "| \t")]) || is_count(line))
		*line = '\0';

	if (!rule) {
		box->rows_since_rule++;
		return;
	}
	box->had_subheading |= joint && box->below_top && box->rows_since_rule == 2;
	box->below_top = top && !*line;
	box->rows_since_rule = 0;
}
