// SPDX-License-Identifier: GPL-2.0-only
/* libsnowflake's cache and its errors. */

#include <kselftest_harness.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "device.h"

/* A handle whose cache is part used, in a tick that outlasts any fork. */
static struct snowflake *warm_handle(int *fd)
{
	struct snowflake *sf;

	*fd = device_load_slow(60000, "machine_id=7");
	sf = snowflake_open(NULL, 0);
	MUST(sf);
	warm_up(sf);
	MUST(device_info(*fd).ids > 100);
	return sf;
}

static pid_t raw_clone(void)
{
	return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

/* Parent, child and grandchild each draw ten. */
static bool family_is_distinct(pid_t (*split)(void))
{
	uint64_t *ids = shared_memory(4096);
	int fd, depth;
	struct snowflake *sf = warm_handle(&fd);
	pid_t child = 0;

	for (depth = 0; depth < 3; depth++) {
		for (int i = 0; i < 10; i++) {
			if (i == 1 && depth < 2 && !(child = split()))
				break;
			ids[depth * 10 + i] = next_id(sf);
		}
		if (child || depth == 2)
			break;
	}
	MUST(!child || reap(child));
	if (depth)
		_exit(0);
	return sort_distinct(ids, 30);
}

TEST(fork_repeats_nothing)
{
	EXPECT_TRUE(family_is_distinct(fork));
}

TEST(raw_clone_repeats_nothing)
{
	EXPECT_TRUE(family_is_distinct(raw_clone));
}

TEST(a_hot_handle_makes_no_system_call)
{
	int fd;
	struct snowflake *sf = warm_handle(&fd);
	uint64_t id = next_id(sf), drawn = device_info(fd).ids;

	for (int i = 1; i < 20; i++)
		ASSERT_EQ(id + i, next_id(sf));
	EXPECT_EQ(drawn, device_info(fd).ids);
}

TEST(a_slow_caller_caches_nothing)
{
	int fd = device_load("machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);

	for (int i = 0; i < 30; i++) {
		next_id(sf);
		usleep(3000);
	}
	EXPECT_EQ(30, device_info(fd).ids);
}

TEST(a_cached_run_ends_with_its_tick)
{
	int fd = device_load_slow(500, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);
	int64_t tick;

	warm_up(sf);
	usleep(1100000);
	tick = tick_ms_from_now(fd, 0);
	EXPECT_GE(id_ms(next_id(sf)), tick);
}

TEST(one_thread_rises_across_handles_and_batches)
{
	int fd, count = 0;
	struct snowflake *handles[] = { warm_handle(&fd), snowflake_open(NULL, 0),
					snowflake_open(DEVICE, SNOWFLAKE_STRICT) };
	uint64_t ids[600];

	srandom(1);
	while (count < 590) {
		struct snowflake *sf = handles[random() % 8 ? random() % 2 : 2];

		move_to_cpu(random());
		if (random() % 10) {
			ids[count++] = next_id(sf);
		} else {
			ASSERT_EQ(0, snowflake_fill(sf, ids + count, 3));
			count += 3;
		}
	}
	EXPECT_TRUE(rising(ids, count));
}

static pthread_barrier_t barrier;

static void *outlive_handle(void *handle)
{
	uint64_t id = warm_up(handle);

	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);

	handle = snowflake_open(NULL, 0);
	MUST(handle && snowflake_machine_of(&layout, id) == 7);
	MUST(snowflake_machine_of(&layout, next_id(handle)) == 8);
	snowflake_close(handle);
	return NULL;
}

/* The reloaded module counts generations anew, so the old run's would match. */
TEST(closing_a_handle_that_other_threads_used)
{
	struct snowflake *sf;
	pthread_t threads[2];

	close(device_load_slow(60000, "machine_id=7"));
	sf = snowflake_open(NULL, 0);
	pthread_barrier_init(&barrier, NULL, 3);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, outlive_handle, sf));

	pthread_barrier_wait(&barrier);
	snowflake_close(sf);
	snowflake_close(NULL);
	device_load_slow(60000, "machine_id=8");
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(0, pthread_join(threads[i], NULL));
}

