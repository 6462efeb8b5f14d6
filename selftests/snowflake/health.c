// SPDX-License-Identifier: GPL-2.0-only
/* What "snowflake status --check" makes of the module and the daemon. */

#include <errno.h>
#include <fcntl.h>
#include <kselftest_harness.h>

#include "../../userspace/snowflake/health.h"

#define NOW_MS 1800000000000LL
#define DAY_MS 86400000LL

static const struct daemon_signs absent,
	renewing = { true, "", NOW_MS }, starting = { true, "", 0 },
	failing = { true, "disk full", NOW_MS - 1 }, restarting = { false, "", NOW_MS },
	dead = { false, "", NOW_MS - 1 }, dead_after_failing = { false, "disk full", NOW_MS - 1 },
	stopped = { true, "", NOW_MS - 1 };

static const struct snowflake_layout lasting = { .tick_ms = 1, .time_bits = 42 };

static struct snowflake_info managed(int64_t left_ms)
{
	return (struct snowflake_info){
		.layout = lasting,
		.flags = SNOWFLAKE_INFO_MANAGED,
		.state = left_ms > 0 ? SNOWFLAKE_STATE_HEALTHY : SNOWFLAKE_STATE_WAITING,
		.error = left_ms > 0 ? 0 : ENODATA,
		.clock_ns = NOW_MS * 1000000,
		.not_after_ms = NOW_MS + left_ms,
	};
}

TEST(a_grant_that_runs_out_is_degraded_first)
{
	static const struct {
		int64_t left_ms;
		const struct daemon_signs *daemon;
		enum health health;
		const char *reason;
	} cases[] = {
		{ 2000, &renewing, HEALTH_HEALTHY, NULL },
		{ 10000, &absent, HEALTH_HEALTHY, NULL },
		{ 9999, &absent, HEALTH_DEGRADED, "systemctl start snowflaked" },
		{ 290000, &failing, HEALTH_DEGRADED, "disk full" },
		{ 290000, &restarting, HEALTH_HEALTHY, NULL },
		{ 2000, &restarting, HEALTH_HEALTHY, NULL },
		{ 290000, &dead, HEALTH_DEGRADED, "not running" },
		{ 290000, &dead_after_failing, HEALTH_DEGRADED, "not running" },
		{ 290000, &stopped, HEALTH_DEGRADED, "missed its renewals" },
		{ -1, &stopped, HEALTH_NOT_ISSUING, "missed its renewals" },
		{ -1, &absent, HEALTH_NOT_ISSUING, "systemctl start snowflaked" },
		{ -1, &absent, HEALTH_NOT_ISSUING, "if it runs, see 'journalctl" },
		{ -1, &starting, HEALTH_NOT_ISSUING, "journalctl" },
		{ -1, &failing, HEALTH_NOT_ISSUING, "disk full" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct snowflake_info info = managed(cases[i].left_ms);
		struct verdict verdict = health_judge(&info, cases[i].daemon);

		EXPECT_EQ(cases[i].health, verdict.health);
		EXPECT_TRUE(cases[i].reason ?
				    verdict.reason && strstr(verdict.reason, cases[i].reason) :
				    !verdict.reason);
	}
}

TEST(each_state_of_an_unmanaged_module)
{
	static const struct {
		unsigned int state, error;
		enum health health;
		const char *reason;
	} cases[] = {
		{ SNOWFLAKE_STATE_AHEAD, 0, HEALTH_DEGRADED, "leads" },
		{ SNOWFLAKE_STATE_AHEAD, ETIME, HEALTH_NOT_ISSUING, "max_lead_s" },
		{ SNOWFLAKE_STATE_HOLDOVER, 0, HEALTH_DEGRADED, "snowflake resync" },
		{ SNOWFLAKE_STATE_WAITING, ENODATA, HEALTH_NOT_ISSUING, "epoch" },
		{ SNOWFLAKE_STATE_CLONED, ENODATA, HEALTH_NOT_ISSUING, "snowflake grant" },
		{ SNOWFLAKE_STATE_SPENT, EOVERFLOW, HEALTH_NOT_ISSUING, "spent" },
		{ 99, 0, HEALTH_DEGRADED, "does not know" },
	};
	struct snowflake_info info = { .layout = lasting, .not_after_ms = SNOWFLAKE_FOREVER };

	EXPECT_EQ(HEALTH_HEALTHY, health_judge(&info, &absent).health);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct verdict verdict;

		info.state = cases[i].state;
		info.error = cases[i].error;
		verdict = health_judge(&info, &absent);
		EXPECT_EQ(cases[i].health, verdict.health);
		EXPECT_TRUE(verdict.reason && strstr(verdict.reason, cases[i].reason));
	}
}

TEST(a_lead_has_a_size_and_a_remedy)
{
	static const struct {
		int64_t lead_s;
		unsigned int flags, error;
		const char *size, *remedy;
	} cases[] = {
		{ 30, SNOWFLAKE_INFO_GUARDED, 0, "by 30.0 s", "wait 240 s" },
		{ 72000, SNOWFLAKE_INFO_GUARDED, 0, "by 20.0 h", "snowflake-guard --forget" },
		{ 72000, SNOWFLAKE_INFO_GUARDED, ETIME, "by 20.0 h", "snowflake-guard --forget" },
		{ 72000, SNOWFLAKE_INFO_MANAGED, 0, "wait 160 h", "Setting a record aside" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct snowflake_info info = managed(290000);
		const char *reason;

		info.state = SNOWFLAKE_STATE_AHEAD;
		info.offset_ns = cases[i].lead_s * 1000000000;
		info.flags = cases[i].flags;
		info.error = cases[i].error;
		reason = health_judge(&info, &renewing).reason;
		EXPECT_TRUE(strstr(reason, cases[i].size) && strstr(reason, cases[i].remedy));
	}
}

TEST(the_last_30_days_of_a_layout_are_degraded)
{
	struct snowflake_info info = managed(290000);

	info.layout = (struct snowflake_layout){ .tick_ms = 10, .time_bits = 32 };
	info.layout.epoch_ms = NOW_MS + 30 * DAY_MS - (10LL << 32);
	ASSERT_EQ(HEALTH_DEGRADED, health_judge(&info, &renewing).health);
	EXPECT_NE(NULL, strstr(health_judge(&info, &renewing).reason, "layout ends"));
	info.layout.epoch_ms++;
	EXPECT_EQ(HEALTH_HEALTHY, health_judge(&info, &renewing).health);

	/* Its end does not fit in 64 bits. */
	info.layout = (struct snowflake_layout){ .tick_ms = 1000, .time_bits = 62 };
	EXPECT_EQ(HEALTH_HEALTHY, health_judge(&info, &renewing).health);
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
