// SPDX-License-Identifier: MIT
/*
 * snowflake-ticket --serve. A request is a count and a newline. Its answer is that many
 * lines with a number each, or one line that begins with "error: ".
 */

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <snowflake.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../util/message.h"
#include "../util/text.h"
#include "prefetch.h"
#include "server.h"

#define CLIENTS_MAX 1000
/* So that one program which leaks connections cannot lock the others out. */
#define CLIENTS_PER_PROCESS_MAX 250
#define COUNT_MAX 10000
/* How long a request waits for numbers. It covers one endpoint of a store that hangs. */
#define WAIT_S 5
#define STOP_WAIT_S 10
#define REQUEST_MAX 64
#define TURN_BYTES 16384
/* Descriptors for all but the clients: the store, the event loop and the log. */
#define OTHER_FILES 64
/* See sd_listen_fds(3). */
#define PASSED_FD 3

struct server {
	struct event_base *base;
	struct prefetch prefetch;
	TAILQ_HEAD(, client) clients;
	/* Those who want more than the prefetch buffer holds, oldest first. */
	TAILQ_HEAD(, client) waiting;
	int status;
};

struct client {
	struct server *server;
	TAILQ_ENTRY(client) in_all;
	TAILQ_ENTRY(client) in_waiting;
	int fd;
	pid_t pid;
	struct bufferevent *stream;
	struct event *deadline;
	/* The count of the request that waits, or 0. */
	uint64_t wanted;
	/* No more will be read. */
	bool ended;
};

static void start_waiting(struct client *client, uint64_t count)
{
	client->wanted = count;
	client->server->prefetch.wanted += count;
	TAILQ_INSERT_TAIL(&client->server->waiting, client, in_waiting);
	evtimer_add(client->deadline, &((struct timeval){ .tv_sec = WAIT_S }));
}

static void stop_waiting(struct client *client)
{
	if (!client->wanted)
		return;
	evtimer_del(client->deadline);
	TAILQ_REMOVE(&client->server->waiting, client, in_waiting);
	client->server->prefetch.wanted -= client->wanted;
	client->wanted = 0;
}

static void client_close(struct client *client)
{
	stop_waiting(client);
	TAILQ_REMOVE(&client->server->clients, client, in_all);
	event_free(client->deadline);
	/* BEV_OPT_CLOSE_ON_FREE would leave the socket open until the loop next runs. */
	bufferevent_disable(client->stream, EV_READ | EV_WRITE);
	bufferevent_free(client->stream);
	close(client->fd);
	free(client);
}

