// SPDX-License-Identifier: MIT

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../util/message.h"
#include "metrics.h"

#define NAME_SIZE 128

static const unsigned int statuses[] = { 400, 401, 405, 409, 503 };
#define STATUSES (sizeof(statuses) / sizeof(*statuses))

struct account {
	struct account *next;
	char label[2 * NAME_SIZE];
	uint64_t requests, ids, errors[STATUSES];
};

static struct account *accounts;

/* One label that is not UTF-8, or has a bare quote, would spoil the whole scrape. */
static void make_label(char *label, const char *name)
{
	char ascii[NAME_SIZE];

	escape(ascii, sizeof(ascii), name);
	for (name = ascii; *name; name++) {
		if (*name == '"' || *name == '\\')
			*label++ = '\\';
		*label++ = *name;
	}
	*label = '\0';
}

struct account *metrics_account(const char *name)
{
	struct account fresh = { 0 }, **at = &accounts;

	make_label(fresh.label, name);
	while (*at && strcmp((*at)->label, fresh.label) != 0)
		at = &(*at)->next;
	if (!*at) {
		*at = allocated(malloc(sizeof(fresh)));
		**at = fresh;
	}
	return *at;
}

void metrics_count(struct account *account, unsigned int status, uint32_t ids)
{
	account->requests++;
	account->ids += ids;
	for (size_t i = 0; i < STATUSES; i++)
		account->errors[i] += status == statuses[i];
}

static void describe(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP snowflake_serve_%s_total %s\n", name, help);
	fprintf(out, "# TYPE snowflake_serve_%s_total counter\n", name);
}

char *metrics_text(size_t *size)
{
	char *text;
	FILE *out = allocated(open_memstream(&text, size));
	const struct account *at;

	describe(out, "requests", "Requests for ids.");
	for (at = accounts; at; at = at->next)
		fprintf(out, "snowflake_serve_requests_total{token=\"%s\"} %" PRIu64 "\n",
			at->label, at->requests);
	describe(out, "ids", "Ids in answers.");
	for (at = accounts; at; at = at->next)
		fprintf(out, "snowflake_serve_ids_total{token=\"%s\"} %" PRIu64 "\n", at->label,
			at->ids);
	describe(out, "errors", "Requests for ids that were refused.");
	for (at = accounts; at; at = at->next) {
		for (size_t i = 0; i < STATUSES; i++)
			fprintf(out,
				"snowflake_serve_errors_total{token=\"%s\",status=\"%u\"} %" PRIu64
				"\n",
				at->label, statuses[i], at->errors[i]);
	}
	fclose(out);
	return allocated(text);
}
