// SPDX-License-Identifier: MIT

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "body.h"

#define BLOCK_BYTES 8192
#define PIECE_SIZE (SNOWFLAKE_LAYOUT_TEXT_SIZE + 1)

static char *write_head(const struct order *order, char *piece)
{
	if (order->form != FORM_RUNS)
		return stpcpy(piece, order->form == FORM_JSON ? "{\"ids\":[" : "");
	snowflake_layout_format(&order->view.layout, piece, PIECE_SIZE - 1);
	return stpcpy(strchr(piece, '\0'), "\n");
}

static char *write_id(bool json, bool first, uint64_t id, char *piece)
{
	if (json)
		piece = stpcpy(piece, first ? "\"" : ",\"");
	piece += snowflake_format(SNOWFLAKE_DEC, id, piece, SNOWFLAKE_TEXT_SIZE);
	return stpcpy(piece, json ? "\"" : "\n");
}

/* Writes the head, a run, an id or the tail, whichever comes next, and returns its length. */
static size_t next_piece(struct body *body, char *piece)
{
	const struct order *order = body->order;
	bool first = !body->run && !body->within_run;
	const struct run *run;
	uint64_t id;

	if (!body->begun) {
		body->begun = true;
		return write_head(order, piece) - piece;
	}
	if (body->run == order->run_count) {
		body->ended = true;
		return stpcpy(piece, order->form == FORM_JSON ? "]}\n" : "") - piece;
	}

	run = &order->runs[body->run];
	id = run->first + body->within_run * run->stride;
	if (order->form == FORM_RUNS || ++body->within_run == run->count) {
		body->run++;
		body->within_run = 0;
	}
	if (order->form == FORM_RUNS)
		return sprintf(piece, "%" PRIu64 " %" PRIu32 " %" PRIu64 "\n", id, run->count,
			       run->stride);
	return write_id(order->form == FORM_JSON, first, id, piece) - piece;
}

/* Writes as many whole pieces as fit. */
static ssize_t fill(void *state, uint64_t position, char *block, size_t room)
{
	struct body *body = state, ahead = *body;
	char piece[PIECE_SIZE];
	size_t size = 0;

	while (!ahead.ended) {
		size_t length = next_piece(&ahead, piece);

		if (length > room - size)
			break;
		memcpy(block + size, piece, length);
		size += length;
		*body = ahead;
	}
	return size;
}

struct MHD_Response *body_response(struct body *body)
{
	struct body trial = *body;
	char block[BLOCK_BYTES];
	size_t size = fill(&trial, 0, block, sizeof(block));

	if (trial.ended)
		return MHD_create_response_from_buffer(size, block, MHD_RESPMEM_MUST_COPY);
	while (!trial.ended)
		size += next_piece(&trial, block);
	return MHD_create_response_from_callback(size, BLOCK_BYTES, fill, body, NULL);
}