TEST(fill_is_whole_despite_signals_and_the_batch_limit)
{
	static uint64_t ids[SNOWFLAKE_BATCH_MAX + 100];
	struct snowflake *sf;

	device_load("machine_id=7 machine_bits=6 sequence_bits=16");
	sf = snowflake_open(NULL, 0);
	interrupt_every(5);
	ASSERT_EQ(0, snowflake_fill(sf, ids, ARRAY_SIZE(ids)));
	interrupt_every(0);
	EXPECT_TRUE(rising(ids, ARRAY_SIZE(ids)));
	EXPECT_EQ(0, snowflake_fill(sf, NULL, 0));
	EXPECT_EQ(-EFAULT, snowflake_fill(sf, NULL, 1));
}

TEST(fill_writes_every_length_and_stride_and_no_more)
{
	for (int stride = 1; stride <= 4; stride += 3) {
		int fd = device_load_slow(
			60000,
			stride == 1 ? "machine_id=3 machine_bits=2 sequence_bits=20" :
				      "machine_id=3 machine_bits=2 sequence_bits=20 machine_low=1");
		struct snowflake *sf = snowflake_open(NULL, 0);

		for (int count = 1; count < 200; count++) {
			uint64_t ids[202] = { 0 };

			ASSERT_EQ(0, snowflake_fill(sf, ids + 1, count));
			ASSERT_EQ(0, ids[0] | ids[count + 1]);
			ASSERT_EQ(3, snowflake_machine_of(&layout, ids[1]));
			for (int i = 1; i < count; i++)
				ASSERT_EQ(ids[i] + stride, ids[i + 1]);
			ASSERT_EQ(1, draw_fetch(fd, ids, 1, SNOWFLAKE_DRAW_STRICT));
			ASSERT_GT(ids[0], ids[count]);
		}
		snowflake_close(sf);
		close(fd);
	}
}

/* The waiter cannot run until the tick that it was served in is over. */
TEST(a_run_that_comes_late_is_whole_but_cannot_be_kept)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake_page *page = mmap(NULL, 8, PROT_READ, MAP_SHARED, fd, 0);
	struct snowflake_reserve req = { .size = sizeof(req), .count = 100 };
	struct sched_param first = { .sched_priority = 1 };
	pid_t child;

	drain_tick(fd);
	move_to_cpu(0);
	child = spawn();
	if (!child) {
		MUST(!ioctl(device_open(0), SNOWFLAKE_IOC_RESERVE, &req));
		_exit(req.count != 100 || req.generation == page->generation);
	}
	usleep(500000);
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &first));
	for (int i = 0; i < 2; i++) {
		wall_step(60 * SECOND);
		one_id(fd);
	}
	EXPECT_TRUE(reap(child));
}

TEST(a_nonblocking_handle_never_waits_and_can_be_polled)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_NONBLOCK);
	struct pollfd ready = { .fd = snowflake_fd(sf), .events = POLLIN };
	uint64_t id, last = next_id(sf), mark;
	int64_t start;

	drain_tick(fd);
	EXPECT_EQ(-EAGAIN, snowflake_next(sf, &id));
	EXPECT_EQ(-EAGAIN, snowflake_fill(sf, &id, 1));
	EXPECT_EQ(0, poll(&ready, 1, 0));
	wall_step(60 * SECOND);
	ASSERT_EQ(1, poll(&ready, 1, 10000));
	EXPECT_GT(next_id(sf), last);

	ASSERT_EQ(0, revoke_grant(fd, &mark));
	start = uptime_ns();
	EXPECT_EQ(-ENODATA, snowflake_next(sf, &id));
	EXPECT_LT(uptime_ns() - start, 4900 * MS);
}

TEST(a_nonblocking_batch_that_no_tick_holds_takes_no_id)
{
	int fd = device_load_slow(60000, "machine_id=7 layout=sonyflake");
	struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_NONBLOCK);
	struct snowflake_wide values[257];
	uint64_t ids[257];

	EXPECT_EQ(-EMSGSIZE, snowflake_fill(sf, ids, 257));
	EXPECT_EQ(-EMSGSIZE, snowflake_wide_fill(sf, SNOWFLAKE_ULID, values, 257));
	EXPECT_EQ(0, device_info(fd).ids);
	EXPECT_EQ(0, snowflake_fill(sf, ids, 256));
}

