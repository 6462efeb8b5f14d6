// SPDX-License-Identifier: MIT
/* The arithmetic goes by bytes, since a 32-bit host has no integer of 128 bits. */

#include <string.h>

#include "token.h"

#define BASE 62

static const char digits[BASE + 1] =
	"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/* Divides @block by the base, and returns the remainder. */
static unsigned int pop_digit(struct block *block)
{
	unsigned int rest = 0;

	for (size_t i = 0; i < sizeof(block->bytes); i++) {
		rest = rest << 8 | block->bytes[i];
		block->bytes[i] = rest / BASE;
		rest %= BASE;
	}
	return rest;
}

/* Multiplies @block by the base and adds @digit. Returns what did not fit. */
static unsigned int push_digit(struct block *block, unsigned int digit)
{
	unsigned int carry = digit;

	for (size_t i = sizeof(block->bytes); i--;) {
		carry += block->bytes[i] * BASE;
		block->bytes[i] = carry;
		carry >>= 8;
	}
	return carry;
}

void token_format(struct block block, char text[TOKEN_LENGTH + 1])
{
	text[TOKEN_LENGTH] = '\0';
	for (size_t i = TOKEN_LENGTH; i--;)
		text[i] = digits[pop_digit(&block)];
}

const char *token_parse(const char *text, struct block *block)
{
	if (text[strspn(text, digits)])
		return "is not a token: it has a character that is no letter or digit";
	if (strlen(text) != TOKEN_LENGTH)
		return "is not a token, which has 22 characters";

	/* Were it to wrap, some ids would have two tokens. */
	for (*block = (struct block){ 0 }; *text; text++) {
		if (push_digit(block, strchr(digits, *text) - digits))
			return "is not a token: it is over 128 bits";
	}
	return NULL;
}
