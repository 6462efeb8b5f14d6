/* SPDX-License-Identifier: MIT */
/* The bearer tokens that clients may use. */
#ifndef SERVE_TOKENS_H
#define SERVE_TOKENS_H

#include <stdbool.h>

#include "../util/fault.h"

/* Reads the file at @path, now and whenever it was last read a second ago. */
int tokens_use(const char *path, struct fault *fault);

/* @authorization is that header's value, or NULL. Without a file, everyone is let in. */
bool tokens_admit(const char *authorization);

#endif /* SERVE_TOKENS_H */
