// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls. <linux/snowflake.h> specifies them. */

#include <linux/capability.h>
#include <linux/uaccess.h>

#include "batch.h"
#include "clock.h"
#include "expiry.h"
#include "file.h"
#include "grant.h"
#include "ioctl.h"
#include "params.h"
#include "status.h"

#define STRUCT_SIZE_MAX	4096
#define DRAW_FLAGS	(SNOWFLAKE_DRAW_STRICT | SNOWFLAKE_DRAW_NOWAIT | SNOWFLAKE_DRAW_CATCH_UP)

/*
 * When a structure grows, the old size must still be taken, and no more than the
 * caller's size written back.
 */
static_assert(sizeof(struct snowflake_layout) == 40);
static_assert(sizeof(struct snowflake_info) == 192);
static_assert(sizeof(struct snowflake_fetch) == 24);
static_assert(sizeof(struct snowflake_reserve) == 40);
static_assert(sizeof(struct snowflake_grant) == 48);
static_assert(sizeof(struct snowflake_revoke) == 24);

static int get_size(void __user *arg, u32 min, u32 *size)
{
	if (get_user(*size, (u32 __user *)arg))
		return -EFAULT;
	if (*size < min)
		return -EINVAL;
	return *size > STRUCT_SIZE_MAX ? -E2BIG : 0;
}

static __always_inline int get_struct(void *req, size_t known, u32 min, void __user *arg)
{
	u32 size;

	return get_size(arg, min, &size) ?: copy_struct_from_user(req, known, arg, size);
}

static bool draw_is_valid(u32 flags, u32 count, u32 padding)
{
	return !(flags & ~DRAW_FLAGS) && count && count <= SNOWFLAKE_BATCH_MAX && !padding;
}

static noinline long ioctl_info(void __user *arg)
{
	struct snowflake_info info;
	u32 size;
	int err;

	err = get_size(arg, sizeof(info.size), &size);
	if (err)
		return err;

	snowflake_status_get(&info);
	info.size = min_t(u32, size, sizeof(info));
	if (copy_to_user(arg, &info, info.size) || clear_user(arg + info.size, size - info.size))
		return -EFAULT;
	return 0;
}

static long ioctl_fetch(struct snowflake_client *client, unsigned int flags, void __user *arg)
{
	struct snowflake_fetch req;
	struct snowflake_buffer to = {};
	int err;

	err = get_struct(&req, sizeof(req), sizeof(req), arg);
	if (err)
		return err;
	if (!draw_is_valid(req.flags, req.count, req.padding))
		return -EINVAL;

	to.at = u64_to_user_ptr(req.ids);
	to.size = req.count * sizeof(u64);
	if (req.ids != (unsigned long)req.ids || !access_ok(to.at, to.size))
		return -EFAULT;

	return snowflake_batch_fill(client, &to, flags | req.flags);
}

static long ioctl_reserve(struct snowflake_client *client, unsigned int flags, void __user *arg)
{
	u64 incarnation = snowflake_incarnation_read();
	struct snowflake_reserve req;
	struct snowflake_ids ids;
	int err;

	err = get_struct(&req, sizeof(req), sizeof(req), arg);
	if (err)
		return err;
	if (!draw_is_valid(req.flags, req.count, req.padding))
		return -EINVAL;

	/* A run steps through the sequence, but here the next id has the next machine id. */
	if (unlikely(snowflake_params.machine_count > 1) &&
	    snowflake_sequence_shift(&snowflake_params.layout))
		req.count = 1;
	err = snowflake_draw(client, req.count, flags | req.flags | SNOWFLAKE_DRAW_STRICT, &ids);
	if (err)
		return err;

	/* A run whose tick ended on the way here can be used at once, but not kept. */
	if (ids.run.count > 1 && !snowflake_expiry_arm(ids.permit.generation, ids.permit.tick))
		ids.permit.generation = U64_MAX;

	/* Before @arg is written, since a restart reads it again. */
	err = snowflake_draw_finish(incarnation, 0);
	if (err)
		return err;

	req.count = ids.run.count;
	req.first = snowflake_ids_first(&ids);
	req.stride = snowflake_ids_stride();
	req.generation = ids.permit.generation;
	return copy_to_user(arg, &req, sizeof(req)) ? -EFAULT : 0;
}

static long ioctl_grant(void __user *arg)
{
	struct snowflake_grant req;
	int err;

	err = get_struct(&req, sizeof(req), offsetofend(struct snowflake_grant, not_after_ms), arg);
	if (err)
		return err;
	return req.flags ? -EINVAL : snowflake_grant_set(&req);
}

static long ioctl_revoke(void __user *arg)
{
	struct snowflake_revoke req;
	int err;

	err = get_struct(&req, sizeof(req), sizeof(req), arg);
	if (err)
		return err;
	if (req.flags)
		return -EINVAL;

	/* Find a buffer that cannot take the answer while nothing has changed. */
	if (copy_to_user(arg, &req, sizeof(req)))
		return -EFAULT;

	err = snowflake_grant_revoke(&req);
	if (err)
		return err;
	return copy_to_user(arg, &req, sizeof(req)) ? -EFAULT : 0;
}

static noinline long ioctl_privileged(unsigned int cmd, void __user *arg)
{
	long err = 0;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;

	if (cmd == SNOWFLAKE_IOC_GRANT)
		err = ioctl_grant(arg);
	else if (cmd == SNOWFLAKE_IOC_REVOKE)
		err = ioctl_revoke(arg);
	else
		snowflake_clock_resync();

	snowflake_status_update();
	return err;
}

long snowflake_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct snowflake_file *sf = file->private_data;
	void __user *argp = (void __user *)arg;

	switch (cmd) {
	case SNOWFLAKE_IOC_INFO:
		return ioctl_info(argp);
	case SNOWFLAKE_IOC_READ_BINARY:
		WRITE_ONCE(sf->readers.binary, true);
		return 0;
	case SNOWFLAKE_IOC_FETCH:
		return ioctl_fetch(&sf->client, snowflake_file_flags(file), argp);
	case SNOWFLAKE_IOC_RESERVE:
		return ioctl_reserve(&sf->client, snowflake_file_flags(file), argp);
	case SNOWFLAKE_IOC_GRANT:
	case SNOWFLAKE_IOC_REVOKE:
	case SNOWFLAKE_IOC_RESYNC:
		return ioctl_privileged(cmd, argp);
	default:
		return -ENOTTY;
	}
}
