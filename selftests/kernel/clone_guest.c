// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's half of clone.sh. It sets a scene, creates /tmp/ready, and
 * waits to find itself in a restored snapshot.
 */

#include <poll.h>

#include "crowd.h"

static void await_clone(int fd)
{
	struct snowflake_info before = device_info(fd), after;
	struct snowflake_grant stale = { .size = sizeof(stale),
					 .incarnation = before.incarnation,
					 .machine_id = 7,
					 .not_after_ms = SNOWFLAKE_FOREVER };
	struct pollfd wait = { .fd = fd, .events = POLLPRI };

	MUST(before.flags & SNOWFLAKE_INFO_DETECTS_CLONES);
	MUST(creat("/tmp/ready", 0600) >= 0);
	MUST(poll(&wait, 1, 200000) == 1);

	after = device_info(fd);
	MUST(after.state == SNOWFLAKE_STATE_CLONED && after.clones == 1);
	MUST(after.incarnation != before.incarnation);
	MUST(outcome(ioctl(fd, SNOWFLAKE_IOC_GRANT, &stale)) == -ESTALE);
	MUST(logged("snowflake: cloned") == 1);
}

static void under_load(void)
{
	int fd = device_load("machine_id=7");
	struct crowd_result result;
	uint64_t noticed, granted;

	crowd_start(CROWD_WAYS, 0, ENODATA);
	MUST(crowd_is_served());
	await_clone(fd);
	noticed = tick_ms_from_now(fd, 1);
	MUST(crowd_is_refused());

	granted = tick_ms_from_now(fd, 0);
	MUST(!grant(fd, 8, 0, SNOWFLAKE_FOREVER));
	MUST(crowd_is_served() && crowd_stop(&result));
	for (size_t i = 0; i < result.nr_runs; i++) {
		uint64_t id = result.runs[i].last;

		if (snowflake_machine_of(&layout, id) == 7)
			MUST((uint64_t)id_ms(id) < noticed);
		else
			MUST((uint64_t)id_ms(id) >= granted);
	}
}

/* Gets part of one tick, sleeps, and must end with none of the parent's ids. */
static pid_t start_reader(int fd, struct snowflake *sf, const char *scene)
{
	static struct snowflake_wide values[5000];
	static uint64_t batch[5000];
	pid_t pid = spawn();

	if (pid)
		return pid;
	if (!strcmp(scene, "wide")) {
		int64_t began = tick_ms_from_now(fd, 0), first;

		MUST(!snowflake_wide_fill(sf, SNOWFLAKE_UUID7, values, 5000));
		MUST(!snowflake_wide_time(SNOWFLAKE_UUID7, values, &first));
		_exit(first == began);
	} else if (!strcmp(scene, "fill")) {
		MUST(!snowflake_fill(sf, batch, 5000));
	} else {
		MUST(draw_fetch(fd, batch, 5000, 0) > 0);
	}
	_exit(snowflake_machine_of(&layout, batch[0]) == 7);
}

/* A cache and half a batch hold ids that the parent will use. */
static void with_ids_in_hand(const char *scene)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);
	int machine_id = 8;
	pid_t reader;

	for (int i = 0; i < 200; i++)
		next_id(sf);
	reader = start_reader(fd, sf, scene);
	MUST(EVENTUALLY(10, device_info(fd).ids > 3000));
	usleep(500000);
	await_clone(fd);

	/* Grants come later, so that nothing but the notification empties the cache. */
	if (!spawn()) {
		usleep(500000);
		for (;; usleep(200000))
			MUST(!grant(fd, machine_id++, tick_ms_from_now(fd, 1), SNOWFLAKE_FOREVER));
	}
	MUST(snowflake_machine_of(&layout, next_id(sf)) != 7);
	MUST(reap(reader));
}

int main(int argc, char **argv)
{
	MUST(argc == 2);
	if (!strcmp(argv[1], "load"))
		under_load();
	else
		with_ids_in_hand(argv[1]);
	return 0;
}
