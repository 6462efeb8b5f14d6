// SPDX-License-Identifier: MIT

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "../util/clock.h"
#include "../util/message.h"
#include "../util/text.h"
#include "tokens.h"

#define TOKEN_MAX 255
#define TOKENS_MAX 64
#define FILE_MAX 65536
#define REREAD_MS 1000

/* Padded with zeros, so that a comparison takes as long whatever the tokens are. */
struct tokens {
	char list[TOKENS_MAX][TOKEN_MAX + 1];
	int count;
};

static struct tokens tokens;
static const char *file;
static uint64_t read_ms;

/* A fault gives a line's number and never its text, which may be a token. */
static int parse(char *text, struct tokens *found, struct fault *fault)
{
	for (int number = 1; text; number++) {
		const char *token = text_unquote(strsep(&text, "\n"));
		size_t length = 0;

		if (!*token || *token == '#')
			continue;
		while (token[length] > ' ' && token[length] <= '~')
			length++;
		if (token[length] || length > TOKEN_MAX)
			return fail(fault, EINVAL,
				    "%s:%d: a token is up to %d ASCII characters, with no space",
				    file, number, TOKEN_MAX);
		if (found->count == TOKENS_MAX)
			return fail(fault, EINVAL, "%s has over %d tokens", file, TOKENS_MAX);
		memcpy(found->list[found->count++], token, length);
	}
	return 0;
}

static int load(struct fault *fault)
{
	static char text[FILE_MAX];
	struct tokens found = { 0 };
	int err = text_read(file, text, sizeof(text), fault);

	read_ms = clock_now_ms(CLOCK_MONOTONIC);
	if (err >= 0)
		err = parse(text, &found, fault);
	if (!err)
		tokens = found;
	return err;
}

int tokens_use(const char *path, struct fault *fault)
{
	int err;

	file = path;
	err = load(fault);
	if (err || tokens.count)
		return err;
	return fail(fault, EINVAL, "%s holds no token; make one with 'openssl rand -hex 16'", path);
}

static void reload(void)
{
	static struct fault_history history;
	struct fault fault;

	if (load(&fault) && fault_is_news(&history, &fault))
		say("%s; the tokens stay as they were", fault.text);
}

bool tokens_admit(const char *authorization)
{
	char given[TOKEN_MAX + 1] = "";
	bool known = false;

	if (!file)
		return true;
	if (clock_now_ms(CLOCK_MONOTONIC) >= read_ms + REREAD_MS)
		reload();

	if (!authorization || strncasecmp(authorization, "Bearer ", 7) != 0)
		return false;
	authorization += 7 + strspn(authorization + 7, " ");
	if (strlen(authorization) > TOKEN_MAX)
		return false;
	memcpy(given, authorization, strlen(authorization) + 1);

	for (int i = 0; i < tokens.count; i++) {
		/* Volatile, so that the compiler cannot stop at the first difference. */
		volatile char difference = 0;

		for (size_t at = 0; at < sizeof(given); at++)
			difference |= given[at] ^ tokens.list[i][at];
		known |= !difference;
	}
	return known;
}
