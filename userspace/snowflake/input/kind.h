/* SPDX-License-Identifier: MIT */
/* Telling by its look what a cell of a table holds. */
#ifndef CLI_KIND_H
#define CLI_KIND_H

#include <stdbool.h>

#include "../common/format.h"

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

struct kind {
	const char *plural;
	enum likeness (*judge)(const struct kind *kind, const char *cell);
	/* Does a heading with this @name promise them? */
	bool (*is_name)(const char *name);
	/* The keys under which an object of JSON has its own, the best first. */
	const char *const *own_keys;
	const struct format *format;
};

/* Without a @format, they are decimal ids, or wide values that can be recognised. */
struct kind kind_of_ids(const struct format *format);

extern const struct kind kind_of_times;

/* Does @text match one of the shell @patterns, in any letter case? They end with NULL. */
bool matches_any(const char *text, const char *const *patterns);

#endif /* CLI_KIND_H */
