/* SPDX-License-Identifier: MIT */
/*
 * A note is a file in which a host remembers how far it had got in a shared store, so
 * that a later process can tell that the store has gone back. It is not synced, and
 * nothing fails without it: with an old note, or none, a host only notices less.
 */
#ifndef STORE_NOTE_H
#define STORE_NOTE_H

#include <limits.h>

#include "value.h"

/* All zeroes is a note that has no file. */
struct note {
	const char *type;
	char path[PATH_MAX];
};

/*
 * The file is DIRECTORY/TYPE-PLACE, or DIRECTORY/TYPE-PLACE-NAME if @name is not empty.
 * With a NULL @directory there is none. @body is left empty if the note cannot be read.
 */
void note_open(struct note *note, const char *directory, const char *type, uint32_t place,
	       const char *name, char body[VALUE_MAX]);

/* @body must always have one length. One write then replaces it, even if processes race. */
void note_save(const struct note *note, const char *body);

#endif /* STORE_NOTE_H */
