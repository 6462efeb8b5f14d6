// SPDX-License-Identifier: MIT

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "record.h"

/* Any time that the id clock can show, and little enough that sums cannot wrap. */
#define TIME_MS_MAX (2 * SNOWFLAKE_UNIX_MS_MAX)

struct words layout_words(const struct snowflake_layout *l)
{
	struct words words;

	snprintf(words.text, sizeof(words.text),
		 "epoch_ms=%" PRIu64
		 " tick_ms=%u time_bits=%u machine_bits=%u sequence_bits=%u flags=%u",
		 (uint64_t)l->epoch_ms, l->tick_ms, l->time_bits, l->machine_bits, l->sequence_bits,
		 l->flags);
	return words;
}

struct words time_words(uint64_t unix_ms)
{
	time_t seconds = unix_ms / 1000;
	struct tm tm = { 0 };
	struct words words;
	size_t size;

	gmtime_r(&seconds, &tm);
	size = strftime(words.text, sizeof(words.text), "%FT%T", &tm);
	snprintf(words.text + size, sizeof(words.text) - size, ".%03uZ",
		 (unsigned int)(unix_ms % 1000));
	return words;
}

static bool is_plain(char c)
{
	return c > ' ' && c <= '~';
}

void record_escape_host(char out[RECORD_HOST_MAX + 1], const char *name)
{
	size_t size = 0;

	for (name = *name ? name : "-"; *name && size + 4 <= RECORD_HOST_MAX; name++) {
		if (is_plain(*name) && *name != '\\')
			out[size++] = *name;
		else
			size += sprintf(out + size, "\\x%02x", (unsigned char)*name);
	}
	out[size] = '\0';
}

void record_format(const struct record *r, struct sealed *out)
{
	seal(out, "record",
	     "layout %s\n"
	     "machine_id %" PRIu64 "\n"
	     "holder %016" PRIx64 "\n"
	     "start_ms %" PRIu64 "\n"
	     "mark_ms %" PRIu64 "\n"
	     "cloned %d\n"
	     "host %s\n",
	     layout_words(&r->layout).text, r->machine_id, r->holder, r->start_ms, r->mark_ms,
	     r->cloned, r->host);
}

static void take_fields(struct record *r, char *at)
{
	*r = (struct record){ .layout.epoch_ms = seal_field(&at, "epoch_ms=", 10) };
	r->layout.tick_ms = seal_field(&at, "tick_ms=", 10);
	r->layout.time_bits = seal_field(&at, "time_bits=", 10);
	r->layout.machine_bits = seal_field(&at, "machine_bits=", 10);
	r->layout.sequence_bits = seal_field(&at, "sequence_bits=", 10);
	r->layout.flags = seal_field(&at, "flags=", 10);
	r->machine_id = seal_field(&at, "machine_id ", 10);
	r->holder = seal_field(&at, "holder ", 16);
	r->start_ms = seal_field(&at, "start_ms ", 10);
	r->mark_ms = seal_field(&at, "mark_ms ", 10);
	r->cloned = seal_field(&at, "cloned ", 10);

	at = strchrnul(at, ' ');
	for (size_t i = 0; *at && i < RECORD_HOST_MAX && is_plain(at[i + 1]); i++)
		r->host[i] = at[i + 1];
}

static bool is_tick(const struct snowflake_layout *l, uint64_t ms)
{
	return ms >= l->epoch_ms && ms <= TIME_MS_MAX && (ms - l->epoch_ms) % l->tick_ms == 0;
}

int record_parse(struct record *r, const struct sealed *in, struct fault *fault)
{
	const struct snowflake_layout *l = &r->layout;
	char body[SEALED_MAX];
	struct sealed again;
	int err;

	err = unseal(in, "record", body, fault);
	if (err)
		return err;

	/* A record can be written in only one way, so writing it again checks all of the syntax. */
	take_fields(r, body);
	record_format(r, &again);
	if (strcmp(again.text, in->text) != 0)
		return fail(fault, EBADMSG, "it is damaged: a field is malformed");

	if (!snowflake_layout_valid(l) || r->machine_id > snowflake_machine_max(l) || !*r->host ||
	    !is_tick(l, r->start_ms) || !is_tick(l, r->mark_ms) || r->start_ms > r->mark_ms)
		return fail(fault, EBADMSG, "it is damaged: a field is out of range");
	return 0;
}