/* With one place between them, the parent would take the child's share as well. */
TEST(a_forked_child_has_its_own_place_in_the_queue)
{
	for (int polls = 0; polls <= 1; polls++) {
		int fd = device_load_slow(60000, "machine_id=7");
		struct snowflake *sf = snowflake_open(NULL, SNOWFLAKE_NONBLOCK);
		volatile int *step = shared_memory(sizeof(*step));
		int number = polls ? snowflake_fd(sf) : 0;
		static uint64_t ids[4096];
		pid_t child;

		drain_tick(fd);
		child = spawn();
		if (!child) {
			MUST(!polls || snowflake_fd(sf) == number);
			for (int i = 0; i < 2; i++)
				MUST(snowflake_next(sf, ids) == -EAGAIN);
			*step = 1;
			MUST(EVENTUALLY(20, *step == 2));
			_exit(snowflake_next(sf, ids) != 0);
		}

		ASSERT_TRUE(EVENTUALLY(20, *step == 1));
		wall_step(60 * SECOND);
		while (draw_fetch(snowflake_fd(sf), ids, ARRAY_SIZE(ids), 0) > 0)
			;
		*step = 2;
		EXPECT_TRUE(reap(child));
		snowflake_close(sf);
		close(fd);
	}
}

TEST(a_daemon_keeps_the_file_that_it_has_in_an_epoll_set)
{
	struct snowflake *sf =
		(device_load("machine_id=7"), snowflake_open(NULL, SNOWFLAKE_NONBLOCK));
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0);
	pid_t child;

	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, snowflake_fd(sf), &event));
	child = spawn();
	if (!child) {
		child = spawn();
		_exit(child ? !reap(child) :
			      epoll_ctl(epoll, EPOLL_CTL_MOD, snowflake_fd(sf), &event));
	}
	EXPECT_TRUE(reap(child));
}

static struct snowflake *open_as(const char *text, int error, struct snowflake_layout *stated)
{
	struct snowflake *sf = snowflake_open(NULL, 0);

	MUST(sf && !snowflake_layout_parse(text, stated, NULL, 0));
	MUST(snowflake_use_layout(sf, stated) == error);
	return sf;
}

/* One thread's run serves them all. */
TEST(handles_with_three_layouts_share_the_hosts_ids)
{
	const char *const texts[] = { "twitter", "discord", "epoch_ms=0 time_bits=42" };
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake_layout stated[3];
	struct snowflake *handles[3];
	uint64_t ids[300], last = one_id(fd);

	for (int i = 0; i < 3; i++) {
		MUST(!snowflake_layout_parse(texts[i], &stated[i], NULL, 0));
		stated[i].tick_ms = 60000;
		stated[i].epoch_ms += layout.epoch_ms % 60000 - stated[i].epoch_ms % 60000 + 60000;
		handles[i] = snowflake_open(NULL, 0);
		ASSERT_EQ(0, snowflake_use_layout(handles[i], &stated[i]));
	}
	for (int i = 0; i < 300; i++) {
		struct snowflake *sf = handles[i % 3];
		struct snowflake_parts parts;
		uint64_t id;

		ASSERT_EQ(0, i % 50 == 49 ? snowflake_fill(sf, &id, 1) : snowflake_next(sf, &id));
		ASSERT_EQ(0, snowflake_decode(&stated[i % 3], id, &parts));
		ASSERT_EQ(0, snowflake_compose(&layout, &parts, &ids[i]));
	}
	EXPECT_TRUE(rising(ids, 300));
	EXPECT_GT(ids[0], last);
	EXPECT_LT(ids[299], one_id(fd));

	EXPECT_EQ(0, snowflake_use_layout(handles[1], &stated[1]));
	EXPECT_EQ(-EBUSY, snowflake_use_layout(handles[1], &stated[0]));
}

