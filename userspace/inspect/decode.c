// SPDX-License-Identifier: MIT
/* snowflake decode */

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../snowflake/command.h"
#include "../snowflake/id.h"
#include "../snowflake/layout.h"
#include "../util/output.h"
#include "input/column.h"
#include "input/wide.h"

#define WIDE_ROW "%-36s  %-24s  %s\n"

struct decoder {
	struct layout_choice choice;
	struct snowflake_layout layout;
	/* Without one, an item is a decimal id, a UUID or a ULID. */
	const struct format *format;
	bool json;
	/* Ids and wide values have other columns, so a heading marks each change. */
	enum {
		NO_HEADING,
		ID_HEADING,
		WIDE_HEADING
	} heading;
	/* The columns after the time: machine, its halves if it has them, sequence. */
	struct field fields[4];
	int field_count;
	int64_t now_ms;
	bool hinted;
	struct table table;
	int column;
	uint64_t decoded;
	uint64_t last_id;
	struct id_zeros zeros;
};

static void choose_layout(struct decoder *decoder)
{
	const struct snowflake_layout *layout = &decoder->layout;
	struct field *field = decoder->fields;

	decoder->layout = layout_choose(&decoder->choice);
	*field++ =
		(struct field){ "machine", snowflake_machine_shift(layout), layout->machine_bits };
	if (layout_halves(layout, &decoder->choice, field))
		field += 2;
	*field++ = (struct field){ "sequence", snowflake_sequence_shift(layout),
				   layout->sequence_bits };
	decoder->field_count = field - decoder->fields;
}

static void print_heading(const struct decoder *decoder)
{
	print("%-20s  %-24s", "ID", "TIME");
	for (int i = 0; i < decoder->field_count; i++) {
		print("  ");
		for (const char *c = decoder->fields[i].name; *c; c++)
			print("%c", toupper((unsigned char)*c));
	}
	print("\n");
}

static void print_row(struct decoder *decoder, uint64_t id, int64_t unix_ms)
{
	if (decoder->heading != ID_HEADING)
		print_heading(decoder);
	decoder->heading = ID_HEADING;

	print("%-20" PRIu64 "  %s", id, date_format(unix_ms).text);
	for (int i = 0; i < decoder->field_count; i++) {
		const struct field *field = &decoder->fields[i];

		print("  %*" PRIu64, (int)strlen(field->name), field_value(field, id));
	}
	print("\n");
}

static void print_json(const struct decoder *decoder, uint64_t id,
		       const struct snowflake_parts *parts)
{
	print("{\"id\":\"%" PRIu64 "\",\"layout\":\"%s\",\"unix_ms\":%" PRId64
	      ",\"time\":\"%s\",\"machine\":%" PRIu64 ",\"sequence\":%" PRIu64 "}\n",
	      id, decoder->layout.name, parts->unix_ms, date_format(parts->unix_ms).text,
	      parts->machine, parts->sequence);
}

/* One line: the field's own bits, where they lie among the 64. */
static void draw_field(const struct field *field, uint64_t id)
{
	if (!field->bits)
		return;

	print("%-12s", field->name);
	for (unsigned int bit = 64; bit--;) {
		bool inside = bit >= field->shift && bit < field->shift + field->bits;

		print("%c", inside ? '0' + (int)(id >> bit & 1) : '.');
	}
	print("\n");
}

static void draw_bits(const struct decoder *decoder, uint64_t id)
{
	unsigned int shift = snowflake_time_shift(&decoder->layout);
	unsigned int top = shift + decoder->layout.time_bits;

	print("\n");
	draw_field(&(struct field){ "unused", top, 64 - top }, id);
	draw_field(&(struct field){ "time", shift, top - shift }, id);
	for (int i = 0; i < decoder->field_count; i++)
		draw_field(&decoder->fields[i], id);
}

/* The clock is read again only in doubt, since a pipe can bring ids made just now. */
static bool is_future(struct decoder *decoder, int64_t unix_ms)
{
	if (unix_ms > decoder->now_ms + SKEW_MS)
		decoder->now_ms = date_now();
	return unix_ms > decoder->now_ms + SKEW_MS;
}

static void doubt_layout(struct decoder *decoder, const char *item, int64_t unix_ms)
{
	const char *site = strchr(item, '/') ? id_site(item) : NULL;
	struct snowflake_layout preset;
	char words[96];

	if (site && !snowflake_layout_find(site, &preset) &&
	    !snowflake_layout_equal(&preset, &decoder->layout))
		snprintf(words, sizeof(words),
			 "is decoded in another layout than its site's; give --layout %s", site);
	else if (is_future(decoder, unix_ms))
		snprintf(words, sizeof(words),
			 "decodes to the future, so the layout may be wrong; see --layout");
	else
		return;

	table_remark(&decoder->table, decoder->column, words);
	decoder->hinted = true;
}

