/* SPDX-License-Identifier: MIT */
/* Text files that people write. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stddef.h>

#include "fault.h"

/*
 * Turns the @size bytes at @text into a string without a byte-order mark, whose
 * lines end in LF. @text has room for a NUL. Returns 0 or -EINVAL.
 */
int text_clean(char *text, size_t size, struct fault *fault);

/* Reads a file of less than @room bytes and cleans it. Fails as file_read() does, too. */
int text_read(const char *path, char *text, size_t room, struct fault *fault);

/* Cuts blanks off both ends, no-break spaces among them. */
char *text_trim(char *text);

/* Trims, and then takes off one pair of quotes. What they held stays as it is. */
char *text_unquote(char *text);

/* Takes off every layer of blanks, empty cells and quotes, straight or not. */
char *text_tidy(char *text);

#endif /* UTIL_TEXT_H */
