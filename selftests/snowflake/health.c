// SPDX-License-Identifier: GPL-2.0-only
/* What "snowflake status --check" makes of the module and the daemon. */

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <kselftest_harness.h>

#include "../../userspace/snowflake/health.h"

#define NOW_MS 1800000000000LL
#define DAY_MS 86400000LL

static const struct daemon_signs absent,
	renewing = { true, "", NOW_MS }, starting = { true, "", 0 },
	failing = { true, "disk full", NOW_MS - 1 }, restarting = { false, "", NOW_MS },
	dead = { false, "", NOW_MS - 1 }, dead_after_failing = { false, "disk full", NOW_MS - 1 },
	stopped = { true, "", NOW_MS - 1 };

static struct snowflake_info managed(int64_t left_ms)
{
	return (struct snowflake_info){
		.layout = { .tick_ms = 1, .time_bits = 42 },
		.flags = SNOWFLAKE_INFO_MANAGED,
		.state = left_ms > 0 ? SNOWFLAKE_STATE_HEALTHY : SNOWFLAKE_STATE_WAITING,
		.error = left_ms > 0 ? 0 : ENODATA,
		.clock_ns = NOW_MS * 1000000,
		.not_after_ms = NOW_MS + left_ms,
	};
}

static struct snowflake_info unmanaged(unsigned int state, unsigned int error)
{
	struct snowflake_info info = managed(290000);

	info.flags = 0;
	info.state = state;
	info.error = error;
	info.not_after_ms = SNOWFLAKE_FOREVER;
	return info;
}

/* @pattern is the shell's, and is for the exit status and any reason. */
static bool judged(struct snowflake_info info, const struct daemon_signs *daemon,
		   const char *pattern)
{
	struct verdict verdict = health_judge(&info, daemon);
	char text[600];

	snprintf(text, sizeof(text), "%d%s", verdict.health, verdict.reason ?: "");
	return !fnmatch(pattern, text, 0);
}

TEST(a_grant_that_runs_out_is_degraded_first)
{
	EXPECT_TRUE(judged(managed(2000), &renewing, "0"));
	EXPECT_TRUE(judged(managed(10000), &absent, "0"));
	EXPECT_TRUE(judged(managed(9999), &absent, "1*systemctl start snowflaked*"));
	EXPECT_TRUE(judged(managed(290000), &failing, "1*disk full"));
	EXPECT_TRUE(judged(managed(290000), &restarting, "0"));
	EXPECT_TRUE(judged(managed(2000), &restarting, "0"));
	EXPECT_TRUE(judged(managed(290000), &dead, "1*not running*"));
	EXPECT_TRUE(judged(managed(290000), &dead_after_failing, "1*not running*"));
	EXPECT_TRUE(judged(managed(290000), &stopped, "1*missed its renewals*"));
	EXPECT_TRUE(judged(managed(-1), &stopped, "2*missed its renewals*"));
	EXPECT_TRUE(judged(managed(-1), &absent, "2*systemctl start snowflaked*runs, see 'journ*"));
	EXPECT_TRUE(judged(managed(-1), &starting, "2*journalctl*"));
	EXPECT_TRUE(judged(managed(-1), &failing, "2*disk full"));
}

TEST(each_state_of_an_unmanaged_module)
{
	EXPECT_TRUE(judged(unmanaged(SNOWFLAKE_STATE_HEALTHY, 0), &absent, "0"));
	EXPECT_TRUE(judged(unmanaged(SNOWFLAKE_STATE_HOLDOVER, 0), &absent, "1*snowflake resync*"));
	EXPECT_TRUE(judged(unmanaged(SNOWFLAKE_STATE_WAITING, ENODATA), &absent, "2*epoch*"));
	EXPECT_TRUE(
		judged(unmanaged(SNOWFLAKE_STATE_CLONED, ENODATA), &absent, "2*snowflake grant*"));
	EXPECT_TRUE(judged(unmanaged(SNOWFLAKE_STATE_SPENT, EOVERFLOW), &absent, "2*spent*"));
	EXPECT_TRUE(judged(unmanaged(99, 0), &absent, "1*does not know"));
}

TEST(a_lead_has_a_size_and_a_remedy)
{
	struct snowflake_info info = unmanaged(SNOWFLAKE_STATE_AHEAD, 0);

	info.offset_ns = 30 * 1000000000LL;
	EXPECT_TRUE(judged(info, &absent, "1*leads*by 30.0 s*wait 240 s*"));
	info.offset_ns = 72000 * 1000000000LL;
	EXPECT_TRUE(judged(info, &absent, "1*by 20.0 h*snowflake-guard --forget*"));
	info.error = ETIME;
	EXPECT_TRUE(judged(info, &absent, "2*by 20.0 h*max_lead_s*snowflake-guard --forget*"));
	info.error = 0;
	info.flags = SNOWFLAKE_INFO_MANAGED;
	EXPECT_TRUE(judged(info, &renewing, "1*wait 160 h*Setting a record aside*"));
}

TEST(the_last_30_days_of_a_layout_are_degraded)
{
	struct snowflake_info info = managed(290000);

	info.layout = (struct snowflake_layout){ .tick_ms = 10, .time_bits = 32 };
	info.layout.epoch_ms = NOW_MS + 30 * DAY_MS - (10LL << 32);
	EXPECT_TRUE(judged(info, &renewing, "1*layout ends*"));
	info.layout.epoch_ms++;
	EXPECT_TRUE(judged(info, &renewing, "0"));

	/* Its end does not fit in 64 bits. */
	info.layout = (struct snowflake_layout){ .tick_ms = 1000, .time_bits = 62 };
	EXPECT_TRUE(judged(info, &renewing, "0"));
}

TEST(the_daemon_is_known_by_its_files)
{
	struct flock exclusive = { .l_type = F_WRLCK };
	char directory[] = "/tmp/health-XXXXXX";
	struct daemon_signs daemon;
	int lock, warning;

	ASSERT_TRUE(mkdtemp(directory) && !chdir(directory));
	lock = creat("lock", 0644);
	health_read_daemon(directory, &daemon);
	EXPECT_TRUE(!daemon.running && !*daemon.warning);

	EXPECT_EQ(0, fcntl(lock, F_OFD_SETLK, &exclusive));
	warning = creat("warning", 0644);
	health_read_daemon(directory, &daemon);
	EXPECT_TRUE(daemon.running && *daemon.warning);

	dprintf(warning, "no \033[2Jroom\nmore\n");
	health_read_daemon(directory, &daemon);
	EXPECT_STREQ("no \\x1b[2Jroom", daemon.warning);

	EXPECT_EQ(0, daemon.due_ms);
	dprintf(creat("due", 0644), "%lld\n", NOW_MS);
	health_read_daemon(directory, &daemon);
	EXPECT_EQ(NOW_MS, daemon.due_ms);

	ASSERT_TRUE(!unlink("lock") && !unlink("due") && !unlink("warning") && !rmdir(directory));
	health_read_daemon(directory, &daemon);
	EXPECT_TRUE(!daemon.running && !*daemon.warning);
}

TEST_HARNESS_MAIN