static void decode_id(struct decoder *decoder, const char *item)
{
	const struct format *format = decoder->format;
	struct snowflake_parts parts;
	const char *fault;
	uint64_t id;

	/* Not before now, so that a list of UUIDs gets no notice about layouts. */
	if (!decoder->field_count)
		choose_layout(decoder);

	if (format)
		fault = parse_id(format->encoding, item, &id);
	else
		fault = wide_hint(item) ?: parse_id(SNOWFLAKE_DEC, item, &id);
	if (!fault && snowflake_decode(&decoder->layout, id, &parts))
		fault = "has a time past 2^63 ms, so the layout must be wrong";
	if (fault) {
		table_refuse(&decoder->table, decoder->column, fault);
		return;
	}

	if (decoder->json)
		print_json(decoder, id, &parts);
	else
		print_row(decoder, id, parts.unix_ms);
	decoder->decoded++;
	decoder->last_id = id;
	id_zeros_add(&decoder->zeros, id);

	if (!decoder->hinted)
		doubt_layout(decoder, item, parts.unix_ms);
}

static void decode_wide(struct decoder *decoder, const char *item, enum snowflake_scheme scheme)
{
	char text[SNOWFLAKE_WIDE_TEXT_SIZE];
	struct snowflake_wide value;
	const char *fault = wide_parse(scheme, item, &value);
	int64_t unix_ms;
	bool timed;

	if (fault) {
		table_refuse(&decoder->table, decoder->column, fault);
		return;
	}
	snowflake_wide_format(scheme, &value, text, sizeof(text));
	timed = !snowflake_wide_time(scheme, &value, &unix_ms);
	decoder->decoded++;

	if (decoder->json) {
		print("{\"id\":\"%s\",\"layout\":\"%s\",", text, wide_name(scheme, &value));
		if (timed)
			print("\"unix_ms\":%" PRId64 ",\"time\":\"%s\"", unix_ms,
			      date_format(unix_ms).text);
		else
			print("\"unix_ms\":null,\"time\":null");
		print(",\"machine\":null,\"sequence\":null}\n");
		return;
	}

	if (decoder->heading != WIDE_HEADING)
		print(WIDE_ROW, "ID", "TIME", "LAYOUT");
	decoder->heading = WIDE_HEADING;
	print(WIDE_ROW, text, timed ? date_format(unix_ms).text : "none",
	      wide_name(scheme, &value));
}

static void decode_item(struct decoder *decoder, const char *item)
{
	enum snowflake_scheme scheme;

	if (decoder->format && decoder->format->wide)
		decode_wide(decoder, item, decoder->format->scheme);
	else if (!decoder->format && wide_recognise(item, &scheme))
		decode_wide(decoder, item, scheme);
	else
		decode_id(decoder, item);
}

static int decode(struct args *args)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'J' },
		{ "format", required_argument, NULL, 'F' },
		{ "column", required_argument, NULL, 'C' },
		LAYOUT_OPTIONS,
		ARGS_END,
	};
	static struct decoder decoder;
	struct table *table = &decoder.table;
	const char *column = NULL;
	struct value_type ids;
	int option;

	while ((option = layout_args_next(args, options, &decoder.choice))) {
		if (option == 'J')
			decoder.json = true;
		else if (option == 'F')
			decoder.format = format_find(optarg);
		else
			column = optarg;
	}
	if (decoder.format && (decoder.format->quoted || decoder.format->binary))
		die(EXIT_USAGE,
		    "--format %s is only for output; decode reads " FORMAT_TEXT_NAMES
		    ", " FORMAT_WIDE_NAMES ", and writes JSON with --json",
		    decoder.format->name);

	if (layout_is_given(&decoder.choice))
		choose_layout(&decoder);

	ids = id_type(decoder.format);
	table_open(table, args->operands, args->argv, stdin, &ids, column);
	decoder.column = column_choose(table, &ids, column, COLUMN_OPTION);
	while (table_next(table))
		decode_item(&decoder, table_cell(table, decoder.column));
	id_zeros_report(&decoder.zeros);

	if (decoder.decoded == 1 && decoder.heading == ID_HEADING && isatty(STDOUT_FILENO))
		draw_bits(&decoder, decoder.last_id);
	return table_close(table);
}

const struct command decode_command = {
	.name = "decode",
	.help = "Usage: snowflake decode [--json] [--format F] [--column C] [LAYOUT OPTION...] [ID...]\n"
		"Show the time, machine and sequence of each ID, or of those on standard input: a\n"
		"list, CSV, a database's table or JSON. The layout is that given, else the loaded\n"
		"module's, else twitter. UUIDs and ULIDs are recognised too.\n"
		"\n"
		"  --json         print one object a line instead of a table\n"
		"  --format F     how the ids are written: " FORMAT_TEXT_NAMES ",\n"
		"                 " FORMAT_WIDE_NAMES "\n" COLUMN_HELP LAYOUT_HELP "\n"
		"Examples:\n"
		"  snowflake decode --layout discord 175928847299117063\n"
		"  snowflake decode 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		"  snowflake decode --json --column user.id <export.json\n",
	.run = decode,
};
