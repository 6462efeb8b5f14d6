/* SPDX-License-Identifier: MIT */
/* Standard output. A write that fails ends the program, with its cause. */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include "message.h"

PRINTF_LIKE(1) void print(const char *format, ...);

/* A member that follows another in a JSON object. @text has no control characters. */
void print_json_string(const char *key, const char *text);

void output_put(const void *data, size_t size);

/* Writes at once, past the buffer. */
void output_write(const void *data, size_t size);

/* From now on, a reader that goes away ends the program with success. */
void output_allow_closed_pipe(void);

/* Returns @status for main() once all is written. Nothing may print after it. */
int output_close(int status);

#endif /* UTIL_OUTPUT_H */
