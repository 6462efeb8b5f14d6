/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_DEVICE_H
#define SELFTESTS_DEVICE_H

/* Loading and driving the real module, in a guest. */

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake_layout.h>
#include <snowflake.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEVICE "/dev/snowflake"
#define MS 1000000LL
#define SECOND 1000000000LL

/* For helpers and children, where the harness's assertions do not reach. */
#define MUST(condition)                                                               \
	do {                                                                          \
		if (!(condition)) {                                                   \
			printf("# %s:%d: %s (%m)\n", __FILE__, __LINE__, #condition); \
			fflush(stdout);                                               \
			abort();                                                      \
		}                                                                     \
	} while (0)

/* Polls for up to @seconds, and is true if the condition came true. */
#define EVENTUALLY(seconds, condition)                                   \
	({                                                               \
		int64_t deadline_ = uptime_ns() + (seconds)*SECOND;      \
		bool met_;                                               \
                                                                         \
		while (!(met_ = (condition)) && uptime_ns() < deadline_) \
			usleep(10000);                                   \
		met_ || (condition);                                     \
	})

/* The harness gives variants and longer time limits only to the tests of a fixture. */
/* clang-format off */
#define EMPTY_FIXTURE(name) \
	FIXTURE(name) { int unused; }; FIXTURE_SETUP(name) {} FIXTURE_TEARDOWN(name) {}
/* clang-format on */

/* That of the module that device_load() loaded. */
extern struct snowflake_layout layout;
/* And the step between the ids of its runs. */
extern uint64_t run_stride;

int module_load(const char *params);
int module_unload(void);

/* Each of these puts the wall clock right, loads the module anew, and opens it. */
int device_load(const char *params, ...) __attribute__((format(printf, 1, 2)));
int device_load_slow(int tick_ms, const char *params);

/* The two halves of that, for a test that sets the clock between them. */
void start_afresh(void);
int load_and_open(const char *params);

int device_open(int flags);
int device_open_binary(int flags);
struct snowflake_info device_info(int fd);

/* These return what the kernel did, with errors as negative numbers. */
long outcome(long result);
int draw_text(int fd, uint64_t *id);
int draw_fetch(int fd, uint64_t *ids, uint32_t count, uint32_t flags);
int grant(int fd, uint64_t machine_id, uint64_t not_before_ms, uint64_t not_after_ms);
int revoke_grant(int fd, uint64_t *mark_ms);

uint64_t one_id(int fd);
int64_t id_ms(uint64_t id);
/* The start of the id clock's tick, plus @ticks. */
uint64_t tick_ms_from_now(int fd, int64_t ticks);
/* Uses up the tick, which must be a long one. */
void drain_tick(int fd);
bool rising(const uint64_t *ids, size_t count);
bool sort_distinct(uint64_t *ids, size_t count);

int64_t wall_ns(void);
int64_t uptime_ns(void);
void wall_step(int64_t ns);

/* How many lines of the kernel's log since the last load hold @text. */
int logged(const char *text);
bool file_holds(const char *path, const char *text);
bool file_write(const char *path, const char *text);

/* Forks a child that dies with its parent; reap() is true if it exited with 0. */
pid_t spawn(void);
bool reap(pid_t pid);
void move_to_cpu(unsigned int cpu);
/* How often this thread has slept. */
long sleeps(void);
void *shared_memory(size_t size);
/* Make a signal interrupt system calls. The second sends one every @ms, or none for 0. */
void interrupt_on(int signal);
void interrupt_every(int ms);

/* These two are here so that they follow their caller's SNOWFLAKE_INLINE. */
static inline uint64_t next_id(struct snowflake *sf)
{
	uint64_t id = 0;

	MUST(!snowflake_next(sf, &id));
	return id;
}

/* Draws until this thread has a cached run that is part used, and returns the last id. */
static inline uint64_t warm_up(struct snowflake *sf)
{
	for (int i = 1; i < 70; i++)
		next_id(sf);
	return next_id(sf);
}

#endif /* SELFTESTS_DEVICE_H */
