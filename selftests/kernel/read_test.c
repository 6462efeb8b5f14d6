// SPDX-License-Identifier: GPL-2.0-only
/* read(), poll() and mmap(). */

#include <kselftest_harness.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "device.h"

static uint64_t ids[SNOWFLAKE_BATCH_MAX + 8];

/* The last @bytes before a page that is not mapped. */
static void *before_hole(size_t bytes)
{
	size_t page = getpagesize();
	char *map =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(map != MAP_FAILED && !mprotect(map + page, page, PROT_NONE));
	return map + page - bytes;
}

TEST(text_is_one_line_and_then_the_end)
{
	int fd = device_load("machine_id=7");
	char first[64] = "", second[64] = "", tail[64] = "";

	ASSERT_EQ(20, read(fd, first, sizeof(first)));
	EXPECT_EQ(0, read(fd, second, sizeof(second)));
	ASSERT_EQ(15, pread(fd, tail, sizeof(tail), 5));
	EXPECT_STREQ(first + 5, tail);

	ASSERT_EQ(0, lseek(fd, 0, SEEK_SET));
	ASSERT_EQ(20, read(fd, second, sizeof(second)));
	EXPECT_GT(strcmp(second, first), 0);
	EXPECT_EQ(7, snowflake_machine_of(&layout, strtoull(second, NULL, 10)));
	EXPECT_FALSE(isatty(fd));
}

TEST(a_line_read_in_pieces_is_not_torn_by_whole_reads)
{
	int fd = device_load_slow(10000, "machine_id=7");
	uint64_t other = 0, id;
	char line[32] = "";

	for (int i = 0; read(fd, line + i, 1) == 1; i++)
		ASSERT_EQ(1, draw_text(fd, i ? &id : &other));
	EXPECT_EQ(other - 1, strtoull(line, NULL, 10));
}

static uint64_t rewind_and_fgets(FILE *file)
{
	char line[32];

	rewind(file);
	MUST(fgets(line, sizeof(line), file));
	return strtoull(line, NULL, 10);
}

static uint64_t fseek_and_fscanf(FILE *file)
{
	unsigned long long id;

	MUST(!fseek(file, 0, SEEK_SET) && fscanf(file, "%llu", &id) == 1);
	return id;
}

/* A line of js53 would fit in a buffer of 16 bytes. */
TEST(stdio_gets_a_new_id_after_each_seek)
{
	for (int way = 0; way < 4; way++) {
		int fd = device_load("machine_id=7 layout=%s", way / 2 ? "js53" : "twitter");
		FILE *file = fopen(DEVICE, "r");

		ASSERT_NE(NULL, file);
		for (int i = 0; i < 100; i++) {
			ids[i] = way % 2 ? fseek_and_fscanf(file) : rewind_and_fgets(file);
			ASSERT_EQ(7, snowflake_machine_of(&layout, ids[i]));
		}
		EXPECT_TRUE(rising(ids, 100));
		EXPECT_EQ(100, device_info(fd).ids);
		fclose(file);
		close(fd);
	}
}

/* The caller gives up its CPU after each piece, so that the others come in between. */
static uint64_t in_pieces(int fd, bool at_offsets)
{
	char line[32] = "";
	ssize_t got;

	MUST(at_offsets || !lseek(fd, 0, SEEK_SET));
	for (int at = 0; (got = at_offsets ? pread(fd, line + at, 8, at) : read(fd, line + at, 8));
	     at += got) {
		MUST(got > 0 && at + got <= 20);
		usleep(1);
	}
	return strtoull(line, NULL, 10);
}

