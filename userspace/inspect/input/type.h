/* SPDX-License-Identifier: MIT */
/* Telling by its look what a cell of a table holds. */
#ifndef INSPECT_TYPE_H
#define INSPECT_TYPE_H

#include <stdbool.h>

#include "../../snowflake/format.h"

/* How much a cell looks like what is sought. Only the first can be part of a heading. */
enum likeness {
	LIKE_TEXT,
	/* Data of some sort, such as NULL, 12.50 or 12x. */
	LIKE_DATA,
	/* Valid, but so would be much else, such as 42. */
	LIKE_VALID,
	/* Surely meant as one, though it is not valid, such as 1.75929E+17. */
	LIKE_DAMAGED,
	LIKE_SURE,
};

/* What a command seeks in a table: ids or times. */
struct value_type {
	const char *plural;
	enum likeness (*judge)(const struct value_type *type, const char *cell);
	/* Does a heading with this @name promise them? */
	bool (*is_name)(const char *name);
	/* The keys under which an object of JSON has its own, the best first. */
	const char *const *own_keys;
	const struct format *format;
};

/* Without a @format, they are decimal ids, or wide values that can be recognised. */
struct value_type id_type(const struct format *format);

extern const struct value_type time_type;

/* Does @text match one of the shell @patterns, in any letter case? They end with NULL. */
bool matches_any(const char *text, const char *const *patterns);

#endif /* INSPECT_TYPE_H */
