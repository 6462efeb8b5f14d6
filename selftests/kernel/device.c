// SPDX-License-Identifier: GPL-2.0-only

#include <kselftest.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "device.h"

struct snowflake_layout layout;
uint64_t run_stride;

static int64_t boot_time;
static int kmsg = -1;

static int64_t read_clock(clockid_t clock)
{
	struct timespec ts;

	MUST(!clock_gettime(clock, &ts));
	return ts.tv_sec * SECOND + ts.tv_nsec;
}

int64_t wall_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}

int64_t uptime_ns(void)
{
	return read_clock(CLOCK_BOOTTIME);
}

/* Relative, so that a delay here does not change the size of the step. */
void wall_step(int64_t ns)
{
	struct timex step = { .modes = ADJ_SETOFFSET | ADJ_NANO };
	int64_t rest = (ns % SECOND + SECOND) % SECOND;

	step.time.tv_sec = (ns - rest) / SECOND;
	step.time.tv_usec = rest;
	MUST(clock_adjtime(CLOCK_REALTIME, &step) >= 0);
}

/* These tests set the clock and load modules: never on someone's own machine. */
static __attribute__((constructor)) void begin(void)
{
	const char *disposable = getenv("SNOWFLAKE_TEST_DISPOSABLE");

	if (!disposable || strcmp(disposable, "1") != 0) {
		puts("1..0 # SKIP it reloads the module, and SNOWFLAKE_TEST_DISPOSABLE is not 1");
		exit(KSFT_SKIP);
	}
	boot_time = wall_ns() - uptime_ns();
}

long outcome(long result)
{
	return result < 0 ? -errno : result;
}

int module_load(const char *params)
{
	struct utsname system;
	char path[128];
	int fd, err;

	MUST(!uname(&system));
	snprintf(path, sizeof(path), "/lib/modules/%s/snowflake.ko", system.release);
	fd = open(path, O_RDONLY);
	MUST(fd >= 0);
	err = outcome(syscall(SYS_finit_module, fd, params, 0));
	close(fd);
	return err;
}

int module_unload(void)
{
	return outcome(syscall(SYS_delete_module, "snowflake", O_NONBLOCK));
}

void start_afresh(void)
{
	wall_step(boot_time + uptime_ns() - wall_ns());
	/* The children of the test before may take a moment to die. */
	MUST(EVENTUALLY(10, module_unload() != -EWOULDBLOCK));
}

int load_and_open(const char *params)
{
	int fd;

	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	MUST(kmsg >= 0 && lseek(kmsg, 0, SEEK_END) == 0);
	MUST(!module_load(params));
	fd = device_open(0);
	layout = device_info(fd).layout;
	run_stride =
		device_info(fd).machine_count > 1 ? 1 : 1ULL << snowflake_sequence_shift(&layout);
	return fd;
}

int device_load(const char *params, ...)
{
	char *text;
	va_list args;
	int fd;

	va_start(args, params);
	MUST(vasprintf(&text, params, args) >= 0);
	va_end(args);

	start_afresh();
	fd = load_and_open(text);
	free(text);
	return fd;
}

/* Returns at the start of a long tick, without having waited for one. */
int device_load_slow(int tick_ms, const char *params)
{
	char text[256];
	int fd;

	start_afresh();
	snprintf(text, sizeof(text), "%s tick_ms=%d epoch_ms=0 not_before_ms=%lld", params, tick_ms,
		 (wall_ns() / MS / tick_ms + 2) * tick_ms);
	fd = load_and_open(text);
	/* Bring the wall clock up to the id clock. */
	wall_step(device_info(fd).offset_ns);
	return fd;
}

int device_open(int flags)
{
	int fd = open(DEVICE, O_RDONLY | flags);

	MUST(fd >= 0);
	return fd;
}

int device_open_binary(int flags)
{
	int fd = device_open(flags);

	MUST(!ioctl(fd, SNOWFLAKE_IOC_READ_BINARY));
	return fd;
}

struct snowflake_info device_info(int fd)
{
	struct snowflake_info info = { .size = sizeof(info) };

	MUST(!ioctl(fd, SNOWFLAKE_IOC_INFO, &info));
	return info;
}

