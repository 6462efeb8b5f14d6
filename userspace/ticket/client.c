// SPDX-License-Identifier: MIT
/*
 * A client is always doing one of three things, and has one event pending for it:
 * sending a request, waiting for numbers, or reading an answer. Nothing more is read
 * from one that has not taken its answer, which bounds its memory, and one that
 * sends many requests at once yields to the others after each TURN_BYTES of answers.
 */

#include <errno.h>
#include <event2/buffer.h>
#include <poll.h>
#include <snowflake.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../util/message.h"
#include "../util/text.h"
#include "client.h"

#define REQUEST_MAX 64
#define TURN_BYTES 16384

struct client {
	struct clients *clients;
	TAILQ_ENTRY(client) in_all;
	TAILQ_ENTRY(client) in_waiting;
	int fd;
	pid_t pid;

	struct event *readable;
	struct event *writable;
	struct event *deadline;

	/* The count of the request that waits, or 0. */
	uint64_t wanted;
	/* No more will be read. */
	bool ended;
	size_t input_size;
	char input[REQUEST_MAX];
	struct evbuffer *output;
};

static void start_waiting(struct client *client, uint64_t count)
{
	client->wanted = count;
	client->clients->supply->wanted += count;
	TAILQ_INSERT_TAIL(&client->clients->waiting, client, in_waiting);
	evtimer_add(client->deadline, &((struct timeval){ .tv_sec = CLIENT_WAIT_S }));
}

static void stop_waiting(struct client *client)
{
	if (!client->wanted)
		return;
	evtimer_del(client->deadline);
	TAILQ_REMOVE(&client->clients->waiting, client, in_waiting);
	client->clients->supply->wanted -= client->wanted;
	client->wanted = 0;
}

static void client_close(struct client *client)
{
	stop_waiting(client);
	TAILQ_REMOVE(&client->clients->all, client, in_all);
	event_free(client->readable);
	event_free(client->writable);
	event_free(client->deadline);
	evbuffer_free(client->output);
	close(client->fd);
	free(client);
}

static void answer(struct client *client, const char *text, size_t size)
{
	if (evbuffer_add(client->output, text, size))
		die(EXIT_FAILURE, "out of memory");
}

static PRINTF_LIKE(2) void answer_error(struct client *client, const char *format, ...)
{
	char raw[sizeof(struct fault)], line[sizeof(raw)] = "error: ";
	size_t size = strlen(line);
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	escape(line + size, sizeof(line) - size, raw);
	size = strlen(line);
	line[size++] = '\n';
	answer(client, line, size);
}

/* Answers a request in whole, or returns false if it has to wait. */
static bool try_answer(struct client *client, uint64_t count)
{
	struct supply *supply = client->clients->supply;

	if (count > supply->stock.left) {
		if (!supply_is_refused(supply))
			return false;
		answer_error(client, "no number from the counter: %s", supply->latest.fault.text);
		return true;
	}

	while (count--) {
		char line[SNOWFLAKE_TEXT_SIZE];
		int size = snowflake_format(SNOWFLAKE_DEC, stock_take(&supply->stock), line,
					    sizeof(line));

		line[size++] = '\n';
		answer(client, line, size);
	}
	return true;
}

static void take_request(struct client *client, char *line, size_t size)
{
	struct fault fault;
	uint64_t count;

	if (text_clean(line, size, &fault))
		answer_error(client, "the request holds a NUL byte");
	else if (snowflake_parse(SNOWFLAKE_DEC, text_trim(line), &count) || !count ||
		 count > CLIENT_COUNT_MAX)
		answer_error(client, QUOTED " is not a count from 1 to %d", text_trim(line),
			     CLIENT_COUNT_MAX);
	else if (!try_answer(client, count))
		start_waiting(client, count);
}

/* Returns false if the input holds no whole request. */
static bool take_line(struct client *client)
{
	char *newline = memchr(client->input, '\n', client->input_size);
	size_t size = newline ? (size_t)(newline - client->input) : client->input_size;

	if (size == sizeof(client->input)) {
		answer_error(client, "the request is longer than %d bytes", REQUEST_MAX - 1);
		client->ended = true;
		client->input_size = 0;
		return false;
	}
	/* The last line needs no newline. */
	if (!newline && !(client->ended && size))
		return false;

	take_request(client, client->input, size);
	size += newline ? 1 : 0;
	client->input_size -= size;
	memmove(client->input, client->input + size, client->input_size);
	return true;
}

