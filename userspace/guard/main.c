// SPDX-License-Identifier: MIT
/* snowflake-guard: its command line and its loop. guard.c says why no id repeats. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "../snowflaked/settings.h"
#include "../util/args.h"
#include "../util/file.h"
#include "../util/message.h"
#include "firmware.h"
#include "guard.h"

#define LOCK_PATH "/run/snowflake-guard.lock"
/* One line for "snowflake status", while the host is not guarded. */
#define WARNING_PATH "/run/snowflake-guard.warning"

/* Well within the 3 s that the module waits at its mark. */
#define LOOK_MS 1000
/* For load.sh, which then unloads the module. */
#define EXIT_REFUSED 3

static const char help[] =
	"Usage: snowflake-guard [--accept | --forget | --release]\n"
	"Remember how far this host's ids have got, so that none repeats after a reload, a\n"
	"reboot or a power cut. Loading the module starts it, and unloading ends it.\n"
	"\n"
	"  --accept   this disk has only moved to another machine: keep its machine id.\n"
	"             If the machine that it came from still runs, ids will repeat.\n"
	"  --forget   drop a mark that a wrong clock has left far ahead, or that is damaged.\n"
	"             Ids that were issued up to that mark can then repeat.\n"
	"  --release  at shutdown: stop ids, so that the next boot need not start ahead\n"
	"  --help, --version\n";

enum action {
	RUN,
	START = 256,
	RELEASE,
	ACCEPT,
	FORGET,
};

static volatile sig_atomic_t stopping;

/* Ends any other guard, which is safe at any point. Without /run, two can work side by side. */
static void replace_guard(void)
{
	struct flock lock = { .l_type = F_WRLCK }, holder = lock;
	int fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (!fcntl(fd, F_GETLK, &holder) && holder.l_type != F_UNLCK && holder.l_pid > 0)
		kill(holder.l_pid, SIGKILL);
	fcntl(fd, F_SETLKW, &lock);
}

static void warn(const struct fault *why)
{
	static struct fault_history history;
	int fd = open(WARNING_PATH, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);

	/* Not emptied first, since a reader takes the first line at any moment. */
	if (fd >= 0) {
		dprintf(fd, "%s\n", why->text);
		close(fd);
	}
	if (fault_is_news(&history, why))
		say("%s", why->text);
}

/* As load_open(), but a managed module counts as none: it is the daemon's. */
static int open_unmanaged(struct load *load, struct fault *fault)
{
	int err = load_open(load, fault);

	if (err == -EPERM)
		die(EXIT_FAILURE, "%s; this needs root on the host", fault->text);
	if (err || !(load->info.flags & SNOWFLAKE_INFO_MANAGED))
		return err;
	load_close(load);
	return -ENODEV;
}

/* Returns -ENODEV once there is nothing to guard. */
static int step(struct store *files)
{
	struct fault fault;
	struct load load;
	int err = open_unmanaged(&load, &fault);

	if (err) {
		unlink(WARNING_PATH);
		if (guard_settle(files, &fault))
			say("%s", fault.text);
		/* A load that came meanwhile may have counted on this process. */
		err = open_unmanaged(&load, &fault);
		if (err)
			return err;
	}

	err = guard_renew(files, &load, &fault);
	if (!err && file_is_in_memory(STATE_DIRECTORY))
		err = fail(&fault, EIO,
			   STATE_DIRECTORY " is in memory, so a reboot forgets the mark");
	if (!err)
		unlink(WARNING_PATH);
	else if (err != -ENODEV)
		warn(&fault);
	load_close(&load);
	/* The module went during this step. The next one settles its record. */
	return err == -ENODEV ? 0 : err;
}

/* Without this, callers would wait at the mark for a guard that has gone. */
static void stand_down(void)
{
	struct fault fault;
	struct load load;

	if (open_unmanaged(&load, &fault))
		return;
	if (load.mark_ms != MARK_CLOSED) {
		unlink(WARNING_PATH);
		load_order(&load, "mark_ms", MARK_NONE, &fault);
	}
	load_close(&load);
}