TEST(forked_readers_of_one_file_each_get_whole_ids)
{
	enum {
		CHILDREN = 8,
		EACH = 200
	};
	int fd = device_load("machine_id=7");
	uint64_t *got = shared_memory(CHILDREN * EACH * sizeof(*got)), before = one_id(fd);
	FILE *file = fopen(DEVICE, "r");
	pid_t children[CHILDREN];

	rewind_and_fgets(file);
	for (int c = 0; c < CHILDREN; c++) {
		children[c] = spawn();
		if (children[c])
			continue;
		for (int i = 0; i < EACH; i++)
			got[c * EACH + i] = c % 4 == 0 ? rewind_and_fgets(file) :
					    c % 4 == 1 ? fseek_and_fscanf(file) :
							 in_pieces(fileno(file), c % 4 == 3);
		_exit(0);
	}
	for (int c = 0; c < CHILDREN; c++)
		ASSERT_TRUE(reap(children[c]));

	EXPECT_EQ(2 + CHILDREN * EACH, device_info(fd).ids);
	ASSERT_TRUE(sort_distinct(got, CHILDREN * EACH));
	EXPECT_GT(got[0], before);
	EXPECT_LT(got[CHILDREN * EACH - 1], one_id(fd));
	for (int i = 0; i < CHILDREN * EACH; i++)
		ASSERT_EQ(7, snowflake_machine_of(&layout, got[i]));
}

/* On one CPU and in one long tick, ids rise by one. So a test knows what each line must hold. */
FIXTURE(shared)
{
	int fd;
	uint64_t first;
	/* Children can write to these. */
	char *line, *other;
};

FIXTURE_SETUP(shared)
{
	move_to_cpu(0);
	self->fd = device_load_slow(60000, "machine_id=7");
	self->first = one_id(self->fd) + 1;
	self->line = shared_memory(64);
	self->other = shared_memory(64);
}

FIXTURE_TEARDOWN(shared)
{
}

/* Appends up to @count bytes to @line. */
static long read_more(int fd, char *line, size_t count)
{
	return outcome(read(fd, line + strlen(line), count));
}

/* The id on @line, or 0 unless it is one line. */
static uint64_t id_on(const char *line)
{
	char *end;
	uint64_t id = strtoull(line, &end, 10);

	return strcmp(end, "\n") ? 0 : id;
}

/* Forks a child that checks @condition and stops. It keeps the file open until let_exit(). */
#define STOPPED_CHILD(condition)                                                   \
	({                                                                         \
		pid_t child_ = spawn();                                            \
		int status_;                                                       \
                                                                                   \
		if (!child_) {                                                     \
			MUST(condition);                                           \
			raise(SIGSTOP);                                            \
			_exit(0);                                                  \
		}                                                                  \
		MUST(waitpid(child_, &status_, WUNTRACED) && WIFSTOPPED(status_)); \
		child_;                                                            \
	})

static void let_exit(pid_t child)
{
	MUST(!kill(child, SIGCONT) && reap(child));
}

#define IN_CHILD(condition) let_exit(STOPPED_CHILD(condition))

TEST_F(shared, a_line_is_handed_on_at_each_exit)
{
	IN_CHILD(read_more(self->fd, self->line, 3) == 3);
	/* As stdio does, this one reads ahead and seeks back. */
	IN_CHILD(read_more(self->fd, self->line, 5) == 5 && lseek(self->fd, -2, SEEK_CUR) == 6);
	self->line[6] = self->line[7] = 0;
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first, id_on(self->line));
}

TEST_F(shared, a_line_is_handed_on_at_the_last_close_and_not_before)
{
	int copy = dup(self->fd);
	pid_t child = STOPPED_CHILD(read_more(copy, self->other, 5) == 5 && !close(copy));

	IN_CHILD(read_more(copy, self->line, 5) == 5 && read_more(copy, self->line, 32) > 0);
	EXPECT_EQ(self->first + 1, id_on(self->line));
	let_exit(child);

	memset(self->line, 0, 64);
	child = STOPPED_CHILD(read_more(copy, self->line, 5) == 5 && !close(copy) &&
			      !close(self->fd));
	ASSERT_LT(0, read_more(copy, self->line, 32));
	EXPECT_EQ(self->first + 2, id_on(self->line));
	let_exit(child);
}

