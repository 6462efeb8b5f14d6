// SPDX-License-Identifier: GPL-2.0-only

#include <endian.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#include "crowd.h"

#define BATCH 3000
#define RUNS_MAX (1 << 18)

struct member {
	pid_t pid;
	atomic_uint served;
	atomic_uint refused;
	atomic_uint ids;
	size_t nr_runs;
	struct crowd_run runs[RUNS_MAX];
};

static struct crowd {
	atomic_bool stop;
	unsigned int size;
	unsigned int flags;
	int tolerated;
	struct member members[];
} * crowd;

static int draw_next(struct snowflake *sf, uint64_t *ids, int count)
{
	for (int i = 0; i < count; i++) {
		int err = snowflake_next(sf, &ids[i]);

		if (err)
			return i ? i : err;
	}
	return count;
}

static int draw_wide(struct snowflake *sf, uint64_t *ids, int count)
{
	struct snowflake_wide values[count];
	unsigned int bits = snowflake_time_shift(&layout);
	int err = snowflake_wide_fill(sf, SNOWFLAKE_ULID, values, count);

	/* A ULID has 48 bits of Unix time, and then the rest of its id. */
	for (int i = 0; !err && i < count; i++) {
		uint64_t time, rest;

		memcpy(&time, values[i].bytes, 8);
		memcpy(&rest, values[i].bytes + 6, 8);
		ids[i] = ((be64toh(time) >> 16) - layout.epoch_ms) << bits |
			 be64toh(rest) >> (64 - bits);
	}
	return err ?: count;
}

int draw_by(enum way way, int fd, struct snowflake *sf, uint64_t *ids, int count)
{
	struct snowflake_reserve req = { .size = sizeof(req), .count = count };
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	long got;

	switch (way) {
	case BY_TEXT:
		return draw_text(fd, ids);
	case BY_READ:
		got = outcome(read(fd, ids, count * sizeof(*ids)));
		return got < 0 ? got : got / (long)sizeof(*ids);
	case BY_FETCH:
		return draw_fetch(fd, ids, count, random() % 4 ? 0 : SNOWFLAKE_DRAW_STRICT);
	case BY_RESERVE:
		if (ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req))
			return -errno;
		for (got = 0; got < req.count; got++)
			ids[got] = req.first + got * req.stride;
		return got;
	case BY_POLL:
		poll(&ready, 1, 1000);
		return draw_fetch(fd, ids, count, SNOWFLAKE_DRAW_NOWAIT);
	case BY_NEXT:
		return draw_next(sf, ids, count);
	case BY_FILL:
		return snowflake_fill(sf, ids, count) ?: count;
	default:
		return draw_wide(sf, ids, count);
	}
}

static void keep(struct member *self, const uint64_t *ids, int count)
{
	for (int i = 0; i < count; i++) {
		struct crowd_run *run = self->runs + self->nr_runs;

		MUST(!self->nr_runs || ids[i] > run[-1].last);
		if (self->nr_runs && ids[i] == run[-1].last + run_stride) {
			run[-1].last = ids[i];
		} else {
			MUST(++self->nr_runs <= RUNS_MAX);
			*run = (struct crowd_run){ ids[i], ids[i] };
		}
	}
	self->ids += count;
}

static void work(struct member *self, enum way way)
{
	struct snowflake *sf = snowflake_open(NULL, 0);
	int fd = way == BY_READ ? device_open_binary(0) : device_open(0);
	int64_t tick = layout.tick_ms * MS;
	uint64_t ids[BATCH];

	MUST(sf);
	while (!crowd->stop) {
		/* Asking takes a lock, which would hide races if done each time. */
		bool ask = random() % 16 == 0;
		int64_t began = ask ? device_info(fd).clock_ns : 0;
		int want = 1 + random() % (random() % 2 ? 4 : BATCH);
		/* One that fills mixes that with single ids. */
		enum way this_way = way == BY_FILL && random() % 2 ? BY_NEXT : way;
		int count = draw_by(this_way, fd, sf, ids, want);

		if (count < 0) {
			MUST(count == -crowd->tolerated);
			self->refused++;
			usleep(2000);
			continue;
		}

		MUST(count > 0);
		if (crowd->flags & CROWD_STEADY_WALL)
			MUST(id_ms(ids[count - 1]) * MS <= wall_ns() + 2 * MS);
		if (ask)
			MUST(id_ms(ids[count - 1]) * MS <= device_info(fd).clock_ns);
		if (way < BY_NEXT)
			MUST(id_ms(ids[0]) * MS + tick > began);
		keep(self, ids, count);
		self->served++;

		if (random() % 16 == 0)
			move_to_cpu(random());
		if (!(crowd->flags & CROWD_FLAT_OUT))
			usleep(random() % 8000);
	}
}

