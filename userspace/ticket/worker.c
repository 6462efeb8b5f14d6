// SPDX-License-Identifier: MIT

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../util/message.h"
#include "worker.h"

static void *work(void *context)
{
	struct worker *worker = context;
	struct fault_history logged = { 0 };
	bool failing = false;
	uint64_t count;

	while (read(worker->thread_fd, &count, sizeof(count)) > 0) {
		struct result result = { 0 };

		if (count)
			result.err = ledger_reserve(worker->ledger, 1, count, &result.range,
						    &result.fault);
		else
			result.err = ledger_check(worker->ledger, &result.fault);

		if (result.err && fault_is_news(&logged, &result.fault))
			say("no number from %s: %s", worker->ledger->name, result.fault.text);
		if (failing && !result.err) {
			say("%s can be used again", worker->ledger->name);
			logged = (struct fault_history){ 0 };
		}
		failing = result.err;
		if (write(worker->thread_fd, &result, sizeof(result)) < 0)
			die(EXIT_FAILURE, "cannot pass on a reservation: %m");
	}
	return NULL;
}

void worker_start(struct worker *worker, struct ledger *ledger)
{
	sigset_t all, old;
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds))
		die(EXIT_FAILURE, "cannot make a socket: %m");
	*worker = (struct worker){ .fd = fds[0], .thread_fd = fds[1], .ledger = ledger };

	/* No signal is to interrupt a call to the store. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	errno = pthread_create(&worker->thread, NULL, work, worker);
	if (errno)
		die(EXIT_FAILURE, "cannot start a thread: %m");
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void worker_order(struct worker *worker, uint64_t count)
{
	if (write(worker->fd, &count, sizeof(count)) < 0)
		die(EXIT_FAILURE, "cannot ask for a reservation: %m");
}

void worker_collect(struct worker *worker, struct result *result)
{
	if (TEMP_FAILURE_RETRY(read(worker->fd, result, sizeof(*result))) != sizeof(*result))
		die(EXIT_FAILURE, "cannot collect a reservation: %m");
}

void worker_stop(struct worker *worker)
{
	close(worker->fd);
	pthread_join(worker->thread, NULL);
	close(worker->thread_fd);
}
