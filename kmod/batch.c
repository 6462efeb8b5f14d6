// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writing ids to userspace as 64-bit words. A run is two numbers however long it
 * is, so it is spelt out as it is copied, with no lock held and no buffer to
 * allocate.
 */

#include "batch.h"

/* How many ids are copied between chances to yield. */
#define CHUNK_IDS	1024
#define BOUNCE_IDS	32

/* Each of these returns how many ids arrived whole. */

static size_t put_words(u64 __user *to, u64 id, u64 stride, size_t count)
{
	size_t done = 0;

	if (!user_write_access_begin(to, count * sizeof(id)))
		return 0;

	for (; count - done >= 4; done += 4, id += 4 * stride) {
		unsafe_put_user(id, to + done, singly);
		unsafe_put_user(id + stride, to + done + 1, singly);
		unsafe_put_user(id + 2 * stride, to + done + 2, singly);
		unsafe_put_user(id + 3 * stride, to + done + 3, singly);
	}
singly:
	for (; done < count; done++, id += stride)
		unsafe_put_user(id, to + done, fault);
fault:
	user_write_access_end();
	return done;
}

/* For an iterator, in which a word can straddle two buffers, and for odd addresses. */
static noinline size_t put_bounced(struct snowflake_buffer *to, u64 id, u64 stride, size_t count)
{
	u64 words[BOUNCE_IDS];
	size_t done = 0;

	while (done < count) {
		size_t i, n = min_t(size_t, count - done, BOUNCE_IDS), copied;

		for (i = 0; i < n; i++, id += stride)
			words[i] = id;
		if (to->iter) {
			copied = copy_to_iter(words, n * sizeof(id), to->iter);
		} else {
			copied = n * sizeof(id) - copy_to_user(to->at, words, n * sizeof(id));
			to->at += copied;
		}
		done += copied / sizeof(id);
		if (copied < n * sizeof(id)) {
			if (to->iter)
				iov_iter_revert(to->iter, copied % sizeof(id));
			break;
		}
	}
	return done;
}

static size_t put_ids(struct snowflake_buffer *to, u64 id, u64 stride, size_t count)
{
	if (unlikely(to->iter || !IS_ALIGNED((unsigned long)to->at, sizeof(id))))
		return put_bounced(to, id, stride, count);

	count = put_words(to->at, id, stride, count);
	to->at += count * sizeof(id);
	return count;
}

/**
 * snowflake_batch_fill() - fill every whole word of a buffer with an id
 * @client: the open file
 * @to: the buffer
 * @flags: SNOWFLAKE_DRAW_*
 *
 * Return: the number of ids, or an error if there were none.
 */
ssize_t snowflake_batch_fill(struct snowflake_client *client, struct snowflake_buffer *to,
			     unsigned int flags)
{
	size_t want = min_t(size_t, to->size / sizeof(u64), SNOWFLAKE_BATCH_MAX);
	u64 incarnation = snowflake_incarnation_read();
	struct snowflake_ids ids;
	size_t done = 0;
	int err = 0;

	if (!want)
		return -EINVAL;

	for (ids.run.count = 0;;) {
		size_t chunk, put;

		if (!ids.run.count)
			err = snowflake_draw(client, want - done, flags, &ids);
		if (err)
			break;

		chunk = snowflake_ids_even(ids.run.first, min_t(u64, ids.run.count, CHUNK_IDS));
		put = put_ids(to, snowflake_ids_first(&ids), snowflake_ids_stride(), chunk);
		done += put;
		if (put < chunk)
			err = -EFAULT;
		if (err || done == want || signal_pending(current))
			break;

		flags |= SNOWFLAKE_DRAW_CATCH_UP;
		ids.run.first += chunk;
		ids.run.count -= chunk;
		cond_resched();
	}
	/* The caller will come back for the rest, and has waited for a grant already. */
	if (unlikely(err == -ENODATA) && done && !(flags & SNOWFLAKE_DRAW_NOWAIT))
		WRITE_ONCE(client->give_up, jiffies ?: 1);
	return snowflake_draw_finish(incarnation, done ? (long)done : err);
}
