/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SNOWFLAKE_FILE_H
#define SNOWFLAKE_FILE_H

#include <linux/fs.h>
#include <linux/snowflake.h>

#include "text.h"

/* The private_data of an open file. No other has had its @number since the load. */
struct snowflake_file {
	struct snowflake_client client;
	struct snowflake_readers readers;
	/* Sharing their room keeps the file within a slab object of 192 bytes. */
	union {
		u64 number;
		struct rcu_head rcu;
	};
};

static inline unsigned int snowflake_file_flags(const struct file *file)
{
	return file->f_flags & O_NONBLOCK ? SNOWFLAKE_DRAW_NOWAIT : 0;
}

#endif /* SNOWFLAKE_FILE_H */
