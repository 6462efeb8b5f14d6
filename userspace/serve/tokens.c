// SPDX-License-Identifier: MIT

#include <ctype.h>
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

static struct token {
	/* Padded with zeros, so that a comparison takes as long whatever the tokens are. */
	char text[TOKEN_MAX + 1];
	struct account *account;
} tokens[TOKENS_MAX];
static int token_count;
static const char *file;
static uint64_t read_ms;

/* Cuts off the comment and returns it. A # within a word is part of the token. */
static const char *cut_name(char *line)
{
	for (char *at = line; (at = strchr(at, '#')); at++) {
		if (at == line || !isgraph((unsigned char)at[-1])) {
			*at = '\0';
			return text_trim(at + 1);
		}
	}
	return "";
}

/* A fault gives a line's number and never its text, which may be a token. */
static int add_line(char *line, int number, struct fault *fault)
{
	const char *name = cut_name(line), *token = text_unquote(line);
	size_t length = 0;

	if (!*token || *token == '#')
		return 0;
	while (isgraph((unsigned char)token[length]))
		length++;
	if (token[length] || length > TOKEN_MAX)
		return fail(fault, EINVAL,
			    "%s:%d: a token is up to %d ASCII characters, with no space", file,
			    number, TOKEN_MAX);
	if (token_count == TOKENS_MAX)
		return fail(fault, EINVAL, "%s:%d: there are over %d tokens", file, number,
			    TOKENS_MAX);
	tokens[token_count] =
		(struct token){ .account = metrics_account(*name ? name : "unnamed") };
	memcpy(tokens[token_count++].text, token, length);
	return 0;
}

/* A bad line spoils no other. */
static int parse(char *text, struct fault *fault)
{
	int err = 0;

	for (int number = 1; text; number++)
		err = add_line(strsep(&text, "\n"), number, fault) ?: err;
	return err;
}

/* No token outlasts a reading, whatever goes wrong, so one that was revoked cannot go on working. */
static int load(struct fault *fault)
{
	static char text[FILE_MAX];

	token_count = 0;
	read_ms = clock_now_ms(CLOCK_MONOTONIC);
	return text_read(file, text, sizeof(text), fault) ?: parse(text, fault);
}

int tokens_use(const char *path, struct fault *fault)
{
	int err;

	file = path;
	err = load(fault);
	if (err || token_count)
		return err;
	return fail(fault, EINVAL, "%s holds no token; make one with 'openssl rand -hex 16'", path);
}

static void reload(void)
{
	static struct fault_history history;
	struct fault fault;

	if (load(&fault) && fault_is_news(&history, &fault))
		say("%s; tokens in force: %d", fault.text, token_count);
}

struct account *tokens_admit(const char *authorization)
{
	char given[TOKEN_MAX + 1] = "";
	struct account *account = NULL;

	if (!file)
		return metrics_account("");
	if (clock_now_ms(CLOCK_MONOTONIC) >= read_ms + REREAD_MS)
		reload();

	if (!authorization || strncasecmp(authorization, "Bearer ", 7) != 0)
		return NULL;
	authorization += 7 + strspn(authorization + 7, " ");
	if (strlen(authorization) > TOKEN_MAX)
		return NULL;
	memcpy(given, authorization, strlen(authorization) + 1);

	for (int i = 0; i < token_count; i++) {
		/* Volatile, so that the compiler cannot stop at the first difference. */
		volatile char difference = 0;

		for (size_t at = 0; at < sizeof(given); at++)
			difference |= given[at] ^ tokens[i].text[at];
		if (!difference)
			account = tokens[i].account;
	}
	return account;
}
