// SPDX-License-Identifier: GPL-2.0-only
/* Kills, signals, steps of the clock and changes of grant. */

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "soak.h"

static pid_t start_worker(unsigned int slot, int checker)
{
	pid_t pid = spawn();

	if (!pid) {
		setpgid(0, 0);
		srandom(getpid());
		work(slot, checker);
	}
	setpgid(pid, pid);
	return pid;
}

/* With any child of its own. None of them may have ended in another way. */
static void kill_worker(pid_t pid)
{
	int status;

	MUST(!kill(-pid, SIGKILL));
	while (waitpid(-pid, &status, 0) > 0)
		MUST(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

static void change_grant(int fd)
{
	uint64_t mark;

	if (random() % 2) {
		MUST(!revoke_grant(fd, &mark));
		usleep(random() % 5000);
	}
	MUST(!grant(fd, random() % 16 * device_info(fd).machine_count, 0, SNOWFLAKE_FOREVER));
}

void make_trouble(int checker)
{
	int fd = device_open(0);
	pid_t workers[WORKERS];

	signal(SIGUSR1, SIG_IGN);
	MUST(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (int i = 0; i < WORKERS; i++)
		workers[i] = start_worker(i, checker);

	for (;; usleep(random() % 10000)) {
		unsigned int slot = random() % WORKERS, dice = random() % 64;

		MUST(!waitpid(-1, NULL, WNOHANG));
		if (dice == 0) {
			kill_worker(workers[slot]);
			workers[slot] = start_worker(slot, checker);
		} else if (dice < 4) {
			change_grant(fd);
		} else if (dice < 8) {
			wall_step((random() % 4000 - 2000) * MS);
		} else {
			MUST(!kill(-workers[slot], SIGUSR1));
		}
	}
}
