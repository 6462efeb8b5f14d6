/* SPDX-License-Identifier: MIT */
/*
 * UUIDs, ULIDs and ObjectIds as people bring them. What is wrong with one is told
 * as by parse_id(), in words that follow the text in a message, and is else NULL.
 */
#ifndef INSPECT_WIDE_H
#define INSPECT_WIDE_H

#include <snowflake.h>
#include <stdbool.h>

/* Is @text meant as a UUID, a ULID or an ObjectId? Nothing that could be a decimal id is. */
bool wide_recognise(const char *text, enum snowflake_scheme *scheme);

/* What is wrong with text that looks like a wide value, but is not recognised. */
const char *wide_hint(const char *text);

const char *wide_parse(enum snowflake_scheme scheme, const char *text,
		       struct snowflake_wide *value);

/* "ulid", "objectid", "uuid1" to "uuid8", or "uuid" for one without a known version. */
const char *wide_name(enum snowflake_scheme scheme, const struct snowflake_wide *value);

#endif /* INSPECT_WIDE_H */
