// SPDX-License-Identifier: MIT
/* A handle: the open device and its page. */

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cache.h"
#include "shard.h"
#include "state.h"

int snowflake_get_info(struct snowflake *sf, struct snowflake_info *info, size_t size)
{
	if (size < sizeof(info->size) || size > UINT32_MAX)
		return -EINVAL;
	return snowflake_device_info(&sf->device, info, size);
}

int snowflake_fd(const struct snowflake *sf)
{
	struct snowflake_device *device = (struct snowflake_device *)&sf->device;

	if (sf->flags & SNOWFLAKE_NONBLOCK) {
		/*
		 * A program that has made itself a daemon may have this very file in an epoll set.
		 * Unlike a worker, it is not the child of the process that had it.
		 */
		if (__atomic_load_n(&device->lent, __ATOMIC_RELAXED) &&
		    __atomic_load_n(&device->opener, __ATOMIC_RELAXED) != getppid())
			__atomic_store_n(&device->opener, getpid(), __ATOMIC_RELAXED);
		snowflake_device_unshare(device);
		__atomic_store_n(&device->lent, true, __ATOMIC_RELAXED);
	}
	return device->fd;
}

int snowflake_use_layout(struct snowflake *sf, const struct snowflake_layout *layout)
{
	if (__atomic_load_n(&sf->drawn, __ATOMIC_RELAXED))
		return snowflake_layout_equal(layout, &sf->device.layout) ? 0 : -EBUSY;
	return snowflake_device_translate(&sf->device, layout);
}

const char *snowflake_explain(const struct snowflake *sf, int error)
{
	return sf ? snowflake_device_explain(&sf->device, error) : snowflake_strerror(error);
}

static int map_page(struct snowflake *sf)
{
	static const __u64 never;
	void *page;

	if (sf->flags & SNOWFLAKE_STRICT) {
		sf->device.generation = &never;
		return 0;
	}

	page = mmap(NULL, sizeof(*sf->page), PROT_READ, MAP_SHARED, sf->device.fd, 0);
	if (page == MAP_FAILED)
		return -errno;

	sf->page = page;
	sf->device.generation = &sf->page->generation;
	return 0;
}

struct snowflake *snowflake_open(const char *path, unsigned int flags)
{
	struct snowflake *sf;
	int err;

	if (flags & ~(SNOWFLAKE_STRICT | SNOWFLAKE_NONBLOCK)) {
		errno = EINVAL;
		return NULL;
	}

	sf = calloc(1, sizeof(*sf));
	if (!sf)
		return NULL;
	sf->flags = flags;

	err = snowflake_device_open(&sf->device, path ? path : SNOWFLAKE_PATH);
	if (!err && !(flags & SNOWFLAKE_NONBLOCK) && fcntl(sf->device.fd, F_SETFL, 0))
		err = -errno;
	if (!err)
		err = map_page(sf);
	if (!err)
		err = snowflake_cache_reset();
	if (err) {
		snowflake_close(sf);
		errno = -err;
		return NULL;
	}
	__atomic_store_n(&snowflake_opened_range, sf->device.machine_count > 1, __ATOMIC_RELAXED);
	return sf;
}

void snowflake_close(struct snowflake *sf)
{
	if (!sf)
		return;

	if (sf->page)
		munmap(sf->page, sizeof(*sf->page));
	if (sf->device.fd >= 0)
		close(sf->device.fd);
	free(sf);
}