TEST_F(shared, a_line_is_handed_on_to_one_process)
{
	pid_t heir;

	IN_CHILD(read_more(self->fd, self->line, 5) == 5);
	heir = STOPPED_CHILD(read_more(self->fd, self->line, 1) == 1);
	ASSERT_LT(0, read_more(self->fd, self->other, 32));
	EXPECT_EQ(self->first + 1, id_on(self->other));
	let_exit(heir);
}

TEST_F(shared, asking_for_the_offset_takes_no_line)
{
	pid_t child;

	IN_CHILD(read_more(self->fd, self->line, 5) == 5);
	child = STOPPED_CHILD(lseek(self->fd, 0, SEEK_CUR) == 5);
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first, id_on(self->line));
	let_exit(child);
}

TEST_F(shared, a_newcomer_gets_a_new_line_after_a_finished_one)
{
	IN_CHILD(read_more(self->fd, self->other, 32) > 0);
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first + 1, id_on(self->line));
}

TEST_F(shared, a_process_keeps_its_line_however_long_it_pauses)
{
	ASSERT_EQ(8, read_more(self->fd, self->line, 8));
	usleep(1100000);
	IN_CHILD(read_more(self->fd, self->other, 32) > 0);
	read_more(self->fd, self->line, 32);
	EXPECT_EQ(self->first, id_on(self->line));
	EXPECT_EQ(self->first + 1, id_on(self->other));
}

TEST_F(shared, a_read_that_poll_allows_succeeds_beside_a_half_read_line)
{
	struct pollfd ready = { .fd = self->fd, .events = POLLIN };
	pid_t child = STOPPED_CHILD(read_more(self->fd, self->other, 8) == 8);

	ASSERT_EQ(0, fcntl(self->fd, F_SETFL, O_NONBLOCK));
	ASSERT_EQ(1, poll(&ready, 1, 10000));
	EXPECT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first + 1, id_on(self->line));
	let_exit(child);
}

TEST_F(shared, closing_a_duplicate_keeps_a_line_that_pread_began)
{
	pid_t child = STOPPED_CHILD(pread(self->fd, self->other, 32, 0) > 0);

	ASSERT_EQ(8, pread(self->fd, self->line, 8, 0));
	ASSERT_EQ(0, close(dup(self->fd)));
	ASSERT_LT(0, pread(self->fd, self->line + 8, 24, 8));
	EXPECT_EQ(self->first, id_on(self->other));
	EXPECT_EQ(self->first + 1, id_on(self->line));
	let_exit(child);
}

TEST_F(shared, closing_a_duplicate_keeps_a_rewind)
{
	ASSERT_EQ(0, lseek(self->fd, 0, SEEK_SET));
	IN_CHILD(read_more(self->fd, self->other, 8) == 8);
	ASSERT_EQ(0, close(dup(self->fd)));
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first + 1, id_on(self->line));
}

TEST_F(shared, a_line_is_not_torn_by_a_process_that_exits_in_its_own)
{
	ASSERT_EQ(8, read_more(self->fd, self->line, 8));
	IN_CHILD(!lseek(self->fd, 0, SEEK_SET) && read_more(self->fd, self->other, 12) == 12);
	ASSERT_EQ(0, close(dup(self->fd)));
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first, id_on(self->line));
}

TEST_F(shared, pread_never_gives_the_rest_of_a_line_that_was_left)
{
	IN_CHILD(read_more(self->fd, self->other, 8) == 8);
	IN_CHILD(pread(self->fd, self->line, 32, 8) == 0);
	ASSERT_EQ(0, lseek(self->fd, 0, SEEK_SET));
	EXPECT_EQ(0, pread(self->fd, self->line, 32, 8));
}

TEST_F(shared, a_rewind_moves_no_other_process)
{
	ASSERT_LT(0, read_more(self->fd, self->line, 32));
	IN_CHILD(!lseek(self->fd, 0, SEEK_SET));
	EXPECT_EQ(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first, id_on(self->line));
}