static PRINTF_LIKE(2) void answer_error(struct client *client, const char *format, ...)
{
	char raw[sizeof(struct fault)], text[sizeof(raw)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	escape(text, sizeof(text), raw);
	if (evbuffer_add_printf(bufferevent_get_output(client->stream), "error: %s\n", text) < 0)
		die(EXIT_FAILURE, "out of memory");
}

/* Answers a request in whole, or returns false if it has to wait. */
static bool try_answer(struct client *client, uint64_t count)
{
	struct evbuffer *output = bufferevent_get_output(client->stream);
	struct prefetch *prefetch = &client->server->prefetch;
	int err = prefetch->latest.err;

	if (count > prefetch->buffer.left) {
		/* Waiting mends any failure but these. */
		if (err != -ESTALE && err != -ERANGE && err != -EBADMSG && err != -EINVAL)
			return false;
		answer_error(client, "no number from the counter: %s", prefetch->latest.fault.text);
		return true;
	}

	while (count--)
		if (evbuffer_add_printf(output, "%" PRIu64 "\n", buffer_take(&prefetch->buffer)) <
		    0)
			die(EXIT_FAILURE, "out of memory");
	return true;
}

static void take_request(struct client *client, char *line, size_t size)
{
	struct fault fault;
	uint64_t count;

	if (text_clean(line, size, &fault))
		answer_error(client, "the request holds a NUL byte");
	else if (snowflake_parse(SNOWFLAKE_DEC, text_trim(line), &count) || !count ||
		 count > COUNT_MAX)
		answer_error(client, QUOTED " is not a count from 1 to %d", text_trim(line),
			     COUNT_MAX);
	else if (!try_answer(client, count))
		start_waiting(client, count);
}

/* Returns false if the input holds no whole request. */
static bool take_line(struct client *client)
{
	struct evbuffer *input = bufferevent_get_input(client->stream);
	ssize_t newline = evbuffer_search(input, "\n", 1, NULL).pos;
	size_t size = newline < 0 ? evbuffer_get_length(input) : (size_t)newline;
	char line[REQUEST_MAX];

	if (size >= sizeof(line)) {
		answer_error(client, "the request is longer than %d bytes", REQUEST_MAX - 1);
		client->ended = true;
		evbuffer_drain(input, SIZE_MAX);
		return false;
	}
	/* The last line needs no newline. */
	if (newline < 0 && !(client->ended && size))
		return false;

	evbuffer_remove(input, line, size + 1);
	take_request(client, line, size);
	return true;
}

/*
 * Gives a client one turn, when it has sent something or has taken all its answers, and may
 * close it. One that sends many requests at once yields to the others after TURN_BYTES of
 * answers. Nothing more is read until it has taken them, which bounds its memory.
 */
static void on_ready(struct bufferevent *stream, void *context)
{
	struct evbuffer *output = bufferevent_get_output(stream);
	struct client *client = context;
	bool more = true;

	while (more && !client->wanted && evbuffer_get_length(output) < TURN_BYTES)
		more = take_line(client);
	prefetch_refill(&client->server->prefetch);

	if (client->wanted || evbuffer_get_length(output))
		bufferevent_disable(stream, EV_READ);
	else if (client->ended || bufferevent_enable(stream, EV_READ))
		client_close(client);
}

static void on_end(struct bufferevent *stream, short what, void *context)
{
	struct client *client = context;

	client->ended = true;
	if (what == (BEV_EVENT_READING | BEV_EVENT_EOF))
		on_ready(stream, client);
	else
		client_close(client);
}

static void on_deadline(int fd, short what, void *context)
{
	struct client *client = context;
	const struct result *latest = &client->server->prefetch.latest;

	answer_error(client, "no number within %d s: %s", WAIT_S,
		     latest->err ? latest->fault.text : "the store has not answered");
	stop_waiting(client);
}

/* A client that has only shut down writing has not left, since it still reads. */
static bool has_left(const struct client *client)
{
	struct pollfd hangup = { .fd = client->fd };

	return poll(&hangup, 1, 0) > 0;
}

/* Answers the waiting clients that can be. Their next requests come after those that wait now. */
static void on_prefetch(void *context)
{
	struct server *server = context;
	struct client *client, *next;

	for (client = TAILQ_FIRST(&server->waiting); client; client = next) {
		next = TAILQ_NEXT(client, in_waiting);
		if (has_left(client))
			client_close(client);
		else if (try_answer(client, client->wanted))
			stop_waiting(client);
	}

	/* --step or --offset differs from the counter's, so no retry can succeed. */
	if (server->prefetch.latest.err == -EINVAL) {
		server->status = EXIT_FAILURE;
		event_base_loopbreak(server->base);
	}
}

/* 0 for a process that our pid namespace does not show. */
static pid_t peer_of(int fd)
{
	struct ucred peer = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	return peer.pid;
}

static bool admit(const struct server *server, int fd, pid_t pid)
{
	unsigned int all = 0, same = 0;
	const struct client *client;

	TAILQ_FOREACH(client, &server->clients, in_all)
	{
		all++;
		same += pid && client->pid == pid;
	}

	if (all >= CLIENTS_MAX)
		dprintf(fd, "error: the server has %d connections, which is its limit\n",
			CLIENTS_MAX);
	else if (same >= CLIENTS_PER_PROCESS_MAX)
		dprintf(fd, "error: this process has %d connections, which is its limit\n",
			CLIENTS_PER_PROCESS_MAX);
	else
		return true;
	return false;
}

static void on_connection(struct evconnlistener *listener, int fd, struct sockaddr *address,
			  int size, void *context)
{
	struct server *server = context;
	pid_t pid = peer_of(fd);
	struct client *client;

	if (!admit(server, fd, pid)) {
		close(fd);
		return;
	}

	client = allocated(malloc(sizeof(*client)));
	*client = (struct client){
		.server = server,
		.fd = fd,
		.pid = pid,
		.stream = allocated(bufferevent_socket_new(server->base, fd, 0)),
		.deadline = allocated(evtimer_new(server->base, on_deadline, client)),
	};
	TAILQ_INSERT_TAIL(&server->clients, client, in_all);
	bufferevent_setcb(client->stream, on_ready, on_ready, on_end, client);
	bufferevent_setwatermark(client->stream, EV_READ, 0, REQUEST_MAX);
	if (bufferevent_enable(client->stream, EV_READ))
		client_close(client);
}

/* The loop has ended, so each client gets only what its socket takes at once. */
static void close_clients(struct server *server)
{
	struct client *client, *next;

	for (client = TAILQ_FIRST(&server->clients); client; client = next) {
		struct evbuffer *output = bufferevent_get_output(client->stream);

		next = TAILQ_NEXT(client, in_all);
		if (client->wanted)
			answer_error(client, "the server is stopping");
		evbuffer_unfreeze(output, true);
		evbuffer_write(output, client->fd);
		client_close(client);
	}
}

static bool is_passed(void)
{
	return strtol(getenv("LISTEN_PID") ?: "", NULL, 10) == getpid();
}

static int new_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot make a socket: %m");
	return fd;
}

