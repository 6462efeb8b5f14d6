// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes the place of the daemon's device.c, so that all the rest of it can run on
 * a host without the module. The model lives in the file "module" in the working
 * directory: to remove that is to reboot. PRESET numbers its layout, and
 * COUNT is its machine_count.
 */

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "../../userspace/snowflaked/device.h"
#include "model.h"

static struct model *model;

static int mock_ioctl(struct device *device, unsigned long command, void *argument)
{
	model_catch_up(model);
	return model_ioctl(model, command, argument);
}

static bool mock_wait(struct device *device, int ms)
{
	poll(NULL, 0, ms);
	model_catch_up(model);
	return !model_issuing(model);
}

struct device *device_open(const char *path, struct fault *fault)
{
	static struct device device = { mock_ioctl, mock_wait };
	int fd = open("module", O_RDWR | O_CREAT, 0600);
	const char *preset = getenv("PRESET"), *count = getenv("COUNT");
	uint64_t incarnation;

	if (fd < 0 || ftruncate(fd, sizeof(*model)) ||
	    getrandom(&incarnation, sizeof(incarnation), 0) < 0)
		abort();
	model = mmap(NULL, sizeof(*model), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (!model->info.magic) {
		model_load(model, snowflake_preset(preset ? *preset - '0' : 0), incarnation,
			   clock_now_ms(CLOCK_REALTIME));
		model->info.machine_count = count ? strtoull(count, NULL, 10) : 1;
	}
	return &device;
}
