// SPDX-License-Identifier: GPL-2.0-only
/*
 * soak IDS MACHINES: draw that many ids under every kind of trouble, on a host with that many
 * machine ids, and check that none repeats.
 *
 * Each worker's ids rise, so once all of them have passed an id, no run can be added
 * below it. Runs are sorted up to there, checked for overlap, and forgotten.
 */

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "soak.h"

#define PENDING_MAX (1 << 21)

static struct crowd_run pending[PENDING_MAX];
static size_t nr_pending, most_pending;
static uint64_t marks[SLOTS], ids[NR_WAYS], nr_runs;

static _Noreturn void fail(const char *why, uint64_t id)
{
	printf("not ok 1 %s: %llu\n", why, (unsigned long long)id);
	exit(1);
}

static void check_up_to(uint64_t limit)
{
	static uint64_t last;
	size_t done;

	sort_runs(pending, nr_pending);
	for (done = 0; done < nr_pending && pending[done].first <= limit; done++) {
		if (pending[done].first <= last)
			fail("drawn twice, or out of order", pending[done].first);
		last = pending[done].last;
	}
	most_pending = MAX(most_pending, nr_pending);
	nr_runs += done;
	nr_pending -= done;
	memmove(pending, pending + done, nr_pending * sizeof(*pending));
}

static uint64_t lowest_mark(void)
{
	uint64_t lowest = UINT64_MAX;

	for (int i = 0; i < SLOTS; i++)
		lowest = MIN(lowest, marks[i]);
	return lowest;
}

/* Returns how many ids it held. */
static uint64_t take_report(int fd, pid_t trouble)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	struct report report;
	uint64_t count = 0;

	if (poll(&ready, 1, 60000) != 1 || waitpid(trouble, NULL, WNOHANG) ||
	    read(fd, &report, sizeof(report)) != sizeof(report))
		fail("the workers failed or stopped, near", lowest_mark());

	MUST(nr_pending + report.nr_runs <= PENDING_MAX);
	memcpy(pending + nr_pending, report.runs, report.nr_runs * sizeof(*pending));
	nr_pending += report.nr_runs;
	marks[report.slot] = report.mark;
	for (int way = 0; way < NR_WAYS; way++) {
		ids[way] += report.ids[way];
		count += report.ids[way];
	}
	return count;
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "text", "read", "FETCH", "RESERVE",
					     "poll", "next", "fill",  "wide" };
	uint64_t goal = argc > 1 ? strtod(argv[1], NULL) : 1e10, total = 0;
	int machines = argc > 2 ? strtod(argv[2], NULL) : 1, range_bits = __builtin_ctz(machines);
	/* Ticks of this size are often full, so callers wait too. */
	int fd = device_load("machine_id=%d machine_count=%d machine_bits=%d sequence_bits=%d",
			     machines, machines, 4 + range_bits, 18 - range_bits);
	int64_t start = uptime_ns();
	struct snowflake_info info;
	pid_t trouble;
	int link[2];

	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("1..1");
	MUST(!pipe(link));
	trouble = spawn();
	if (!trouble)
		make_trouble(link[1]);
	close(link[1]);

	for (unsigned int reports = 1; total < goal || !ids[BY_TEXT] || !ids[BY_READ]; reports++) {
		total += take_report(link[0], trouble);
		if (reports % 64 == 0)
			check_up_to(lowest_mark());
	}
	check_up_to(UINT64_MAX);
	info = device_info(fd);
	kill(trouble, SIGKILL);

	for (int way = 0; way < NR_WAYS; way++) {
		printf("# %-8s %14llu\n", names[way], (unsigned long long)ids[way]);
		MUST(ids[way]);
	}
	printf("# %llu runs, at most %zu in memory; %llu waits, %llu clock steps; %lld s\n",
	       (unsigned long long)nr_runs, most_pending, info.waits, info.clock_steps,
	       (uptime_ns() - start) / SECOND);
	printf("ok 1 %llu ids: none repeats, and each caller's rise\n", (unsigned long long)total);
	return 0;
}
