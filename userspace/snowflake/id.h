/* SPDX-License-Identifier: MIT */
/*
 * Ids as people give them. parse_id() returns NULL, or what is wrong in words
 * that follow the text in a message, and are good until its next call.
 */
#ifndef CLI_ID_H
#define CLI_ID_H

#include <snowflake.h>
#include <stdbool.h>

#define DIGITS "0123456789"

/* A decimal id may also be 123L, 123n, Instagram's MEDIA_USER, or a post's address. */
const char *parse_id(enum snowflake_encoding encoding, const char *text, uint64_t *id);

/* The preset of the site, if @text is the address of a post; else NULL. */
const char *id_site(const char *text);

/* Is it written as 1.75929E+17, with the decimal point or comma of any locale? */
bool is_scientific(const char *text);

/* Whether a column of ids ends in more zeros than chance would give it. Begins zeroed. */
struct id_zeros {
	uint64_t count;
	bool broken;
};

void id_zeros_add(struct id_zeros *zeros, uint64_t id);

/* Gives a notice if it does. */
void id_zeros_report(const struct id_zeros *zeros);

#endif /* CLI_ID_H */
