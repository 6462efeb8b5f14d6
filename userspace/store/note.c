// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../util/file.h"
#include "note.h"

void note_open(struct note *note, const char *directory, const char *type, uint32_t place,
	       const char *name, char body[VALUE_MAX])
{
	struct fault ignored;
	struct value value;
	ssize_t size;

	note->type = type;
	if (!directory || snprintf(note->path, PATH_MAX, "%s/%s-%08x%s%s", directory, type, place,
				   *name ? "-" : "", name) >= PATH_MAX)
		*note->path = '\0';

	size = file_read(note->path, value.text, sizeof(value.text), &ignored);
	value.size = size;
	if (size < 0 || value_body(&value, type, body, &ignored))
		*body = '\0';
}

void note_save(const struct note *note, const char *body)
{
	int fd = open(note->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
	struct value value;

	if (fd < 0)
		return;
	value_format(&value, note->type, "%s", body);
	dprintf(fd, "%s", value.text);
	close(fd);
}