void crowd_start(unsigned int members, unsigned int flags, int tolerated)
{
	static const enum way ways[CROWD_WAYS] = { BY_TEXT, BY_READ, BY_FETCH, BY_NEXT, BY_FILL };

	MUST(members <= CROWD_MAX);
	crowd = shared_memory(sizeof(*crowd) + members * sizeof(struct member));
	crowd->size = members;
	crowd->flags = flags;
	crowd->tolerated = tolerated;

	for (unsigned int i = 0; i < members; i++) {
		pid_t pid = spawn();

		if (!pid) {
			srandom(i + 1);
			work(&crowd->members[i], ways[i % CROWD_WAYS]);
			_exit(0);
		}
		crowd->members[i].pid = pid;
	}
}

static void read_greedily(int fd)
{
	static uint64_t ids[4096];

	MUST(read(fd, ids, sizeof(ids)) > 0 || errno == EAGAIN);
}

static void run_event_loop(int count)
{
	struct epoll_event events[CROWD_MAX];
	int epoll = epoll_create1(0);

	while (count--) {
		events[0] =
			(struct epoll_event){ EPOLLIN, { .fd = device_open_binary(O_NONBLOCK) } };
		MUST(!epoll_ctl(epoll, EPOLL_CTL_ADD, events[0].data.fd, events));
	}
	for (;;) {
		count = epoll_wait(epoll, events, CROWD_MAX, -1);
		for (int i = 0; i < count; i++)
			read_greedily(events[i].data.fd);
	}
}

void greedy_start(int count, enum greed greed)
{
	int fd = device_open(0);
	uint64_t waits = device_info(fd).waits;

	for (int i = 0; i < (greed == GREED_POLLING ? 1 : count); i++) {
		if (spawn())
			continue;
		if (greed == GREED_POLLING)
			run_event_loop(count);
		for (fd = device_open_binary(greed == GREED_SPINNING ? O_NONBLOCK : 0);;)
			read_greedily(fd);
	}
	MUST(EVENTUALLY(25, device_info(fd).waits >= waits + count));
	close(fd);
}

bool latecomer_is_served(enum greed greed, uint64_t (*draw_one)(void))
{
	int fd = device_load("machine_id=7 tick_ms=150 sequence_bits=8"), in_time = 0;

	/* So that it loses every race. */
	move_to_cpu(0);
	greedy_start(64, greed);
	MUST(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }));

	for (int i = 0; i < 5; i++) {
		int64_t began;

		usleep(random() % 150000);
		began = tick_ms_from_now(fd, 0);
		in_time += id_ms(draw_one()) - began <= 3 * 150;
	}
	return in_time >= 3;
}

uint64_t crowd_ids(void)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < crowd->size; i++)
		sum += crowd->members[i].ids;
	return sum;
}

static bool all_advance(bool served, unsigned int by)
{
	unsigned int before[CROWD_MAX], size = crowd->size;
	struct member *m = crowd->members;

	for (unsigned int i = 0; i < size; i++)
		before[i] = served ? m[i].served : m[i].refused;
	for (unsigned int i = 0; i < size; i++) {
		if (!EVENTUALLY(20, (served ? m[i].served : m[i].refused) - before[i] >= by))
			return false;
	}
	return true;
}

bool crowd_is_served(void)
{
	/* The first may have been under way already. */
	return all_advance(true, 2);
}

bool crowd_is_refused(void)
{
	return all_advance(false, 1);
}

static int compare_runs(const void *a, const void *b)
{
	const struct crowd_run *x = a, *y = b;

	return (x->first > y->first) - (x->first < y->first);
}

void sort_runs(struct crowd_run *runs, size_t count)
{
	qsort(runs, count, sizeof(*runs), compare_runs);
}

bool crowd_stop(struct crowd_result *result)
{
	struct crowd_run *runs = NULL;
	bool content = true;
	size_t count = 0;

	crowd->stop = true;
	for (unsigned int i = 0; i < crowd->size; i++) {
		struct member *m = &crowd->members[i];

		content &= reap(m->pid) && m->nr_runs;
		runs = reallocarray(runs, count + m->nr_runs + 1, sizeof(*runs));
		MUST(runs);
		memcpy(runs + count, m->runs, m->nr_runs * sizeof(*runs));
		count += m->nr_runs;
	}
	MUST(runs);
	sort_runs(runs, count);
	if (result)
		*result = (struct crowd_result){ runs, count };

	for (size_t i = 1; i < count; i++) {
		if (runs[i].first <= runs[i - 1].last) {
			printf("# drawn twice: %llu\n", (unsigned long long)runs[i].first);
			return false;
		}
	}
	return content;
}
