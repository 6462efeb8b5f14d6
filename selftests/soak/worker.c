// SPDX-License-Identifier: GPL-2.0-only
/* A process that draws ids in every way, checks that they rise, and reports them as runs. */

#include <signal.h>

#include "soak.h"

#define BATCH (1 << 17)

static uint64_t ids[BATCH];
static struct report report;
static struct snowflake *sf;
static int fd, pipe_fd;
/* Ids rise for a file and for a thread of the library, but not between the two. */
static uint64_t last_of_file, last_of_library;

static void send_report(unsigned int slot, uint64_t mark)
{
	report.slot = slot;
	report.mark = mark;
	while (write(pipe_fd, &report, sizeof(report)) < 0)
		MUST(errno == EINTR);
	memset(&report, 0, sizeof(report));
}

static void keep_run(unsigned int slot, enum way way, uint64_t first, uint64_t count)
{
	uint64_t *last = way < BY_NEXT ? &last_of_file : &last_of_library;

	if (first <= *last) {
		printf("# fell from %llu to %llu\n", (unsigned long long)*last,
		       (unsigned long long)first);
		exit(1);
	}
	*last = first + count - 1;
	report.runs[report.nr_runs++] = (struct crowd_run){ first, *last };
	report.ids[way] += count;
	if (report.nr_runs == REPORT_RUNS)
		send_report(slot, MIN(last_of_file, last_of_library));
}

static void keep(unsigned int slot, enum way way, long count)
{
	for (long start = 0, end = 1; start < count; start = end++) {
		while (end < count && ids[end] == ids[start] + (end - start))
			end++;
		keep_run(slot, way, ids[start], end - start);
	}
}

static int draw(enum way way, int count)
{
	/* The ways that cost most for each id ask for fewer. */
	if (way == BY_READ || way == BY_FETCH || way == BY_POLL)
		count = 1 + count / 32;
	else if (way == BY_WIDE)
		count = 1 + count / 256;
	return draw_by(way, fd, sf, ids, count);
}

static void draw_some(unsigned int slot, bool binary, int calls)
{
	while (calls--) {
		enum way way = 1 + random() % (NR_WAYS - 1);
		long count = 1 + random() % (random() % 4 ? BATCH : 8), got;

		if (way == BY_READ && !binary)
			way = BY_TEXT;
		got = draw(way, count);
		MUST(got >= 0 || got == -EINTR || got == -EAGAIN || got == -ENODATA);
		keep(slot, way, got);
	}
}

/* Both go on from the same cache and the same file. */
static void draw_with_child(unsigned int slot, bool binary)
{
	unsigned int child_slot = slot + WORKERS;
	pid_t child;

	keep(slot, BY_NEXT, draw(BY_NEXT, 1000));
	send_report(child_slot, MIN(last_of_file, last_of_library));
	child = spawn();
	if (!child) {
		srandom(getpid());
		slot = child_slot;
	}
	keep(slot, BY_NEXT, draw(BY_NEXT, 10));
	draw_some(slot, binary, 20);
	if (!child) {
		send_report(slot, UINT64_MAX);
		_exit(0);
	}
	MUST(reap(child));
}

void work(unsigned int slot, int checker)
{
	bool binary = random() % 2;

	interrupt_on(SIGUSR1);
	pipe_fd = checker;
	fd = binary ? device_open_binary(0) : device_open(0);
	sf = snowflake_open(NULL, 0);
	MUST(sf);

	/* Strict, so all that follows is above whatever this slot's last worker reported. */
	while (draw_fetch(fd, &last_of_file, 1, SNOWFLAKE_DRAW_STRICT) != 1)
		;
	last_of_library = last_of_file;
	send_report(slot + WORKERS, UINT64_MAX);

	for (;;) {
		draw_some(slot, binary, 300);
		draw_with_child(slot, binary);
		move_to_cpu(random());
	}
}