TEST(a_wide_value_keeps_its_time_in_a_stated_layout)
{
	int fd = device_load("machine_id=7");
	struct snowflake_layout stated;
	struct snowflake *sf = open_as("pgedge", 0, &stated);
	int64_t from = id_ms(one_id(fd)), unix_ms;
	struct snowflake_wide value;

	ASSERT_EQ(0, snowflake_wide_fill(sf, SNOWFLAKE_UUID7, &value, 1));
	ASSERT_EQ(0, snowflake_wide_time(SNOWFLAKE_UUID7, &value, &unix_ms));
	EXPECT_GE(unix_ms, from);
	EXPECT_LE(unix_ms, id_ms(one_id(fd)));
}

/* Not even from the run that another handle has cached. */
TEST(a_layout_that_cannot_be_served_gets_no_id)
{
	struct snowflake_layout stated;
	int fd;
	struct snowflake *warm = warm_handle(&fd), *other = open_as("sonyflake", -EPROTO, &stated);
	struct snowflake *invalid = snowflake_open(NULL, 0), *future = snowflake_open(NULL, 0);
	uint64_t id;

	stated.tick_ms = 0;
	ASSERT_EQ(-EINVAL, snowflake_use_layout(invalid, &stated));
	stated = layout;
	stated.epoch_ms = tick_ms_from_now(fd, 2);
	ASSERT_EQ(0, snowflake_use_layout(future, &stated));

	for (int i = 0; i < 3; i++) {
		struct snowflake *sf = i == 0 ? other : i == 1 ? invalid : future;
		int error = i == 0 ? -EPROTO : i == 1 ? -EINVAL : -EDOM;

		warm_up(warm);
		EXPECT_EQ(error, snowflake_next(sf, &id));
		EXPECT_EQ(error, snowflake_fill(sf, &id, 1));
	}
	EXPECT_NE(NULL, strstr(snowflake_explain(other, -EPROTO), "(layout=sonyflake)"));
	EXPECT_NE(NULL, strstr(snowflake_explain(other, EPROTO), "tick_ms=60000"));
	EXPECT_NE(NULL, strstr(snowflake_explain(future, -EDOM), "outside the years"));
	EXPECT_STREQ(snowflake_strerror(ENODATA), snowflake_explain(future, -ENODATA));
}

TEST(a_stated_layout_ends_with_its_last_tick)
{
	int fd = device_load_slow(60000, "machine_id=7");
	struct snowflake *host = snowflake_open(NULL, 0), *brief = snowflake_open(NULL, 0);
	struct snowflake_layout stated = layout;
	uint64_t id;

	stated.time_bits = 1;
	stated.epoch_ms = tick_ms_from_now(fd, -1);
	ASSERT_EQ(0, snowflake_use_layout(brief, &stated));
	EXPECT_EQ(1, snowflake_tick_of(&stated, next_id(brief)));

	wall_step(60 * SECOND);
	warm_up(host);
	EXPECT_EQ(-EDOM, snowflake_next(brief, &id));
}

static int open_error(const char *path)
{
	return snowflake_open(path, 0) ? 0 : errno;
}

TEST(each_failure_to_open_has_its_own_error)
{
	struct stat node;
	pid_t child;

	close(device_load("machine_id=7"));
	EXPECT_EQ(NULL, snowflake_open(NULL, 4));
	EXPECT_EQ(EINVAL, errno);

	ASSERT_EQ(0, mkfifo("fifo", 0600));
	EXPECT_EQ(ENOTTY, open_error("fifo"));
	EXPECT_EQ(ENOTTY, open_error("/dev/zero"));
	EXPECT_EQ(ENOTTY, open_error("/dev/urandom"));

	ASSERT_EQ(0, stat(DEVICE, &node));
	EXPECT_EQ(0444, node.st_mode & 0777);
	ASSERT_EQ(0, mknod("node", S_IFCHR | 0400, node.st_rdev));
	child = spawn();
	if (!child)
		_exit(setuid(1000) || open_error(NULL) || open_error("node") != EACCES);
	EXPECT_TRUE(reap(child));

	ASSERT_EQ(0, module_unload());
	EXPECT_EQ(ENOENT, open_error(NULL));
	EXPECT_EQ(ENODEV, open_error("node"));
	EXPECT_NE(NULL, strstr(snowflake_strerror(-ENOENT), "modprobe"));
	EXPECT_EQ(0, unlink("fifo") || unlink("node"));
}

TEST_HARNESS_MAIN
