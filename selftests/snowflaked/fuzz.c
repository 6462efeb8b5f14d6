// SPDX-License-Identifier: GPL-2.0-only
/* A libFuzzer target: each input is tried as a record and as a configuration file. */

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../../userspace/snowflaked/record.h"
#include "../../userspace/snowflaked/settings.h"
#include "../../userspace/util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_record(struct value *in, size_t salt)
{
	struct value again;
	struct record record;
	struct fault fault;

	if (record_parse(&record, in, &fault))
		return;
	record_format(&record, &again);
	assert(again.size == in->size && !memcmp(again.text, in->text, in->size));
	assert(record.start_ms <= record.mark_ms && record.layout.tick_ms);

	/* No flipped bit goes unseen. */
	in->text[salt / 8 % in->size] ^= 1 << salt % 8;
	assert(record_parse(&record, in, &fault));
}

static void fuzz_record(const char *text, size_t size)
{
	struct value in = { .size = size };
	size_t salt = 0;

	if (size > VALUE_MAX)
		return;
	for (size_t i = 0; i < size; i++)
		salt = salt * 31 + text[i];
	memcpy(in.text, text, size);
	try_record(&in, salt);

	/* The fuzzer would hardly get past the checksum by itself. */
	if (size < VALUE_MAX - 64) {
		value_format(&in, "record", "%s", text);
		try_record(&in, salt);
	}
}

static void fuzz_config(char *text, size_t size)
{
	struct config file = { .settings = daemon_settings }, config = file;
	struct fault fault;

	if (text_clean(text, size, &fault) || config_parse(&file, text, &fault))
		return;
	config_merge(&config, &file);
	if (config_check(&config, &fault))
		return;

	assert(!config.values[SET_STATE] || store_setting(&config) == SET_STATE);
	for (int i = 0; i < NR_SETTINGS; i++) {
		const char *value = config.values[i];

		assert(value == file.values[i]);
		assert(!value || (*value && !strpbrk(value, "\r\n")));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = calloc(1, size + 1);

	assert(text);
	memcpy(text, data, size);
	fuzz_record(text, size);
	fuzz_config(text, size);
	free(text);
	return 0;
}