static void watch(struct event *event, bool on)
{
	if (on ? event_add(event, NULL) : event_del(event))
		die(EXIT_FAILURE, "cannot watch a connection: %m");
}

/* Gives the client one turn, and may close it. */
static void advance(struct client *client)
{
	bool more = true, unsent;

	while (more && !client->wanted && evbuffer_get_length(client->output) < TURN_BYTES)
		more = take_line(client);
	supply_refill(client->clients->supply);

	if (evbuffer_get_length(client->output) && evbuffer_write(client->output, client->fd) < 0 &&
	    errno != EAGAIN) {
		client_close(client);
		return;
	}

	unsent = evbuffer_get_length(client->output);
	if (client->ended && !more && !unsent) {
		client_close(client);
		return;
	}
	watch(client->readable, !more && !unsent);
	watch(client->writable, unsent || (more && !client->wanted));
}

static void on_readable(int fd, short what, void *context)
{
	struct client *client = context;
	ssize_t size = read(fd, client->input + client->input_size,
			    sizeof(client->input) - client->input_size);

	if (size < 0) {
		if (errno != EAGAIN)
			client_close(client);
		return;
	}
	client->input_size += size;
	client->ended = !size;
	advance(client);
}

static void on_writable(int fd, short what, void *client)
{
	advance(client);
}

static void on_deadline(int fd, short what, void *context)
{
	struct client *client = context;
	const struct result *latest = &client->clients->supply->latest;

	answer_error(client, "no number within %d s: %s", CLIENT_WAIT_S,
		     latest->err ? latest->fault.text : "the store has not answered");
	stop_waiting(client);
	advance(client);
}

/* A client that has only shut down writing has not left, since it still reads. */
static bool has_left(const struct client *client)
{
	struct pollfd hangup = { .fd = client->fd };

	return poll(&hangup, 1, 0) > 0;
}

void clients_wake(struct clients *clients)
{
	struct client *client, *next;

	for (client = TAILQ_FIRST(&clients->waiting); client; client = next) {
		next = TAILQ_NEXT(client, in_waiting);
		if (has_left(client)) {
			client_close(client);
		} else if (try_answer(client, client->wanted)) {
			/* Its next request comes after those that are waiting now. */
			stop_waiting(client);
			watch(client->writable, true);
		}
	}
}

/* 0 for a process that our pid namespace does not show. */
static pid_t peer_of(int fd)
{
	struct ucred peer = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	return peer.pid;
}

static bool admit(const struct clients *clients, int fd, pid_t pid)
{
	unsigned int all = 0, same = 0;
	const struct client *client;

	TAILQ_FOREACH(client, &clients->all, in_all)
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

void clients_accept(struct clients *clients, int fd)
{
	struct event_base *base = clients->base;
	pid_t pid = peer_of(fd);
	struct client *client;

	if (!admit(clients, fd, pid)) {
		close(fd);
		return;
	}

	client = allocated(malloc(sizeof(*client)));
	*client = (struct client){
		.clients = clients,
		.fd = fd,
		.pid = pid,
		.readable =
			allocated(event_new(base, fd, EV_READ | EV_PERSIST, on_readable, client)),
		.writable =
			allocated(event_new(base, fd, EV_WRITE | EV_PERSIST, on_writable, client)),
		.deadline = allocated(evtimer_new(base, on_deadline, client)),
		.output = allocated(evbuffer_new()),
	};
	TAILQ_INSERT_TAIL(&clients->all, client, in_all);
	watch(client->readable, true);
}

void clients_init(struct clients *clients, struct event_base *base, struct supply *supply)
{
	*clients = (struct clients){ .base = base, .supply = supply };
	TAILQ_INIT(&clients->all);
	TAILQ_INIT(&clients->waiting);
}

void clients_close(struct clients *clients)
{
	struct client *client, *next;

	for (client = TAILQ_FIRST(&clients->all); client; client = next) {
		next = TAILQ_NEXT(client, in_all);
		if (client->wanted)
			answer_error(client, "the server is stopping");
		evbuffer_write(client->output, client->fd);
		client_close(client);
	}
}
