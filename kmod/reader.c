// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where each process stands in a file that is read as text.
 *
 * Forked children share an open file, and stdio reads a line in several pieces. With one
 * line and one offset for all of them, each would get pieces of the others' ids. So every
 * process has a line and an offset of its own.
 *
 * Processes also hand a file on, as in "{ head -c 5; cat; } </dev/snowflake". So if the
 * last one to read or seek closes the file in the middle of its line, it leaves that line
 * for one newcomer. A line is only ever moved, so no two processes hold the same id.
 */

#include <linux/fdtable.h>
#include <linux/slab.h>

#include "reader.h"

/* Discards any line that was left, so that a rewind gives the next newcomer a whole one. */
static void place(struct snowflake_readers *readers, struct snowflake_reader *reader, loff_t offset)
{
	reader->line.offset = offset;
	readers->latest = reader;
	readers->left = (struct snowflake_line){};
}

/* Drops the lock meanwhile, so another thread of this process may add one first. */
struct snowflake_reader *snowflake_reader_add(struct snowflake_readers *readers, bool inherit)
	__must_hold(&readers->lock)
{
	struct rb_node **link = &readers->all.rb_node, *parent = NULL;
	struct pid *process = task_tgid(current);
	struct snowflake_reader *reader, *other;

	spin_unlock(&readers->lock);
	reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	spin_lock(&readers->lock);
	if (!reader)
		return NULL;

	while (*link) {
		parent = *link;
		other = rb_entry(parent, struct snowflake_reader, node);
		if (other->process == process) {
			kfree(reader);
			return other;
		}
		link = process < other->process ? &parent->rb_left : &parent->rb_right;
	}
	reader->process = get_pid(process);
	reader->files = current->files;
	rb_link_node(&reader->node, parent, link);
	rb_insert_color(&reader->node, &readers->all);

	if (inherit) {
		reader->line = readers->left;
		place(readers, reader, reader->line.offset);
	}
	return reader;
}

static void free_reader(struct snowflake_reader *reader)
{
	put_pid(reader->process);
	kfree(reader);
}

/* Returns where this process's read() begins, or an error. */
loff_t snowflake_reader_offset(struct snowflake_readers *readers)
{
	struct snowflake_reader *reader = snowflake_reader_lock(readers, true);
	loff_t offset = reader ? reader->line.offset : -ENOMEM;

	spin_unlock(&readers->lock);
	return offset;
}

/* This process's read() has ended at @offset. */
void snowflake_reader_advance(struct snowflake_readers *readers, loff_t offset)
{
	struct snowflake_reader *reader = snowflake_reader_lock(readers, false);

	if (reader)
		place(readers, reader, offset);
	spin_unlock(&readers->lock);
}

/* As lseek() in a file whose size is 0. It moves no other process. */
loff_t snowflake_reader_seek(struct snowflake_readers *readers, loff_t offset, int whence)
{
	struct snowflake_reader *reader;
	loff_t from;

	if (whence == SEEK_DATA || whence == SEEK_HOLE)
		return -ENXIO;

	if (whence == SEEK_CUR) {
		spin_lock(&readers->lock);
		reader = snowflake_reader_find(readers);
		from = reader ? reader->line.offset : readers->left.offset;
		spin_unlock(&readers->lock);
		/* Programs ask this of files that they never read, so it takes no line. */
		if (!offset)
			return from;
		offset = (u64)from + offset;
	}
	if (offset < 0)
		return -EINVAL;

	reader = snowflake_reader_lock(readers, offset != 0);
	if (reader) {
		reader->line.unfinished &= offset != 0;
		place(readers, reader, offset);
	}
	spin_unlock(&readers->lock);
	return reader ? offset : -ENOMEM;
}

static int is_file(const void *wanted, struct file *file, unsigned int fd)
{
	return file == wanted;
}

/* The start of a killed process's line dies with it, so nobody may get the rest. */
static bool may_hand_on(const struct snowflake_line *line)
{
	const struct signal_struct *signal = current->signal;

	/* PF_SIGNALED would not do: exit() ends a process's other threads with SIGKILL. */
	if ((READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT) && (signal->group_exit_code & 0x7f))
		return false;
	return line->offset && line->offset < line->length;
}

/* A descriptor of @file has left the table @files. */
void snowflake_reader_close(struct snowflake_readers *readers, struct file *file, fl_owner_t files)
{
	struct snowflake_reader *reader;

	/* A file that is not shared is about to be released. At exit, current->files is NULL. */
	if (file_count(file) == 1 || iterate_fd(current->files, 0, is_file, file))
		return;

	spin_lock(&readers->lock);
	reader = snowflake_reader_find(readers);
	if (reader && reader->files == files) {
		if (reader == readers->latest) {
			readers->latest = NULL;
			if (may_hand_on(&reader->line))
				readers->left = reader->line;
		}
		rb_erase(&reader->node, &readers->all);
		free_reader(reader);
	}
	spin_unlock(&readers->lock);
}

void snowflake_readers_exit(struct snowflake_readers *readers)
{
	struct snowflake_reader *reader, *next;

	rbtree_postorder_for_each_entry_safe(reader, next, &readers->all, node)
		free_reader(reader);
}
