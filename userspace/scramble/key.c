// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../util/list.h"
#include "../util/message.h"
#include "key.h"

#define FILE_MAX 512

static const char wrong_size[] = "is neither 32 hexadecimal digits nor 16 raw bytes";

/* A password or half a key is text. Of random keys, one in three million is. */
static bool is_text(const uint8_t *bytes, size_t size)
{
	while (size && (isprint(*bytes) || isspace(*bytes))) {
		bytes++;
		size--;
	}
	return !size;
}

/* The file is a list of one item, and so may have been saved as any list may. */
static bool parse_hex(FILE *file, uint8_t key[KEY_SIZE])
{
	uint8_t *bytes = NULL;
	struct list list;
	const char *item;
	long size = 0;
	bool good;

	list_init(&list, 0, NULL, file);
	list.quiet = true;
	item = list_next(&list);
	if (item && strlen(item) == 2 * KEY_SIZE)
		bytes = OPENSSL_hexstr2buf(item, &size);
	good = bytes && size == KEY_SIZE && !list_next(&list) && !list.failed;
	if (good)
		memcpy(key, bytes, KEY_SIZE);
	OPENSSL_clear_free(bytes, size);
	explicit_bzero(&list, sizeof(list));
	return good;
}

const char *key_parse(const void *contents, size_t size, uint8_t key[KEY_SIZE])
{
	FILE *file;
	bool good;

	if (size == KEY_SIZE && is_text(contents, size))
		return "is text, but not 32 hexadecimal digits";
	if (size == KEY_SIZE) {
		memcpy(key, contents, size);
		return NULL;
	}
	if (size < KEY_SIZE || size > FILE_MAX)
		return wrong_size;

	file = allocated(fmemopen((void *)contents, size, "r"));
	setbuf(file, NULL);
	good = parse_hex(file, key);
	fclose(file);
	return good ? NULL : wrong_size;
}

void key_read(const char *path, uint8_t key[KEY_SIZE])
{
	FILE *file = fopen(path, "re");
	char contents[FILE_MAX + 1];
	const char *fault;
	struct stat st;
	size_t size;

	if (!file || fstat(fileno(file), &st))
		die(EXIT_FAILURE, "cannot open the key file %s: %m", path);
	if (!S_ISDIR(st.st_mode) && st.st_mode & (S_IRWXG | S_IRWXO))
		die(EXIT_FAILURE,
		    "the key file %s is readable or writable by others (mode %03o); run 'chmod 600' on it",
		    path, st.st_mode & 0777);

	setbuf(file, NULL);
	size = fread(contents, 1, sizeof(contents), file);
	if (ferror(file))
		die(EXIT_FAILURE, "cannot read the key file %s: %m", path);
	fclose(file);

	fault = key_parse(contents, size, key);
	explicit_bzero(contents, sizeof(contents));
	if (fault)
		die(EXIT_FAILURE, "the key in %s %s; 'openssl rand -hex 16' makes a 128-bit key",
		    path, fault);
}
