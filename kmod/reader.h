/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_READER_H
#define SNOWFLAKE_READER_H

#include <linux/fs.h>
#include <linux/rbtree.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>

/*
 * A file's f_pos always has this value, which tells read() from pread(). The offsets
 * of read() and lseek() are in the readers.
 */
#define SNOWFLAKE_OWN_OFFSET	(1LL << 62)

/**
 * struct snowflake_line - what a file reads as, past offset 0
 * @id: the id on it
 * @offset: where the next read() begins
 * @length: in bytes; 0 until an id has been drawn
 * @unfinished: someone has read part of it, and may come back for the rest
 */
struct snowflake_line {
	u64 id;
	loff_t offset;
	u8 length;
	bool unfinished;
};

/**
 * struct snowflake_reader - one process's view of a file that is read as text
 * @node: in the file's tree, by the address of @process
 * @process: counted, so no later process can pass for one whose exit we never saw
 * @files: its table of descriptors, which a thread may have left; only compared
 * @line: its line
 */
struct snowflake_reader {
	struct rb_node node;
	struct pid *process;
	fl_owner_t files;
	struct snowflake_line line;
};

/**
 * struct snowflake_readers - how one open file is read, and by whom
 * @all: one for each process that has read or sought, until it closes the file
 * @latest: the one whose offset moved last, or NULL if it has closed the file
 * @left: the half-read line that it left then, or zeros
 * @lock: protects those three, and every reader
 * @binary: the file gives words instead of text, for good; lock-free
 */
struct snowflake_readers {
	struct rb_root all;
	struct snowflake_reader *latest;
	struct snowflake_line left;
	spinlock_t lock; /* protects the above, and every reader */
	bool binary;
};

struct snowflake_reader *snowflake_reader_add(struct snowflake_readers *readers, bool inherit);

static inline struct snowflake_reader *snowflake_reader_find(struct snowflake_readers *readers)
{
	struct rb_node *node = readers->all.rb_node;
	struct pid *process = task_tgid(current);

	while (node) {
		struct snowflake_reader *reader = rb_entry(node, struct snowflake_reader, node);

		if (likely(reader->process == process))
			return reader;
		node = process < reader->process ? node->rb_left : node->rb_right;
	}
	return NULL;
}

/*
 * Takes the lock, and returns the calling process's reader, or NULL if memory ran out.
 * With @inherit, a process that is new to the file takes the line that was left.
 */
static inline struct snowflake_reader *snowflake_reader_lock(struct snowflake_readers *readers,
							     bool inherit)
	__acquires(&readers->lock)
{
	spin_lock(&readers->lock);
	return snowflake_reader_find(readers) ?: snowflake_reader_add(readers, inherit);
}

loff_t snowflake_reader_offset(struct snowflake_readers *readers);
void snowflake_reader_advance(struct snowflake_readers *readers, loff_t offset);
loff_t snowflake_reader_seek(struct snowflake_readers *readers, loff_t offset, int whence);
void snowflake_reader_close(struct snowflake_readers *readers, struct file *file, fl_owner_t files);
void snowflake_readers_exit(struct snowflake_readers *readers);

#endif /* SNOWFLAKE_READER_H */
