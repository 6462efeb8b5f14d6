// SPDX-License-Identifier: GPL-2.0-only
/* Measurements of whichever device is loaded. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <snowflake.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "baseline.h"
#include "measure.h"

#define BATCH 4096
#define BATCH_LARGE 65536
#define GREEDY 8

struct worker {
	pthread_t thread;
	enum path path;
	size_t batch;
	_Atomic uint64_t ids;
};

static atomic_bool stop;
static atomic_int started;
static struct snowflake *handle;

double clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static bool needs_device(enum path path)
{
	return path < PATH_LOCKFREE;
}

static int open_for(enum path path)
{
	int fd = open(needs_device(path) ? "/dev/snowflake" : "/dev/zero", O_RDONLY);

	if (fd < 0)
		err(1, "open");
	if (needs_device(path) && path != PATH_READ_TEXT && ioctl(fd, SNOWFLAKE_IOC_READ_BINARY))
		err(1, "ioctl");
	return fd;
}

/* Every path is timed in this same loop, with its result checked. */
#define REPEAT(times, succeeded)                               \
	({                                                     \
		for (int left = times; left; left--) {         \
			if (__builtin_expect(!(succeeded), 0)) \
				errx(1, "%s", #succeeded);     \
		}                                              \
		(times);                                       \
	})

static uint64_t draw_some(const struct worker *w, int fd, struct snowflake *sf, uint64_t *ids)
{
	switch (w->path) {
	case PATH_NEXT:
		return REPEAT(1024, !snowflake_next(sf, ids));
	case PATH_FILL:
	case PATH_FILL_LARGE:
		return w->batch * REPEAT(1, !snowflake_fill(sf, ids, w->batch));
	case PATH_READ_BATCH:
		return w->batch * REPEAT(1, read(fd, ids, w->batch * 8) == w->batch * 8);
	case PATH_READ_TEXT:
		return REPEAT(64, pread(fd, ids, SNOWFLAKE_LINE_MAX, 0) > 0);
	case PATH_LOCKFREE:
		return REPEAT(1024, *ids = baseline_lockfree_next());
	case PATH_MUTEX:
		return REPEAT(1024, *ids = baseline_mutex_next());
	case PATH_UUID:
		return REPEAT(4, (uuid_generate_time((unsigned char *)ids), *ids));
	default:
		return REPEAT(64, read(fd, ids, 8) == 8);
	}
}

static void *work(void *arg)
{
	struct worker *w = arg;
	uint64_t *ids = calloc(w->batch, sizeof(*ids));
	int fd = open_for(w->path);

	if (!ids)
		err(1, "setting up");
	started++;
	while (!stop)
		w->ids += draw_some(w, fd, handle, ids);
	close(fd);
	free(ids);
	return NULL;
}

static void start(struct worker *workers, int count, enum path path, size_t batch)
{
	stop = false;
	started = 0;
	if (needs_device(path) && !(handle = snowflake_open(NULL, 0)))
		errx(1, "%s", snowflake_strerror(errno));
	for (struct worker *w = workers; w < workers + count; w++) {
		*w = (struct worker){ .path = path, .batch = batch };
		if (pthread_create(&w->thread, NULL, work, w))
			errx(1, "cannot start a thread");
	}
	/* Past their set-up and their page faults. */
	while (started < count)
		usleep(1000);
	usleep(count > GREEDY ? 300000 : 20000);
}

static void finish(struct worker *workers, int count)
{
	stop = true;
	while (count--)
		pthread_join(workers[count].thread, NULL);
	snowflake_close(handle);
	handle = NULL;
}

static double ids_drawn(const struct worker *workers, int count)
{
	double sum = 0;

	while (count--)
		sum += workers[count].ids;
	return sum;
}

static double sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

/* A worker reports its ids in lots, which in a crowd are too coarse. */
static double ids_counted(const struct worker *workers, int count)
{
	struct snowflake_info info;

	if (count <= GREEDY || workers->path != PATH_READ_TEXT)
		return ids_drawn(workers, count);
	if (snowflake_get_info(handle, &info, sizeof(info)))
		errx(1, "no answer from the device");
	return info.ids;
}

struct speed measure_speed(enum path path, int threads, int ms)
{
	struct worker *workers = calloc(threads, sizeof(*workers));
	double ids, cpu, wall, slept;

	if (!workers)
		err(1, "setting up");
	start(workers, threads, path, path == PATH_FILL_LARGE ? BATCH_LARGE : BATCH);
	slept = sleeps();
	cpu = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	wall = clock_ns(CLOCK_MONOTONIC);
	ids = ids_counted(workers, threads);
	usleep(ms * 1000);
	ids = ids_counted(workers, threads) - ids;
	wall = clock_ns(CLOCK_MONOTONIC) - wall;
	cpu = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	slept = sleeps() - slept;
	finish(workers, threads);
	free(workers);

	return (struct speed){ cpu / ids, ids / wall * 1e9, slept / ids };
}

static int compare_doubles(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static int open_nonblocking(void)
{
	int fd = open_for(PATH_READ_BATCH);

	REPEAT(1, !fcntl(fd, F_SETFL, O_NONBLOCK));
	return fd;
}

static void *run_event_loop(void *epoll)
{
	static uint64_t ids[BATCH];
	struct epoll_event events[64];

	while (!stop) {
		int count = epoll_wait(*(int *)epoll, events, 64, -1);

		for (int i = 0; i < count; i++)
			REPEAT(1, read(events[i].data.fd, ids, sizeof(ids)) > 0 || errno == EAGAIN);
	}
	return NULL;
}

double measure_latecomer_ms(int count)
{
	int epoll = epoll_create1(0);
	pthread_t thread;
	double worst = 0;

	while (count--) {
		struct epoll_event event = { EPOLLIN, { .fd = open_nonblocking() } };

		REPEAT(1, !epoll_ctl(epoll, EPOLL_CTL_ADD, event.data.fd, &event));
	}
	stop = false;
	REPEAT(1, !pthread_create(&thread, NULL, run_event_loop, &epoll));

	for (int i = 0; i < 100 && worst < 1e9; i++) {
		struct pollfd ready = { .fd = open_nonblocking(), .events = POLLIN };
		double began;
		uint64_t id;

		usleep(5000 + random() % 10000);
		began = clock_ns(CLOCK_MONOTONIC);
		while (read(ready.fd, &id, 8) != 8 && clock_ns(CLOCK_MONOTONIC) < began + 1e9)
			poll(&ready, 1, 1000);
		worst = MAX(worst, clock_ns(CLOCK_MONOTONIC) - began);
		close(ready.fd);
	}
	stop = true;
	pthread_join(thread, NULL);
	close_range(epoll, ~0U, 0);
	return worst / 1e6;
}

static void *read_one_id(void *fd)
{
	uint64_t id;

	REPEAT(1, read(*(int *)fd, &id, 8) == 8);
	started++;
	return NULL;
}

/* For a layout whose ticks last half a second, and hold an id for each sleeper. */
double measure_stretch_ms(int count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	int fd = open_for(PATH_READ_ONE), nonblocking = open_nonblocking();
	double began, last, worst = 0;
	static uint64_t ids[BATCH];

	/* The second read ends as a tick begins, and the others use that tick up. */
	REPEAT(2, read(fd, ids, sizeof(ids)) > 0);
	while (read(nonblocking, ids, sizeof(ids)) > 0)
		;
	close(nonblocking);
	started = 0;
	for (int i = 0; i < count; i++)
		REPEAT(1, threads && !pthread_create(&threads[i], NULL, read_one_id, &fd));
	usleep(50000);

	REPEAT(1, !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	if (started)
		errx(1, "the tick ended before all were asleep");
	for (began = last = clock_ns(CLOCK_MONOTONIC); last < began + 500e6;) {
		double now = clock_ns(CLOCK_MONOTONIC);

		worst = MAX(worst, now - last);
		last = now;
	}
	REPEAT(1, !sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }));

	while (count--)
		pthread_join(threads[count], NULL);
	free(threads);
	close(fd);
	return worst / 1e6;
}

struct fairness measure_fairness(void)
{
	enum {
		SAMPLES = 1000
	};
	struct worker workers[GREEDY];
	double waits[SAMPLES], shares[GREEDY], total;
	int fd = open_for(PATH_READ_ONE);
	uint64_t id;

	start(workers, GREEDY, PATH_READ_BATCH, BATCH);
	for (int i = 0; i < SAMPLES; i++) {
		/* So as to arrive at any point of a tick. */
		usleep(random() % 1000);
		waits[i] = -clock_ns(CLOCK_MONOTONIC);
		REPEAT(1, read(fd, &id, 8) == 8);
		waits[i] += clock_ns(CLOCK_MONOTONIC);
	}
	total = ids_drawn(workers, GREEDY);
	for (int i = 0; i < GREEDY; i++)
		shares[i] = workers[i].ids * GREEDY / total;
	finish(workers, GREEDY);
	close(fd);

	qsort(waits, SAMPLES, sizeof(*waits), compare_doubles);
	qsort(shares, GREEDY, sizeof(*shares), compare_doubles);
	return (struct fairness){ waits[SAMPLES * 99 / 100] / 1e6, shares[0] };
}

static long kernel_bytes(void)
{
	FILE *meminfo = fopen("/proc/meminfo", "r");
	char line[128];
	long sum = 0;

	if (!meminfo)
		err(1, "/proc/meminfo");
	while (fgets(line, sizeof(line), meminfo)) {
		if (!strncmp(line, "SUnreclaim:", 11) || !strncmp(line, "VmallocUsed:", 12))
			sum += strtol(strchr(line, ':') + 1, NULL, 10) * 1024;
	}
	fclose(meminfo);
	return sum;
}

/* Beyond what any open file takes. */
double measure_bytes_per_file(void)
{
	enum {
		FILES = 20000
	};
	struct rlimit limit = { 2 * FILES + 100, 2 * FILES + 100 };
	long start_bytes, plain, ours;
	int first = open_for(PATH_ZERO);

	/* Grow the table of descriptors first. */
	if (setrlimit(RLIMIT_NOFILE, &limit) || dup2(first, 2 * FILES + 99) < 0)
		err(1, "making room for %d files", 2 * FILES);
	start_bytes = kernel_bytes();
	for (int i = 0; i < FILES; i++)
		open_for(PATH_ZERO);
	plain = kernel_bytes() - start_bytes;
	for (int i = 0; i < FILES; i++)
		open_for(PATH_READ_ONE);
	ours = kernel_bytes() - start_bytes - plain;
	close_range(first, ~0U, 0);
	return (double)(ours - plain) / FILES;
}

/* From how much more a reader of the largest batches takes than one of small ones. */
double measure_bytes_per_id(void)
{
	struct worker worker;
	long bytes = 0;

	for (int large = 0; large <= 1; large++) {
		start(&worker, 1, PATH_READ_BATCH, large ? SNOWFLAKE_BATCH_MAX : BATCH);
		bytes = kernel_bytes() - bytes;
		finish(&worker, 1);
	}
	return (double)bytes / (SNOWFLAKE_BATCH_MAX - BATCH);
}
