// SPDX-License-Identifier: MIT
/*
 * There is a file for each range of machine ids, so a copy that has once been loaded with
 * ids of its own is still refused the original's.
 */

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../util/file.h"
#include "firmware.h"

#define UUID_PATH "/sys/class/dmi/id/product_uuid"
#define PATH_START STATE_DIRECTORY "/firmware-"
#define ALL_PATHS PATH_START "*[0-9]"

/* Only a checksum, since the UUID is for root alone to read. Having none is a value too. */
static void describe(struct value *value)
{
	struct fault ignored;
	char uuid[64];
	ssize_t size = file_read(UUID_PATH, uuid, sizeof(uuid), &ignored);

	value_format(value, "firmware", "uuid_crc32 %08x\n",
		     value_crc(0, uuid, size < 0 ? 0 : size));
}

static int read_file(struct store *files, const char *ids, struct store_entry *entry,
		     struct fault *fault)
{
	store_key(files, entry, PATH_START "%s", ids);
	return store_read(files, entry, fault);
}

bool firmware_has_changed(struct store *files, const struct record *range)
{
	struct store_entry entry;
	struct fault ignored;
	bool changed = false;
	struct value now;
	glob_t found;

	if (glob(ALL_PATHS, 0, NULL, &found))
		return false;

	describe(&now);
	for (char **path = found.gl_pathv; *path && !changed; path++) {
		char *ids = *path + strlen(PATH_START), *rest;
		uint64_t first = strtoull(ids, &rest, 10);
		uint64_t last = *rest == '-' ? strtoull(rest + 1, NULL, 10) : first;

		changed = record_overlaps(range, first, last) &&
			  !read_file(files, ids, &entry, &ignored) && entry.revision &&
			  !value_equal(&entry.value, &now);
	}
	globfree(&found);
	return changed;
}

int firmware_remember(struct store *files, const struct record *range, struct fault *fault)
{
	struct store_entry entry;
	struct value now;
	int err = read_file(files, range_words(range).text, &entry, fault);

	if (err || entry.revision)
		return err;
	describe(&now);
	return store_swap(files, &entry, &now, fault);
}

int firmware_forget(struct fault *fault)
{
	glob_t found;
	int result;

	if (glob(ALL_PATHS, 0, NULL, &found))
		return 0;

	result = found.gl_pathc;
	for (char **path = found.gl_pathv; *path && result > 0; path++) {
		if (unlink(*path))
			result = file_cannot(fault, "remove", *path);
	}
	globfree(&found);
	return result < 0 ? result : file_sync_parent(PATH_START, fault) ?: result;
}
