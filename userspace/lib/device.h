/* SPDX-License-Identifier: MIT */
/*
 * The open device, under the library's handles and under every package that is built
 * from C. This header is not installed. Nothing here allocates memory, and a function
 * that returns int gives 0 or a negative errno value.
 */
#ifndef SNOWFLAKE_LIB_DEVICE_H
#define SNOWFLAKE_LIB_DEVICE_H

#include <stdbool.h>
#include <sys/types.h>

#include "snowflake.h"

#define SNOWFLAKE_PATH "/dev/snowflake"
/* How long a caller that does its own waiting goes on without a grant, as the module does. */
#define SNOWFLAKE_GRANT_WAIT_MS 5000

/**
 * struct snowflake_device - a descriptor, and the layout that its user wants
 * @generation: on the device's page, which the user maps
 * @offset: added to an id of the host, modulo 2^64, it gives the id in @layout
 * @limit: a sum that is not below this lies outside @layout's years
 * @layout: the stated layout, or else the host's
 * @host: the layout that the module was loaded with
 * @machine_count: as in &struct snowflake_info, and so 0 from an older module
 * @incarnation: the latest that this user has seen
 * @refusal: 0, or the error that every draw gives because of the stated layout
 * @fd: the open file
 * @opener: the process that opened it
 * @lent: a program has been told @fd, and may have registered this very file with epoll
 * @why: what snowflake_device_explain() says of the stated layout
 */
struct snowflake_device {
	const __u64 *generation;
	uint64_t offset;
	uint64_t limit;
	struct snowflake_layout layout;
	struct snowflake_layout host;
	uint64_t machine_count;
	uint64_t incarnation;
	int refusal;
	int fd;
	pid_t opener;
	bool lent;
	char why[2 * SNOWFLAKE_LAYOUT_TEXT_SIZE + 256];
};

/* Opens @path, non-blocking, and checks that it is the device. On failure @fd is -1. */
int snowflake_device_open(struct snowflake_device *device, const char *path);

/* @size is sizeof(*info). */
int snowflake_device_info(const struct snowflake_device *device, struct snowflake_info *info,
			  size_t size);

/* In a forked child, puts a file of its own behind @fd, if it can. */
void snowflake_device_unshare(struct snowflake_device *device);

/*
 * SNOWFLAKE_IOC_RESERVE with those @flags, carried on through signals. The run is in the host's
 * layout: the caller adds @offset. It is -EDOM if the sum would lie outside the stated years.
 */
int snowflake_device_reserve(struct snowflake_device *device, size_t count, unsigned int flags,
			     struct snowflake_reserve *run);

/* The same for SNOWFLAKE_IOC_FETCH, but it adds @offset itself, and returns how many ids. */
int snowflake_device_fetch(struct snowflake_device *device, uint64_t *ids, size_t count,
			   unsigned int flags);

/* Makes @layout the stated one. If that fails, so does every draw. In translate.c. */
int snowflake_device_translate(struct snowflake_device *device,
			       const struct snowflake_layout *layout);

/* As snowflake_explain(). In translate.c. */
const char *snowflake_device_explain(const struct snowflake_device *device, int error);

static inline uint64_t snowflake_device_generation(const struct snowflake_device *device)
{
	return __atomic_load_n(device->generation, __ATOMIC_RELAXED);
}

#endif /* SNOWFLAKE_LIB_DEVICE_H */
