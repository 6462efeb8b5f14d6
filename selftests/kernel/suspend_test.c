// SPDX-License-Identifier: GPL-2.0-only
/* The first id after a resume carries the present time. */

#include <kselftest_harness.h>
#include <termios.h>

#include "crowd.h"

FIXTURE(sleep)
{
	int unused;
};

FIXTURE_VARIANT(sleep)
{
	const char *mode;
};

FIXTURE_VARIANT_ADD(sleep, to_ram){ "deep" };

FIXTURE_VARIANT_ADD(sleep, to_idle){ "s2idle" };

FIXTURE_SETUP(sleep)
{
	if (!file_holds("/sys/power/mem_sleep", variant->mode))
		SKIP(return, "this machine has no such sleep");
	ASSERT_TRUE(file_write("/sys/power/mem_sleep", variant->mode));
}

FIXTURE_TEARDOWN(sleep)
{
}

static void set_alarm(void)
{
	MUST(file_write("/sys/class/rtc/rtc0/wakealarm", "0"));
	MUST(file_write("/sys/class/rtc/rtc0/wakealarm", "+5"));
}

static void let_console_wake(void)
{
	MUST(file_write("/sys/class/tty/ttyS0/power/wakeup", "enabled") ||
	     file_write("/sys/class/tty/ttyAMA0/power/wakeup", "enabled"));
}

static void ask_for_key_press(void)
{
	int console = open("/dev/console", O_WRONLY | O_NOCTTY);

	/* Earlier output would call the key presses off again. */
	usleep(300000);
	MUST(dprintf(console, "# wake me\n") > 0 && !tcdrain(console));
}

/* Sleeps for over three seconds, and returns the wall clock after that. */
static int64_t suspend(void)
{
	int64_t before = wall_ns();

	if (file_holds("/sys/power/mem_sleep", "[deep]"))
		set_alarm();
	else
		let_console_wake();
	/* On a slow machine, the alarm can ring before the last CPU has stopped. */
	ask_for_key_press();
	MUST(file_write("/sys/power/state", "mem"));
	MUST(wall_ns() > before + 3 * SECOND);
	return wall_ns();
}

/* max_step_s is shorter than the sleep, which must not count as a step. */
TEST_F_TIMEOUT(sleep, under_load, 120)
{
	int fd = device_load("machine_id=7 max_step_s=1");
	int binary = device_open_binary(0);
	uint64_t ids[3];
	int64_t woke;

	crowd_start(CROWD_WAYS, CROWD_STEADY_WALL, 0);
	ASSERT_TRUE(crowd_is_served());
	woke = suspend() / MS;

	ASSERT_EQ(1, draw_text(fd, &ids[0]));
	ASSERT_EQ(8, read(binary, &ids[1], 8));
	ids[2] = one_id(fd);
	for (int i = 0; i < 3; i++)
		EXPECT_GE(id_ms(ids[i]), woke - 2);
	EXPECT_EQ(0, logged("holdover"));
	EXPECT_EQ(0, device_info(fd).clock_steps);
	EXPECT_TRUE(crowd_is_served());
	EXPECT_TRUE(crowd_stop(NULL));
}

/* The tick ends during the sleep, and would not have if only waking time counted. */
TEST_F_TIMEOUT(sleep, with_a_warm_cache, 120)
{
	int fd = device_load_slow(3000, "machine_id=7");
	struct snowflake *sf = snowflake_open(NULL, 0);
	int64_t woke;

	warm_up(sf);
	ASSERT_GT(device_info(fd).ids, 100);
	woke = suspend() / MS;
	EXPECT_GT(id_ms(next_id(sf)) + 3000, woke - 20);
}

TEST_HARNESS_MAIN