TEST_F(shared, a_rewind_gives_the_next_child_a_whole_line)
{
	for (int exits_first = 0; exits_first <= 1; exits_first++) {
		pid_t child = STOPPED_CHILD(read_more(self->fd, self->other, 8) == 8);

		if (exits_first)
			let_exit(child);
		ASSERT_EQ(0, lseek(self->fd, 0, SEEK_SET));
		if (!exits_first)
			let_exit(child);

		memset(self->line, 0, 64);
		IN_CHILD(read_more(self->fd, self->line, 32) > 0);
		EXPECT_EQ(self->first + 2 * exits_first + 1, id_on(self->line));
	}
}

TEST_F(shared, nobody_gets_the_rest_of_a_killed_readers_line)
{
	pid_t child = STOPPED_CHILD(read_more(self->fd, self->other, 8) == 8);

	ASSERT_EQ(0, kill(child, SIGKILL));
	reap(child);
	EXPECT_LT(0, read_more(self->fd, self->line, 32));
	EXPECT_EQ(self->first + 1, id_on(self->line));
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

/* Whichever thread is the last to go closes the file, so this takes several tries. */
TEST_F(shared, a_process_with_threads_hands_its_line_on)
{
	for (int i = 0; i < 20; i++) {
		pid_t child = spawn();
		pthread_t thread;

		if (!child) {
			for (int threads = 0; threads < 3; threads++)
				MUST(!pthread_create(&thread, NULL, idle, NULL));
			MUST(read_more(self->fd, self->line, 5) == 5);
			_exit(i % 2);
		}
		ASSERT_EQ(i % 2 == 0, reap(child));
		IN_CHILD(read_more(self->fd, self->line, 32) >= 0);
		ASSERT_EQ(self->first + i, id_on(self->line));
		memset(self->line, 0, 64);
	}
}

static void *close_in_own_table(void *fd)
{
	MUST(!unshare(CLONE_FILES) && !close(*(int *)fd));
	return NULL;
}

TEST_F(shared, a_thread_that_closes_its_own_copy_hands_nothing_on)
{
	pthread_t thread;

	ASSERT_EQ(8, read_more(self->fd, self->line, 8));
	ASSERT_EQ(0, pthread_create(&thread, NULL, close_in_own_table, &self->fd));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	IN_CHILD(read_more(self->fd, self->other, 32) > 0);
	read_more(self->fd, self->line, 32);
	EXPECT_EQ(self->first, id_on(self->line));
	EXPECT_EQ(self->first + 1, id_on(self->other));
}

TEST(seeks_are_those_of_an_empty_file)
{
	int fd = device_load("machine_id=7");
	char line[32] = "", tail[32] = "";

	ASSERT_EQ(20, read(fd, line, sizeof(line)));
	EXPECT_EQ(20, lseek(fd, 0, SEEK_CUR));
	EXPECT_EQ(-EINVAL, outcome(lseek(fd, -21, SEEK_CUR)));
	EXPECT_EQ(-EINVAL, outcome(lseek(fd, INT64_MAX, SEEK_CUR)));
	EXPECT_EQ(-ENXIO, outcome(lseek(fd, 0, SEEK_DATA)));
	ASSERT_EQ(5, lseek(fd, -15, SEEK_CUR));
	ASSERT_EQ(15, read(fd, tail, sizeof(tail)));
	EXPECT_STREQ(line + 5, tail);
	EXPECT_EQ(0, lseek(fd, 0, SEEK_END));
}

TEST(reads_of_nothing_draw_nothing)
{
	int fd = device_load("machine_id=7");
	char line[32];

	EXPECT_EQ(0, read(fd, line, 0));
	EXPECT_EQ(0, pread(fd, line, sizeof(line), 3));
	EXPECT_EQ(0, pread(fd, line, sizeof(line), 1LL << 40));
	EXPECT_EQ(-EINVAL, outcome(read(device_open_binary(0), line, 7)));
	EXPECT_EQ(0, device_info(fd).ids);
}

TEST(binary_fills_whole_words_up_to_the_limit)
{
	int fd;

	device_load("machine_id=1 machine_bits=2 sequence_bits=20");
	fd = device_open_binary(0);
	EXPECT_EQ(16, read(fd, ids, 23));
	EXPECT_EQ(0, ids[2]);

	ASSERT_EQ(SNOWFLAKE_BATCH_MAX * 8, read(fd, ids, sizeof(ids)));
	EXPECT_TRUE(rising(ids, SNOWFLAKE_BATCH_MAX));
	EXPECT_EQ(0, ids[SNOWFLAKE_BATCH_MAX]);
}

TEST(readv_and_odd_addresses)
{
	char *bytes = (char *)ids;
	struct iovec parts[] = { { bytes, 3 }, { bytes + 3, 0 }, { bytes + 3, 7997 } };
	int text = device_load("machine_id=7"), fd = device_open_binary(0);

	ASSERT_EQ(8000, readv(fd, parts, 3));
	ASSERT_EQ(8000, read(fd, bytes + 8001, 8000));
	memmove(bytes + 8000, bytes + 8001, 8000);
	EXPECT_TRUE(rising(ids, 2000));
	for (int i = 0; i < 2000; i++)
		ASSERT_EQ(7, snowflake_machine_of(&layout, ids[i]));

	ids[0] = 0;
	ASSERT_EQ(20, readv(text, parts, 3));
	EXPECT_EQ(19, strspn(bytes, "0123456789"));
}

TEST(bad_pointers)
{
	int text = device_load("machine_id=7"), fd = device_open_binary(0);
	uint64_t *edge = before_hole(13 * 8);
	struct iovec parts[] = { { ids, 20 }, { before_hole(0), 20 } };

	EXPECT_EQ(-EFAULT, outcome(read(text, before_hole(5), 20)));
	EXPECT_EQ(0, lseek(text, 0, SEEK_CUR));
	EXPECT_EQ(-EFAULT, outcome(read(fd, before_hole(0), 8)));
	EXPECT_EQ(-EFAULT, draw_fetch(fd, NULL, 1, 0));

	/* Midway, the ids that arrived whole are kept. */
	EXPECT_EQ(16, readv(fd, parts, 2));
	ASSERT_EQ(13 * 8, read(fd, edge, 800));
	EXPECT_TRUE(rising(edge, 13));
	ASSERT_EQ(13, draw_fetch(fd, edge, 100, 0));
	EXPECT_GT(one_id(fd), edge[12]);
}

TEST(no_writes_and_no_splice)
{
	int fd = device_load("machine_id=7"), out[2];

	ASSERT_EQ(0, pipe(out));
	EXPECT_EQ(-EINVAL, outcome(sendfile(out[1], fd, NULL, 20)));
	EXPECT_EQ(-EINVAL, outcome(write(open(DEVICE, O_RDWR), "1\n", 2)));
}

TEST(nonblocking_reads_stop_at_a_full_tick)
{
	int fd = device_load_slow(60000, "machine_id=7");
	int binary = device_open_binary(O_NONBLOCK);
	struct pollfd ready = { .fd = fd, .events = POLLIN | POLLPRI };
	struct iovec word = { ids, 8 };
	uint64_t id;

	ASSERT_EQ(1, poll(&ready, 1, 0));
	EXPECT_EQ(POLLIN, ready.revents);
	EXPECT_EQ(4096 * 8, read(binary, ids, 5000 * 8));
	EXPECT_EQ(-EAGAIN, outcome(read(binary, ids, 8)));
	EXPECT_EQ(-EAGAIN, draw_text(device_open(O_NONBLOCK), &id));
	EXPECT_EQ(-EAGAIN, draw_fetch(fd, &id, 1, SNOWFLAKE_DRAW_NOWAIT));
	EXPECT_EQ(-EAGAIN, outcome(preadv2(device_open_binary(0), &word, 1, 0, RWF_NOWAIT)));
	EXPECT_EQ(0, poll(&ready, 1, 0));
}

TEST(poll_and_edge_triggered_epoll_wake_on_the_next_tick)
{
	int fd = device_load_slow(500, "machine_id=7"), epoll = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	struct pollfd ready = { .fd = fd, .events = POLLIN };

	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 10000));
		drain_tick(fd);
	}
	ASSERT_EQ(1, poll(&ready, 1, 10000));
	EXPECT_EQ(1, draw_fetch(fd, ids, 1, SNOWFLAKE_DRAW_NOWAIT));
}

