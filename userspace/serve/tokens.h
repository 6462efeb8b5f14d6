/* SPDX-License-Identifier: MIT */
/* The bearer tokens that clients may use. */
#ifndef SERVE_TOKENS_H
#define SERVE_TOKENS_H

#include "../util/fault.h"
#include "metrics.h"

/* Reads the file at @path, now and whenever it was last read a second ago. */
int tokens_use(const char *path, struct fault *fault);

/*
 * The account of the token in @authorization, which is that header's value or NULL. It returns
 * NULL to refuse the client. Without a file, everyone is let in.
 */
struct account *tokens_admit(const char *authorization);

#endif /* SERVE_TOKENS_H */
