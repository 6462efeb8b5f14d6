/* SPDX-License-Identifier: MIT */
/* A file of one line, USER:PASSWORD. */
#ifndef STORE_CREDENTIALS_H
#define STORE_CREDENTIALS_H

#include "../../util/fault.h"

#define CREDENTIALS_MAX 4096

/* Both strings lie in @text, which the caller wipes with explicit_bzero(). */
struct credentials {
	const char *user;
	const char *password;
	char text[CREDENTIALS_MAX + 1];
};

/* Returns 0 or -EINVAL. The fault never quotes the file. */
int credentials_read(const char *path, struct credentials *credentials, struct fault *fault);

/* Can the file that the setting @name gives be read as such? */
int credentials_check(const char *name, const char *path, struct fault *fault);

#endif /* STORE_CREDENTIALS_H */
