// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/snowflake. It cannot be spliced from, since sendfile() drops the tail of
 * a short write, which would tear an id.
 */

#include <linux/magic.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "batch.h"
#include "device.h"
#include "events.h"
#include "file.h"
#include "ioctl.h"
#include "params.h"
#include "sysfs.h"

/*
 * stdio and its like serve a seek from their own buffer where they can, and would
 * return the same line again after rewind(). They size that buffer by st_blksize:
 * with 8 bytes, a line's start has left it by the time its end is read. A driver has
 * no other say in stat(), and a filesystem on disk has its own use for this field.
 */
static void shrink_readers_buffers(struct inode *inode)
{
	unsigned long magic = inode->i_sb->s_magic;

	if (inode->i_blkbits != 3 && (magic == TMPFS_MAGIC || magic == RAMFS_MAGIC))
		WRITE_ONCE(inode->i_blkbits, 3);
}

static struct snowflake_file *alloc_file(gfp_t gfp)
{
	struct snowflake_file *sf = kzalloc(sizeof(*sf), gfp);
	struct snowflake_tenant *tenant = sf ? snowflake_tenant_get(gfp) : NULL;

	if (!tenant) {
		kfree(sf);
		return NULL;
	}
	snowflake_client_init(&sf->client, tenant);
	return sf;
}

static int snowflake_open(struct inode *inode, struct file *file)
{
	static atomic64_t opens;
	struct snowflake_file *sf;

	/* misc_open() holds a mutex that every open needs, so try not to yield the CPU. */
	sf = alloc_file(GFP_NOWAIT | __GFP_NOWARN | __GFP_ACCOUNT) ?:
	     alloc_file(GFP_KERNEL_ACCOUNT);
	if (!sf)
		return -ENOMEM;

	sf->number = atomic64_inc_return(&opens);
	spin_lock_init(&sf->readers.lock);
	file->private_data = sf;
	file->f_pos = SNOWFLAKE_OWN_OFFSET;
	file->f_mode |= FMODE_NOWAIT;
	shrink_readers_buffers(inode);
	return 0;
}

static int snowflake_flush(struct file *file, fl_owner_t owner)
{
	struct snowflake_file *sf = file->private_data;

	snowflake_reader_close(&sf->readers, file, owner);
	return 0;
}

static int snowflake_release(struct inode *inode, struct file *file)
{
	struct snowflake_file *sf = file->private_data;

	snowflake_client_exit(&sf->client);
	snowflake_tenant_put(sf->client.poller.waiter.tenant);
	snowflake_readers_exit(&sf->readers);
	kfree_rcu(sf, rcu);
	return 0;
}

static loff_t snowflake_llseek(struct file *file, loff_t offset, int whence)
{
	struct snowflake_file *sf = file->private_data;

	return snowflake_reader_seek(&sf->readers, offset, whence);
}

static __always_inline ssize_t read_ids(struct file *file, struct snowflake_buffer *to, loff_t *pos,
					unsigned int flags)
{
	struct snowflake_file *sf = file->private_data;
	ssize_t count;

	flags |= snowflake_file_flags(file);
	if (!READ_ONCE(sf->readers.binary))
		return snowflake_text_read(&sf->client, &sf->readers, to, pos, flags);

	count = snowflake_batch_fill(&sf->client, to, flags);
	return count < 0 ? count : count * sizeof(u64);
}

static ssize_t snowflake_read(struct file *file, char __user *at, size_t size, loff_t *pos)
{
	struct snowflake_buffer to = { .at = at, .size = size };

	return read_ids(file, &to, pos, 0);
}

static ssize_t snowflake_read_iter(struct kiocb *iocb, struct iov_iter *iter)
{
	struct snowflake_buffer to = { .iter = iter, .size = iov_iter_count(iter) };

	return read_ids(iocb->ki_filp, &to, &iocb->ki_pos,
			iocb->ki_flags & IOCB_NOWAIT ? SNOWFLAKE_DRAW_NOWAIT : 0);
}

static __poll_t snowflake_poll(struct file *file, struct poll_table_struct *table)
{
	struct snowflake_file *sf = file->private_data;

	poll_wait(file, &sf->client.poller.wakeup, table);
	return snowflake_wait_poll(&sf->client, poll_requested_events(table));
}

static void snowflake_show_fdinfo(struct seq_file *m, struct file *file)
{
	struct snowflake_file *sf = file->private_data;

	seq_printf(m, "snowflake-file:\t%llu\nsnowflake-ids:\t%llu\nsnowflake-waits:\t%llu\n",
		   sf->number, (u64)atomic64_read(&sf->client.ids),
		   (u64)atomic64_read(&sf->client.waits));
}

static const struct file_operations snowflake_fops = {
	.owner		= THIS_MODULE,
	.open		= snowflake_open,
	.flush		= snowflake_flush,
	.release	= snowflake_release,
	.llseek		= snowflake_llseek,
	.read		= snowflake_read,
	.read_iter	= snowflake_read_iter,
	.poll		= snowflake_poll,
	.mmap		= snowflake_generation_mmap,
	.unlocked_ioctl	= snowflake_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.show_fdinfo	= snowflake_show_fdinfo,
};

static struct miscdevice snowflake_device = {
	.name	= "snowflake",
	.mode	= 0444,
	.fops	= &snowflake_fops,
	.groups	= snowflake_groups,
};

int __init snowflake_device_init(void)
{
	int err;

	snowflake_device.minor = snowflake_params.minor;
	err = misc_register(&snowflake_device);
	if (err == -EBUSY && snowflake_params.minor != MISC_DYNAMIC_MINOR)
		pr_err("minor=%d is refused: it must be one that /proc/misc does not list\n",
		       snowflake_params.minor);
	return err;
}

void snowflake_device_exit(void)
{
	misc_deregister(&snowflake_device);
}
