/* SPDX-License-Identifier: MIT */
/* A block of 16 bytes as text: one big-endian number, in base 62 and of fixed width. */
#ifndef SCRAMBLE_TOKEN_H
#define SCRAMBLE_TOKEN_H

#include <stdint.h>

#define TOKEN_LENGTH 22

struct block {
	uint8_t bytes[16];
};

void token_format(struct block block, char text[TOKEN_LENGTH + 1]);

/* Returns NULL, or what is wrong in words that follow the text in a message. */
const char *token_parse(const char *text, struct block *block);

#endif /* SCRAMBLE_TOKEN_H */
