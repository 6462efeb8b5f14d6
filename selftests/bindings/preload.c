// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into a probe, this does to it what the native guest and the language cannot.
 * It acts through files:
 *
 * - While /run/cloned exists, the device reports another incarnation. Each time, the
 *   first id of the latest run is added to that file.
 * - Removing the directory /run/fork forks. The call fails in the child, and returns in
 *   the parent once the child has ended, which it does by removing /run/exit.
 * - While /run/polled exists, a poll() of one descriptor adds "begun" to it, pauses until
 *   /run/closed exists, and then adds the path that the descriptor has by then.
 *
 * With FULL_TICKS in the environment, every other run is thrown away and its tick is said to
 * be full. A guest on a busy machine is too slow to fill one.
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/snowflake.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, ...)
{
	static unsigned int runs;
	static __u64 latest;
	va_list args;
	void *arg;
	int result, cloned;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	result = syscall(SYS_ioctl, fd, request, arg);
	if (!result && request == SNOWFLAKE_IOC_RESERVE) {
		if (getenv("FULL_TICKS") && runs++ % 2) {
			errno = EAGAIN;
			return -1;
		}
		latest = ((struct snowflake_reserve *)arg)->first;
	}
	if (result || request != SNOWFLAKE_IOC_INFO)
		return result;

	cloned = open("/run/cloned", O_WRONLY | O_APPEND);
	if (cloned >= 0) {
		((struct snowflake_info *)arg)->incarnation++;
		dprintf(cloned, "%llu\n", latest);
		close(cloned);
	}
	return 0;
}

int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	struct timespec limit = { timeout / 1000, timeout % 1000 * 1000000L };
	char link[32], path[64] = "";
	FILE *polled;

	if (nfds == 1 && !access("/run/polled", F_OK)) {
		/* Nothing is open during the pause, lest it take the number that is given up. */
		polled = fopen("/run/polled", "ae");
		fputs("begun\n", polled);
		fclose(polled);
		while (access("/run/closed", F_OK))
			usleep(10000);

		snprintf(link, sizeof(link), "/proc/self/fd/%d", fds->fd);
		if (readlink(link, path, sizeof(path) - 1) < 0)
			strcpy(path, "nothing");
		polled = fopen("/run/polled", "ae");
		fprintf(polled, "%s\n", path);
		fclose(polled);
	}
	return ppoll(fds, nfds, timeout < 0 ? NULL : &limit, NULL);
}

int rmdir(const char *path)
{
	pid_t child;

	if (!strcmp(path, "/run/exit"))
		_exit(0);
	if (strcmp(path, "/run/fork") != 0)
		return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);

	child = _Fork();
	if (child > 0)
		return waitpid(child, NULL, 0) < 0 ? -1 : 0;
	errno = ECHILD;
	return -1;
}