TEST(a_signal_ends_a_wait)
{
	int fd = device_load_slow(60000, "machine_id=7");

	interrupt_every(500);
	EXPECT_EQ(4096, draw_fetch(fd, ids, 5000, 0));
	EXPECT_EQ(-EINTR, draw_fetch(fd, ids, 1, 0));
	EXPECT_EQ(-EINTR, draw_text(fd, ids));
	interrupt_every(0);

	/* Nobody was left in the queue to be given the next tick. */
	wall_step(60 * SECOND);
	EXPECT_EQ(4096, draw_fetch(fd, ids, 4096, SNOWFLAKE_DRAW_NOWAIT));
}

TEST(the_page_is_read_only)
{
	int page = getpagesize(), fd;
	struct snowflake_page *map;

	device_load("machine_id=7");
	fd = open(DEVICE, O_RDWR);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
	EXPECT_EQ(EPERM, errno);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_WRITE, MAP_PRIVATE, fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ, MAP_SHARED, fd, page));
	EXPECT_EQ(EINVAL, errno);

	map = mmap(NULL, page, PROT_READ, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, map);
	EXPECT_EQ(-EACCES, outcome(mprotect(map, page, PROT_READ | PROT_WRITE)));
	EXPECT_EQ(MAP_FAILED, mremap(map, page, 2 * page, MREMAP_MAYMOVE));
	EXPECT_NE(0, map->generation);
}