/* A server that was killed leaves its socket behind. Nothing else is removed. */
static void remove_dead(const struct sockaddr_un *address)
{
	const char *path = address->sun_path;
	struct stat st;
	int fd;

	if (lstat(path, &st))
		return;
	if (!S_ISSOCK(st.st_mode))
		die(EXIT_FAILURE, "cannot listen on %s: it exists, and is not a socket", path);

	fd = new_socket();
	if (!connect(fd, (const struct sockaddr *)address, sizeof(*address)) || errno == EAGAIN)
		die(EXIT_FAILURE, "cannot listen on %s: another server does", path);
	if (errno != ECONNREFUSED || unlink(path))
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	close(fd);
}

static int listen_on(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t size = strlen(path);
	int fd;

	if (is_passed()) {
		if (fcntl(PASSED_FD, F_SETFL, O_NONBLOCK))
			die(EXIT_FAILURE, "cannot use the socket that systemd passed: %m");
		return PASSED_FD;
	}

	if (!size || size >= sizeof(address.sun_path))
		die(EXIT_USAGE, "--serve " QUOTED " is not a path of 1 to %zu bytes", path,
		    sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, size + 1);
	remove_dead(&address);

	fd = new_socket();
	if (bind(fd, (const struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	return fd;
}

static void allow_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur >= CLIENTS_MAX + OTHER_FILES)
		return;
	limit.rlim_cur = CLIENTS_MAX + OTHER_FILES;
	if (setrlimit(RLIMIT_NOFILE, &limit))
		die(EXIT_FAILURE, "the server needs %d open files; raise 'ulimit -Hn'",
		    CLIENTS_MAX + OTHER_FILES);
}

static void on_signal(int number, short what, void *base)
{
	event_base_loopbreak(base);
}

static void run(struct server *server, const char *path)
{
	struct event_base *base = server->base;
	struct event *term = evsignal_new(base, SIGTERM, on_signal, base);
	struct event *interrupt = evsignal_new(base, SIGINT, on_signal, base);
	struct evconnlistener *listener;

	if (!term || !interrupt || event_add(term, NULL) || event_add(interrupt, NULL))
		die(EXIT_FAILURE, "cannot catch signals: %m");
	listener = evconnlistener_new(base, on_connection, server, LEV_OPT_CLOSE_ON_FREE, 0,
				      listen_on(path));
	if (!listener)
		die(EXIT_FAILURE, "cannot listen on %s: %m", path);
	say("serving %s on %s", server->prefetch.ledger->name, path);

	prefetch_start(&server->prefetch, base);
	if (event_base_dispatch(base) < 0)
		die(EXIT_FAILURE, "cannot wait for clients: %m");

	if (!is_passed())
		unlink(path);
	evconnlistener_free(listener);
	close_clients(server);
	event_free(term);
	event_free(interrupt);
}

static void on_alarm(int number)
{
	static const char line[] =
		"snowflake-ticket: the store has not answered; the unused numbers may stay a gap\n";

	_exit(write(STDERR_FILENO, line, sizeof(line) - 1) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

int server_run(struct ledger *ledger, const char *path, uint64_t batch)
{
	struct server server = {
		.base = event_base_new(),
		.prefetch = {
			.buffer = { .step = ledger->counter.step, .batch = batch },
			.ledger = ledger,
			.changed = on_prefetch,
			.context = &server,
		},
		.clients = TAILQ_HEAD_INITIALIZER(server.clients),
		.waiting = TAILQ_HEAD_INITIALIZER(server.waiting),
	};

	if (!server.base)
		die(EXIT_FAILURE, "cannot start an event loop: %m");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	allow_files();

	run(&server, path);

	/* Unused numbers that stay reserved are only a gap, so the wait for the store is limited. */
	signal(SIGALRM, on_alarm);
	alarm(STOP_WAIT_S);
	prefetch_stop(&server.prefetch);
	alarm(0);
	event_base_free(server.base);
	return server.status;
}
