// SPDX-License-Identifier: GPL-2.0-only
/*
 * crowd CONF HOSTS ROUNDS: that many real keepers, each with its own connection to the
 * store in CONF and a model of the module, take the ids from 0 up. They then renew as
 * fast as they can, and it prints the renewals a second.
 */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "../../userspace/snowflaked/keeper.h"
#include "../../userspace/snowflaked/settings.h"
#include "../../userspace/util/message.h"
#include "../../userspace/util/number.h"
#include "model.h"

#define THREADS 8

static struct host {
	struct device device;
	struct model model;
	struct memory memory;
	struct keeper keeper;
} * fleet;

static size_t hosts;

static int host_ioctl(struct device *device, unsigned long command, void *argument)
{
	struct model *model = &((struct host *)device)->model;

	model_catch_up(model);
	return model_ioctl(model, command, argument);
}

static void *step_share(void *first)
{
	for (size_t i = (struct host *)first - fleet; i < hosts; i += THREADS) {
		struct fault fault;
		uint64_t pause;

		/* A loaded machine can make a request time out. */
		for (int tries = 1; keeper_step(&fleet[i].keeper, 0, &pause, &fault); tries++) {
			if (tries == 20)
				die(EXIT_FAILURE, "%s", fault.text);
		}
	}
	return NULL;
}

static void step_all(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, step_share, fleet + i))
			die(EXIT_FAILURE, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void join(size_t id, const struct config *config)
{
	struct host *m = &fleet[id];
	struct fault fault;
	struct store *store = store_open(config, PREFIX_FOLDERS, NULL, false, &fault);

	if (!store)
		die(EXIT_FAILURE, "%s", fault.text);
	m->device.ioctl = host_ioctl;
	model_load(&m->model, snowflake_preset(0), id + 1, clock_now_ms(CLOCK_REALTIME));
	m->keeper = (struct keeper){
		.device = &m->device,
		.store = store,
		.memory = &m->memory,
		.first = id,
		.last = id,
		.window_ms = 3600000,
		.host = "crowd",
	};
}

int main(int argc, char **argv)
{
	static struct config config = { .settings = daemon_settings };
	struct fault fault;
	uint64_t rounds, began_ms;
	struct rlimit files;

	if (argc != 4)
		die(EXIT_USAGE, "usage: crowd CONF HOSTS ROUNDS");
	if (config_read(&config, argv[1], &fault))
		die(EXIT_USAGE, "%s", fault.text);
	hosts = number_option("HOSTS", argv[2], THREADS, 1024);
	rounds = number_option("ROUNDS", argv[3], 1, 1000);

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	fleet = allocated(calloc(hosts, sizeof(*fleet)));
	for (size_t id = 0; id < hosts; id++)
		join(id, &config);
	step_all();

	began_ms = clock_now_ms(CLOCK_REALTIME);
	for (uint64_t i = 0; i < rounds; i++)
		step_all();
	printf("%.0f\n", 1000.0 * rounds * hosts / (clock_now_ms(CLOCK_REALTIME) - began_ms));
	return 0;
}