static void stop(int signal_number)
{
	stopping = signal_number;
}

static int run(struct store *files)
{
	/* Readable once the wall clock has been set, or the host has resumed. */
	struct pollfd clock = { timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC), POLLIN, 0 };
	const struct itimerspec never = { 0 };

	replace_guard();
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);

	while (!stopping) {
		timerfd_settime(clock.fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
				NULL);
		if (step(files) == -ENODEV)
			break;
		poll(&clock, 1, stopping ? 0 : LOOK_MS);
	}
	if (stopping)
		stand_down();
	return EXIT_SUCCESS;
}

/* The first step after a load. Under systemd, udev starts the service that takes the rest. */
static int start(struct store *files)
{
	int err = step(files);

	if (err == -ENODEV)
		return EXIT_SUCCESS;
	if (access("/run/systemd/system", F_OK) && !fork()) {
		/* Whoever ran modprobe may wait for a pipe to close, or hold a lock. */
		for (int fd = STDERR_FILENO + 1; fd < FD_SETSIZE; fd++)
			close(fd);
		exit(daemon(0, 0) ? EXIT_FAILURE : run(files));
	}
	return err == -EBUSY ? EXIT_REFUSED : EXIT_SUCCESS;
}

static int release(struct store *files)
{
	struct fault fault;
	struct load load;

	replace_guard();
	if (open_unmanaged(&load, &fault) ? guard_settle(files, &fault) :
					    guard_release(files, &load, &fault))
		die(EXIT_FAILURE, "%s", fault.text);
	return EXIT_SUCCESS;
}

static int accept_machine(void)
{
	struct fault fault;
	int count = firmware_forget(&fault);

	if (count < 0)
		die(EXIT_FAILURE, "%s", fault.text);
	if (count)
		say("this machine may now use this disk's machine id; if another machine still runs with that id, both will issue the same ids");
	else
		say("nothing to accept: this disk is tied to no machine");
	return EXIT_SUCCESS;
}

static int forget_mark(void)
{
	struct fault fault;
	struct load load;

	if (!load_open(&load, &fault) &&
	    (load.mark_ms != MARK_NONE || load.info.flags & SNOWFLAKE_INFO_MANAGED))
		die(EXIT_FAILURE, "nothing forgotten: run 'sudo modprobe -r snowflake' first");

	replace_guard();
	load_forget_endings();
	if (rename(STATE_PATH, STATE_PATH ".forgotten"))
		die(EXIT_FAILURE, "nothing forgotten: cannot move " STATE_PATH ": %m");
	if (file_sync_parent(STATE_PATH, &fault))
		die(EXIT_FAILURE, "%s", fault.text);
	say("the record is now " STATE_PATH
	    ".forgotten, and the next load trusts the clock. Ids that were issued with a later time than the present can be issued again: if any were kept, give this host another machine id");
	return EXIT_SUCCESS;
}

static enum action parse_arguments(int argc, char **argv)
{
	static const struct option options[] = {
		{ "start", no_argument, NULL, START },
		{ "release", no_argument, NULL, RELEASE },
		{ "accept", no_argument, NULL, ACCEPT },
		{ "forget", no_argument, NULL, FORGET },
		ARGS_VERSION,
		ARGS_END,
	};
	struct args args = {
		.command = "snowflake-guard", .help = help, .argc = argc, .argv = argv
	};
	enum action action = args_next(&args, options);

	if (action && args_next(&args, options))
		die(EXIT_USAGE, "give only one option; see 'snowflake-guard --help'");
	args_limit(&args, 0);
	return action;
}

int main(int argc, char **argv)
{
	enum action action = parse_arguments(argc, argv);
	static struct store *files;
	struct fault fault;

	umask(022);
	files = store_open(&(struct config){ 0 }, NULL, NULL, false, &fault);
	memcpy(files->name, STATE_PATH, sizeof(STATE_PATH));

	switch (action) {
	case START:
		return start(files);
	case RELEASE:
		return release(files);
	case ACCEPT:
		return accept_machine();
	case FORGET:
		return forget_mark();
	default:
		return run(files);
	}
}