int draw_text(int fd, uint64_t *id)
{
	char line[SNOWFLAKE_LINE_MAX + 1] = "", *end;
	ssize_t length = pread(fd, line, SNOWFLAKE_LINE_MAX, 0);

	if (length < 0)
		return -errno;
	*id = strtoull(line, &end, 10);
	MUST(end > line && end == line + length - 1 && *end == '\n');
	return 1;
}

int draw_fetch(int fd, uint64_t *ids, uint32_t count, uint32_t flags)
{
	struct snowflake_fetch req = {
		.size = sizeof(req), .flags = flags, .count = count, .ids = (uintptr_t)ids
	};

	return outcome(ioctl(fd, SNOWFLAKE_IOC_FETCH, &req));
}

int grant(int fd, uint64_t machine_id, uint64_t not_before_ms, uint64_t not_after_ms)
{
	struct snowflake_grant req = {
		.size = sizeof(req),
		.incarnation = device_info(fd).incarnation,
		.machine_id = machine_id,
		.not_before_ms = not_before_ms,
		.not_after_ms = not_after_ms,
		.machine_count = device_info(fd).machine_count,
	};

	return outcome(ioctl(fd, SNOWFLAKE_IOC_GRANT, &req));
}

int revoke_grant(int fd, uint64_t *mark_ms)
{
	struct snowflake_revoke req = { .size = sizeof(req),
					.incarnation = device_info(fd).incarnation };
	int err = outcome(ioctl(fd, SNOWFLAKE_IOC_REVOKE, &req));

	*mark_ms = req.mark_ms;
	return err;
}

uint64_t one_id(int fd)
{
	uint64_t id = 0;

	MUST(draw_fetch(fd, &id, 1, 0) == 1);
	return id;
}

int64_t id_ms(uint64_t id)
{
	return snowflake_tick_to_ms(&layout, snowflake_tick_of(&layout, id));
}

uint64_t tick_ms_from_now(int fd, int64_t ticks)
{
	uint64_t ms = device_info(fd).clock_ns / MS;

	return snowflake_tick_to_ms(&layout, (ms - layout.epoch_ms) / layout.tick_ms + ticks);
}

void drain_tick(int fd)
{
	static uint64_t ids[4096];

	while (draw_fetch(fd, ids, 4096, SNOWFLAKE_DRAW_NOWAIT) > 0)
		;
}

bool rising(const uint64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (ids[i] <= ids[i - 1])
			return false;
	}
	return true;
}

static int compare_ids(const void *a, const void *b)
{
	const uint64_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

bool sort_distinct(uint64_t *ids, size_t count)
{
	qsort(ids, count, sizeof(*ids), compare_ids);
	return ids[0] && rising(ids, count);
}

int logged(const char *text)
{
	static char seen[1 << 16];
	static size_t used;
	ssize_t length;
	int count = 0;

	while ((length = read(kmsg, seen + used, sizeof(seen) - 1 - used)) > 0)
		used += length;
	for (const char *at = seen; (at = strstr(at, text)); at++)
		count++;
	return count;
}

bool file_holds(const char *path, const char *text)
{
	char contents[256] = "";
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		return false;
	MUST(read(fd, contents, sizeof(contents) - 1) >= 0);
	close(fd);
	return strstr(contents, text);
}

bool file_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool whole = write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	return fd >= 0 && !close(fd) && whole;
}

pid_t spawn(void)
{
	pid_t pid = fork();

	MUST(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

bool reap(pid_t pid)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && !status;
}

/* Nothing happens if that CPU is offline. */
void move_to_cpu(unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu % sysconf(_SC_NPROCESSORS_CONF), &set);
	sched_setaffinity(0, sizeof(set), &set);
}

long sleeps(void)
{
	struct rusage usage;

	MUST(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

void *shared_memory(size_t size)
{
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	MUST(map != MAP_FAILED);
	return map;
}

static void do_nothing(int signal)
{
}

void interrupt_on(int signal)
{
	MUST(!sigaction(signal, &(struct sigaction){ .sa_handler = do_nothing }, NULL));
}

void interrupt_every(int ms)
{
	struct timeval period = { .tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000 };
	struct itimerval timer = { period, period };

	interrupt_on(SIGALRM);
	MUST(!setitimer(ITIMER_REAL, &timer, NULL));
}
