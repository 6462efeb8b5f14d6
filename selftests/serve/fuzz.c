// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer on what snowflake-serve parses itself: its tokens, a token, a count and a layout. */

#include <assert.h>
#include <linux/snowflake_layout.h>

/* NOLINTBEGIN(bugprone-suspicious-include): their parsers are static. */
#include "../../userspace/serve/routes.c"
#include "../../userspace/serve/tokens.c"
/* NOLINTEND(bugprone-suspicious-include) */

static void try_parameter(const char *name, const char *value, size_t size)
{
	char text[SNOWFLAKE_LAYOUT_TEXT_SIZE];
	struct request request = { 0 };
	struct snowflake_layout again;

	if (read_parameter(&request, MHD_GET_ARGUMENT_KIND, name, strlen(name), value, size) ==
	    MHD_NO) {
		assert(*request.fault && !request.order.count && !request.order.layout.tick_ms);
	} else if (!request.order.layout.tick_ms) {
		assert(request.order.count >= 1 && request.order.count <= IDS_MAX);
	} else {
		assert(snowflake_layout_format(&request.order.layout, text, sizeof(text)) > 0);
		assert(!snowflake_layout_parse(text, &again, NULL, 0));
		assert(snowflake_layout_equal(&again, &request.order.layout));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = allocated(calloc(1, size + 1)), bearer[TOKEN_MAX + 16];
	struct fault fault;

	memcpy(text, data, size);
	try_parameter("count", text, size);
	try_parameter("layout", text, size);

	file = "tokens";
	read_ms = INT64_MAX / 2;
	token_count = 0;
	assert(!tokens_admit(text));
	if (!parse(text, &fault) && token_count) {
		snprintf(bearer, sizeof(bearer), "Bearer %s", tokens[token_count - 1].text);
		assert(tokens_admit(bearer) && !tokens_admit("Bearer "));
	}
	free(text);
	return 0;
}
