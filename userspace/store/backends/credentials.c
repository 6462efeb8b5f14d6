// SPDX-License-Identifier: MIT

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "../../util/text.h"
#include "credentials.h"

int credentials_read(const char *path, struct credentials *c, struct fault *fault)
{
	char *line;

	if (text_read(path, c->text, sizeof(c->text), fault))
		return -EINVAL;

	line = text_trim(c->text);
	/* Quotes may be around the whole line, or around either half. */
	if (*line && !memchr(line + 1, *line, strcspn(line + 1, ":")))
		line = text_unquote(line);
	if (!strchr(line, '\n')) {
		c->user = text_unquote(strsep(&line, ":"));
		if (line && *c->user) {
			c->password = text_unquote(line);
			return 0;
		}
	}
	return fail(fault, EINVAL, "%s must hold one line of UTF-8, USER:PASSWORD", path);
}

int credentials_check(const char *name, const char *path, struct fault *fault)
{
	struct credentials credentials;
	int err;

	/* Not quoted, since it may be the password in place of its file. */
	if (access(path, F_OK))
		return fail(fault, EINVAL, "%s must name a file: %m", name);

	err = credentials_read(path, &credentials, fault);
	explicit_bzero(&credentials, sizeof(credentials));
	return err;
}