TEST(the_page_comes_back_after_it_is_dropped)
{
	int fd = device_load("machine_id=7");
	volatile struct snowflake_page *map = mmap(NULL, 8, PROT_READ, MAP_SHARED, fd, 0);
	uint64_t before = map->generation, mark;

	ASSERT_EQ(0, madvise((void *)map, 8, MADV_DONTNEED));
	ASSERT_EQ(0, revoke_grant(fd, &mark));
	EXPECT_GT(map->generation, before);
}

TEST(the_generation_moves_only_after_a_cached_run)
{
	int fd = device_load_slow(300, "machine_id=7");
	volatile struct snowflake_page *map = mmap(NULL, 8, PROT_READ, MAP_SHARED, fd, 0);
	struct snowflake_reserve req = { .size = sizeof(req), .count = 1 };

	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req));
	usleep(700000);
	EXPECT_EQ(req.generation, map->generation);

	do {
		req.count = 10;
		ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_RESERVE, &req));
	} while (req.count == 1 || req.generation != map->generation);
	ASSERT_TRUE(EVENTUALLY(5, map->generation != req.generation));
	usleep(700000);
	EXPECT_EQ(req.generation + 1, map->generation);
}

TEST(a_file_or_a_mapping_holds_the_module)
{
	int fd = device_load("machine_id=7");
	void *map = mmap(NULL, 8, PROT_READ, MAP_SHARED, fd, 0);

	EXPECT_EQ(-EWOULDBLOCK, module_unload());
	one_id(fd);
	close(fd);
	EXPECT_EQ(-EWOULDBLOCK, module_unload());
	ASSERT_EQ(0, munmap(map, 8));
	EXPECT_EQ(0, module_unload());
}

TEST_HARNESS_MAIN
