// SPDX-License-Identifier: MIT

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source.h"

static int map(struct source *source)
{
	size_t half = getpagesize();
	char *pages;

	pages = mmap(NULL, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		return -errno;

	/* Unlike an atfork handler, the wipe also sees a raw clone(). */
	if (mmap(pages, half, PROT_READ, MAP_SHARED | MAP_FIXED, source->device.fd, 0) ==
		    MAP_FAILED ||
	    madvise(pages + half, half, MADV_WIPEONFORK)) {
		int err = -errno;

		munmap(pages, 2 * half);
		return err;
	}

	source->page = (struct snowflake_page *)pages;
	source->device.generation = &source->page->generation;
	source->run = (struct source_run *)(pages + half);
	source->size = 2 * half;
	source->run->stride = 1;
	return 0;
}

int source_open(struct source *source, const struct snowflake_layout *stated)
{
	int err;

	*source = (struct source){ 0 };
	err = snowflake_device_open(&source->device, SNOWFLAKE_PATH);
	if (err)
		return err;

	err = (stated ? snowflake_device_translate(&source->device, stated) : 0) ?: map(source);
	if (err) {
		close(source->device.fd);
		source->device.fd = -1;
	}
	return err;
}

void source_close(struct source *source)
{
	if (source->device.fd < 0)
		return;

	source->run->left = 0;
	/* The device's page would pin the module. If this fails, it does so until unmapped. */
	(void)mmap(source->page, source->size / 2, PROT_READ,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	close(source->device.fd);
	source->device.fd = -1;
}

void source_destroy(struct source *source)
{
	source_close(source);
	munmap(source->page, source->size);
	source->page = NULL;
	source->run = NULL;
}

int source_refill(struct source *source, size_t need, uint64_t *id)
{
	struct source_run *run = source->run;
	struct snowflake_reserve req;
	uint32_t left = run->left;
	int err;

	/* Only the wipe of a fork makes it zero. */
	if (!run->stride) {
		source->copies++;
		run->stride = 1;
	}

	run->left = 0;
	err = snowflake_pace_reserve(&source->pace, &source->device, left, need, &req);
	if (err)
		return err;

	*id = req.first + source->device.offset;
	run->next = *id + req.stride;
	run->stride = req.stride;
	run->left = req.count - 1;
	/* Java's threads read this one without a lock. */
	__atomic_store_n(&run->generation, req.generation, __ATOMIC_RELEASE);
	return 0;
}

bool source_wait(int fd, int error)
{
	/* POLLPRI says that there is no grant, which is news only to one who had it. */
	struct pollfd device = { .fd = fd, .events = error == -EAGAIN ? POLLIN | POLLPRI : POLLIN };

	return poll(&device, 1, SOURCE_WAIT_MS) > 0;
}

int source_copies(struct source *source, uint64_t generation)
{
	struct snowflake_info info;
	int err;

	/* A clone changes the generation, which costs less to look at. */
	if (source_is_current(source, generation))
		return source->copies;

	err = snowflake_device_info(&source->device, &info, sizeof(info));
	if (err)
		return err;
	if (info.incarnation != source->device.incarnation)
		source->copies++;
	source->device.incarnation = info.incarnation;
	return source->copies;
}
