// SPDX-License-Identifier: GPL-2.0-only
/*
 * znode SERVER get|put|delete|owner PATH: what zkCli.sh does, without the cost of a JVM.
 * It shares no code with the store, and does not log in.
 *
 *   get	prints the value, or nothing if there is none
 *   put	takes it from standard input, and makes the znode and its parents
 *   owner	prints the session that owns the znode, which is 0 unless it is ephemeral
 */

#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <zookeeper/zookeeper.h>

#define PATIENCE_MS 60000

static zhandle_t *handle;
static bool done;
static int result;

static void on_done(int code, const void *context)
{
	result = code;
	done = true;
}

static void on_name(int code, const char *name, const void *context)
{
	on_done(code, context);
}

static void on_stat(int code, const struct Stat *stat, const void *show)
{
	if (!code && show)
		printf("%lld\n", (long long)stat->ephemeralOwner);
	on_done(code, show);
}

static void on_value(int code, const char *value, int size, const struct Stat *stat,
		     const void *context)
{
	if (!code && size > 0)
		fwrite(value, size, 1, stdout);
	on_done(code, context);
}

/* Waits for the request that returned @code. Any failure but @allowed ends the program. */
static int finish(int code, int allowed)
{
	for (done = false; !code && !done;) {
		struct pollfd ready = { 0 };
		struct timeval unused;
		int wants;

		code = zookeeper_interest(handle, &ready.fd, &wants, &unused);
		ready.events = POLLIN | (wants & ZOOKEEPER_WRITE ? POLLOUT : 0);
		if (code || poll(&ready, 1, PATIENCE_MS) != 1)
			errx(1, "no answer");
		zookeeper_process(handle, (ready.revents & POLLIN ? ZOOKEEPER_READ : 0) |
						  (ready.revents & POLLOUT ? ZOOKEEPER_WRITE : 0));
	}
	code = code ?: result;
	if (code && code != allowed)
		errx(1, "%s", zerror(code));
	return code;
}

static int create(const char *path, const char *value, int size)
{
	return finish(
		zoo_acreate(handle, path, value, size, &ZOO_OPEN_ACL_UNSAFE, 0, on_name, NULL),
		ZNODEEXISTS);
}

static void put(char *path)
{
	static char value[65536];
	int size = fread(value, 1, sizeof(value), stdin);

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		create(path, "", 0);
		*slash = '/';
	}
	if (create(path, value, size))
		finish(zoo_aset(handle, path, value, size, -1, on_stat, NULL), ZOK);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: znode SERVER get|put|delete|owner PATH");
	zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
	handle = zookeeper_init(argv[1], NULL, PATIENCE_MS, NULL, NULL, 0);
	if (!handle)
		err(1, "%s", argv[1]);

	if (!strcmp(argv[2], "get"))
		finish(zoo_aget(handle, argv[3], 0, on_value, NULL), ZNONODE);
	else if (!strcmp(argv[2], "put"))
		put(argv[3]);
	else if (!strcmp(argv[2], "delete"))
		finish(zoo_adelete(handle, argv[3], -1, on_done, NULL), ZNONODE);
	else
		finish(zoo_aexists(handle, argv[3], 0, on_stat, "show"), ZOK);
	return zookeeper_close(handle) != ZOK;
}
