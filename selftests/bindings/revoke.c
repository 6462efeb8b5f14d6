// SPDX-License-Identifier: GPL-2.0-only
/* Withdraws the grant, which no command does but the daemon. */

#include <err.h>
#include <snowflake.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

int main(void)
{
	struct snowflake_revoke req = { .size = sizeof(req) };
	struct snowflake_info info;
	struct snowflake *sf;

	if (strcmp(getenv("SNOWFLAKE_TEST_DISPOSABLE") ?: "", "1") != 0)
		errx(1, "this is only for a test guest");

	sf = snowflake_open(NULL, 0);
	if (!sf || snowflake_get_info(sf, &info, sizeof(info)))
		err(1, "/dev/snowflake");
	req.incarnation = info.incarnation;
	if (ioctl(snowflake_fd(sf), SNOWFLAKE_IOC_REVOKE, &req))
		err(1, "revoke");
	return 0;
}
