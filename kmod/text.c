// SPDX-License-Identifier: GPL-2.0-only
/*
 * The device as a file that holds one id. It is no endless stream, because a
 * buffered reader would hoard ids and repeat them in every child that it forks.
 */

#include <linux/math64.h>
#include <linux/snowflake.h>

#include "text.h"

#define TEN(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

static const char digit_pairs[] = TEN("0") TEN("1") TEN("2") TEN("3") TEN("4")
				  TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

/*
 * Writes a line that ends at @end, after up to one zero, and returns its length.
 * snprintf() would cost more than the draw.
 */
static __always_inline size_t format(char *end, u64 id)
{
	char *start = end - 1;

	*start = '\n';
	do {
		const char *pair = &digit_pairs[2 * do_div(id, 100)];

		*--start = pair[1];
		*--start = pair[0];
	} while (id);
	return end - start - (*start == '0');
}

static __always_inline ssize_t read_start(struct snowflake_client *client,
					  struct snowflake_readers *readers, char *end,
					  size_t room, unsigned int flags)
{
	struct snowflake_reader *reader;
	struct snowflake_ids ids;
	size_t length;
	int err;
	u64 id;

	err = snowflake_draw(client, 1, flags, &ids);
	if (err)
		return err;
	id = snowflake_ids_first(&ids);
	length = format(end, id);

	reader = snowflake_reader_lock(readers, false);
	/* A thread that takes whole lines must not splice one into another's. */
	if (reader && (room < length || !reader->line.unfinished)) {
		reader->line.id = id;
		reader->line.length = length;
		reader->line.unfinished = room < length;
	}
	spin_unlock(&readers->lock);
	return reader ? length : -ENOMEM;
}

static noinline ssize_t read_rest(struct snowflake_readers *readers, char *end, size_t room,
				  loff_t pos)
{
	struct snowflake_reader *reader = snowflake_reader_lock(readers, false);
	ssize_t length = reader ? reader->line.length : -ENOMEM;

	if (pos < length) {
		format(end, reader->line.id);
		if (room >= length - pos)
			reader->line.unfinished = false;
	}
	spin_unlock(&readers->lock);
	return length;
}

/* For so few bytes, the checks in copy_to_user() cost several times the copy. */
static bool put_text(struct snowflake_buffer *to, const char *text, size_t length)
{
	bool whole = false;

	if (to->iter)
		return copy_to_iter(text, length, to->iter) == length;
	if (!user_write_access_begin(to->at, length))
		return false;

	unsafe_copy_to_user(to->at, text, length, fault);
	whole = true;
fault:
	user_write_access_end();
	return whole;
}

static ssize_t read_at(struct snowflake_client *client, struct snowflake_readers *readers,
		       struct snowflake_buffer *to, loff_t *pos, unsigned int flags)
{
	u64 incarnation = snowflake_incarnation_read();
	char text[SNOWFLAKE_LINE_MAX + 1], *end = text + sizeof(text);
	size_t room = to->size;
	ssize_t length;

	if (*pos) {
		length = read_rest(readers, end, room, *pos);
		if (*pos >= length)
			return min_t(ssize_t, length, 0);
	} else {
		length = read_start(client, readers, end, room, flags);
		length = snowflake_draw_finish(incarnation, length);
		if (length < 0)
			return length;
	}

	/* All or nothing: the first digits of an id would pass for an id. */
	length -= *pos;
	room = min_t(size_t, length, room);
	if (!put_text(to, end - length, room))
		return -EFAULT;
	*pos += room;
	return room;
}

static noinline ssize_t read_on(struct snowflake_client *client, struct snowflake_readers *readers,
				struct snowflake_buffer *to, unsigned int flags)
{
	loff_t pos = snowflake_reader_offset(readers);
	ssize_t count = pos < 0 ? pos : read_at(client, readers, to, &pos, flags);

	if (count > 0)
		snowflake_reader_advance(readers, pos);
	return count;
}

ssize_t snowflake_text_read(struct snowflake_client *client, struct snowflake_readers *readers,
			    struct snowflake_buffer *to, loff_t *pos, unsigned int flags)
{
	if (!to->size)
		return 0;
	if (*pos == SNOWFLAKE_OWN_OFFSET)
		return read_on(client, readers, to, flags);
	return read_at(client, readers, to, pos, flags);
}
