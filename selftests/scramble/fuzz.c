// SPDX-License-Identifier: GPL-2.0-only
/* A libFuzzer target. Its input is taken as a key file, as a token and as a block. */

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../../userspace/scramble/key.h"
#include "../../userspace/scramble/token.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), token[TOKEN_LENGTH + 1];
	uint8_t key[KEY_SIZE];
	struct block block;

	if (!key_parse(data, size, key))
		assert(size == KEY_SIZE || size >= 2 * (size_t)KEY_SIZE);

	/* A block has one token, and a token one block. */
	if (!token_parse(text, &block)) {
		token_format(block, token);
		assert(!strcmp(token, text));
	}
	if (size >= sizeof(block)) {
		memcpy(&block, data, sizeof(block));
		token_format(block, token);
		assert(!token_parse(token, &block) && !memcmp(&block, data, sizeof(block)));
	}
	free(text);
	return 0;
}
