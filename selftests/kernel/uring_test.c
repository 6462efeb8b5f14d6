// SPDX-License-Identifier: GPL-2.0-only
/* Reads through io_uring, which tries without waiting and then polls. */

#include <kselftest_harness.h>
#include <liburing.h>

#include "crowd.h"

static struct io_uring ring;

static struct io_uring_sqe *ring_request(void)
{
	/* The native guest turns it off, for the sake of programs that fork afterwards. */
	file_write("/proc/sys/kernel/io_uring_disabled", "0");
	MUST(ring.ring_fd || !io_uring_queue_init(4, &ring, 0));
	return io_uring_get_sqe(&ring);
}

/* What the prepared request returned, or -ETIMEDOUT after @seconds. */
static int ring_run(int seconds)
{
	struct __kernel_timespec limit = { .tv_sec = seconds };
	struct io_uring_cqe *done;
	int result;

	MUST(io_uring_submit(&ring) == 1);
	if (io_uring_wait_cqe_timeout(&ring, &done, &limit))
		return -ETIMEDOUT;
	result = done->res;
	io_uring_cqe_seen(&ring, done);
	return result;
}

static int ring_read(int fd, void *buffer, size_t size, int seconds)
{
	io_uring_prep_read(ring_request(), fd, buffer, size, 0);
	return ring_run(seconds);
}

/* Closes @fd and then reads on from the file's offset, so no close follows the read. */
static int ring_read_registered(int fd, void *buffer, size_t size)
{
	struct io_uring_sqe *request = ring_request();

	MUST(!io_uring_register_files(&ring, &fd, 1) && !close(fd));
	io_uring_prep_read(request, 0, buffer, size, -1);
	request->flags |= IOSQE_FIXED_FILE;
	return ring_run(20);
}

static uint64_t open_and_read(void)
{
	int fd = device_open_binary(0);
	uint64_t id;

	MUST(ring_read(fd, &id, sizeof(id), 20) == sizeof(id));
	close(fd);
	return id;
}

TEST(text_and_batches)
{
	int fd = device_load("machine_id=7");
	char line[32] = "";
	uint64_t ids[11];

	ASSERT_EQ(20, ring_read(fd, line, sizeof(line), 20));
	ids[0] = strtoull(line, NULL, 10);
	ASSERT_EQ(0, ioctl(fd, SNOWFLAKE_IOC_READ_BINARY));
	ASSERT_EQ(80, ring_read(fd, ids + 1, 80, 20));
	EXPECT_TRUE(rising(ids, 11));
	EXPECT_EQ(7, snowflake_machine_of(&layout, ids[0]));
}

/* The kernel is likely to give the second child the memory of the first. */
TEST(a_line_begun_in_a_registered_file_goes_to_no_later_process)
{
	int fd = device_load("machine_id=7");
	char line[32];

	move_to_cpu(0);
	for (int i = 0; i < 10; i++) {
		pid_t child = spawn();

		if (!child) {
			MUST(ring_read_registered(fd, line, 8) == 8);
			MUST(!io_uring_unregister_files(&ring));
			_exit(0);
		}
		ASSERT_TRUE(reap(child));
		ASSERT_EQ(0, lseek(fd, 0, SEEK_SET));

		child = spawn();
		if (!child)
			_exit(read(fd, line, sizeof(line)) != 20);
		ASSERT_TRUE(reap(child));
	}
}

TEST(a_read_is_served_beside_greedy_pollers)
{
	EXPECT_TRUE(latecomer_is_served(GREED_POLLING, open_and_read));
}

TEST(a_refusal_comes_at_once)
{
	int fd = device_load("machine_id=7 max_lead_s=1");
	uint64_t mark;
	char line[32];

	one_id(fd);
	wall_step(-60 * SECOND);
	EXPECT_EQ(-ETIME, ring_read(fd, line, sizeof(line), 4));
	ASSERT_EQ(0, revoke_grant(fd, &mark));
	EXPECT_EQ(-ENODATA, ring_read(fd, line, sizeof(line), 4));
}

TEST(a_refusal_ends_a_read_that_is_waiting)
{
	int fd = device_load_slow(60000, "machine_id=7 max_lead_s=1");
	char line[32];

	drain_tick(fd);
	if (!spawn()) {
		usleep(300000);
		wall_step(-60 * SECOND);
		_exit(0);
	}
	EXPECT_EQ(-ETIME, ring_read(fd, line, sizeof(line), 20));
}

TEST_HARNESS_MAIN
