// SPDX-License-Identifier: MIT

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <snowflake.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/clock.h"
#include "../../util/message.h"
#include "credentials.h"
#include "../backend.h"
#include "zookeeper_session.h"

#define DEFAULT_PORT "2181"
/* Asked of the server, so that one session lasts from a renewal to the next. */
#define SESSION_TIMEOUT_MS 40000

struct session {
	char host[NI_MAXHOST];
	char port[sizeof("65535")];
	const char *credentials;

	/* A lookup that has timed out goes on in libc, and the next attempt waits for it. */
	struct gaicb lookup;
	bool looking_up;

	/* NULL without a session. */
	zhandle_t *handle;
	int fd;
	uint64_t began_ms;
	/* Requests without a reply. */
	unsigned int pending;
};

static int ms_left(const struct session *s)
{
	return ENDPOINT_TIMEOUT_MS -
	       MIN(clock_now_ms(CLOCK_BOOTTIME) - s->began_ms, ENDPOINT_TIMEOUT_MS);
}

/* Fails the pending requests, and closes the session without waiting for the server's reply. */
static void drop(struct session *s)
{
	if (!s->handle)
		return;
	if (s->fd >= 0)
		shutdown(s->fd, SHUT_RD);
	zookeeper_close(s->handle);
	s->handle = NULL;
	s->pending = 0;
}

/* The client would look the name up itself, with no time limit. */
static int look_up(struct session *s, struct fault *fault)
{
	static const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct gaicb *lookup = &s->lookup;
	int code = 0;

	if (!s->looking_up) {
		*lookup = (struct gaicb){ .ar_name = s->host, .ar_request = &hints };
		code = getaddrinfo_a(GAI_NOWAIT, &lookup, 1, NULL);
	}
	while (!code && gai_error(lookup) == EAI_INPROGRESS && ms_left(s)) {
		int ms = ms_left(s);

		gai_suspend((const struct gaicb *[]){ lookup }, 1,
			    &(struct timespec){ ms / 1000, ms % 1000 * 1000000L });
	}

	code = code ?: gai_error(lookup);
	s->looking_up = code == EAI_INPROGRESS;
	if (code)
		return fail(fault, EIO, "cannot resolve %s: %s", s->host,
			    s->looking_up ? "the resolver does not answer" : gai_strerror(code));
	return 0;
}

/* One round of the client's event loop. */
static int turn(struct session *s, struct fault *fault)
{
	struct pollfd ready = { 0 };
	struct timeval unused;
	int code, wants;

	if (!ms_left(s))
		return fail(fault, EIO, "no answer within %d ms", ENDPOINT_TIMEOUT_MS);

	errno = 0;
	code = zookeeper_interest(s->handle, &s->fd, &wants, &unused);
	if (!code) {
		ready.fd = s->fd;
		ready.events = POLLIN | (wants & ZOOKEEPER_WRITE ? POLLOUT : 0);
		if (poll(&ready, 1, ms_left(s)) <= 0)
			return 0;
		code = zookeeper_process(s->handle,
					 (ready.revents & ~POLLOUT ? ZOOKEEPER_READ : 0) |
						 (ready.revents & POLLOUT ? ZOOKEEPER_WRITE : 0));
	}
	if (code == ZOK || code == ZNOTHING)
		return 0;

	/* The client has closed it. */
	s->fd = -1;
	if (code != ZCONNECTIONLOSS || !errno)
		return fail(fault, EIO, "%s", zerror(code));
	/* EHOSTDOWN is the client's word for the end of the stream. */
	if (errno == EHOSTDOWN || errno == ECONNRESET)
		return fail(
			fault, EIO,
			"it closed the connection, as it does without a quorum or past maxClientCnxns");
	return fail(fault, EIO, "%m");
}

static void discard_log(const char *message)
{
	(void)message;
}

static int connect_to(struct session *s, const struct addrinfo *address, struct fault *fault)
{
	char number[NI_MAXHOST] = "", server[sizeof(number) + sizeof(s->port)];
	int err = 0;

	getnameinfo(address->ai_addr, address->ai_addrlen, number, sizeof(number), NULL, 0,
		    NI_NUMERICHOST);
	snprintf(server, sizeof(server), "%s:%s", number, s->port);

	s->fd = -1;
	s->handle = zookeeper_init2(server, NULL, SESSION_TIMEOUT_MS, NULL, NULL, 0, discard_log);
	if (!s->handle)
		return fail(fault, EIO, "cannot connect to %s: %m", server);

	while (!err && zoo_state(s->handle) != ZOO_CONNECTED_STATE)
		err = turn(s, fault);
	if (err)
		drop(s);
	return err;
}

/* The server takes any password. A wrong one shows when a znode is refused. */
static int log_in(struct session *s, struct fault *fault)
{
	struct credentials login;
	char *secret;
	int size, code;

	if (credentials_read(s->credentials, &login, fault))
		return -EIO;
	size = asprintf(&secret, "%s:%s", login.user, login.password);
	explicit_bzero(&login, sizeof(login));
	if (size < 0)
		return fail(fault, EIO, "out of memory");

	code = zoo_add_auth(s->handle, "digest", secret, size, NULL, NULL);
	explicit_bzero(secret, size);
	free(secret);
	return code ? fail(fault, EIO, "cannot log in: %s", zerror(code)) : 0;
}

/*
 * No thread sends pings between calls, so an idle session may have expired. And as
 * there are no watches, all that the server can have sent unasked is a hang-up.
 */
static bool is_alive(const struct session *s)
{
	struct pollfd hangup = { .fd = s->fd, .events = POLLIN };

	return s->handle &&
	       clock_now_ms(CLOCK_BOOTTIME) - s->began_ms <
		       (uint64_t)zoo_recv_timeout(s->handle) / 2 &&
	       !poll(&hangup, 1, 0);
}

int session_begin(struct session *s, struct fault *fault)
{
	bool alive = is_alive(s);
	int err;

	s->began_ms = clock_now_ms(CLOCK_BOOTTIME);
	if (alive)
		return 0;

	drop(s);
	err = look_up(s, fault);
	if (err)
		return err;
	for (const struct addrinfo *a = s->lookup.ar_result; a && !s->handle; a = a->ai_next)
		err = connect_to(s, a, fault);
	freeaddrinfo(s->lookup.ar_result);

	if (!err && s->credentials)
		err = log_in(s, fault);
	if (err)
		drop(s);
	return err;
}

int session_wait(struct session *s, struct fault *fault)
{
	int err = 0;

	while (!err && s->pending)
		err = turn(s, fault);
	if (err)
		drop(s);
	return err;
}

static void on_stat(int code, const struct Stat *stat, const void *context)
{
	struct reply *reply = (struct reply *)context;

	reply->session->pending--;
	reply->code = code;
	if (!code && stat)
		reply->stat = *stat;
}

static void on_created(int code, const char *path, const struct Stat *stat, const void *context)
{
	(void)path;
	on_stat(code, stat, context);
}

static void on_value(int code, const char *bytes, int size, const struct Stat *stat,
		     const void *context)
{
	on_stat(code, stat, context);
	if (!code && size > 0)
		sealed_copy(&((struct reply *)context)->value, bytes, size);
}

static void on_children(int code, const struct String_vector *names, const void *context)
{
	struct String_vector *copy = &((struct reply *)context)->children;

	on_stat(code, NULL, context);
	if (code || names->count <= 0)
		return;

	allocate_String_vector(copy, names->count);
	allocated(copy->data);
	for (int i = 0; i < names->count; i++)
		copy->data[i] = allocated(strdup(names->data[i]));
}

static struct reply *expect(struct session *s, struct reply *reply)
{
	*reply = (struct reply){ .session = s };
	s->pending++;
	return reply;
}

/* A request that the client would not queue has no completion. */
static void check_queued(int code, struct reply *reply)
{
	if (code)
		on_stat(code, NULL, reply);
}

void znode_get(struct session *s, const char *path, struct reply *reply)
{
	check_queued(zoo_aget(s->handle, path, 0, on_value, expect(s, reply)), reply);
}

int znode_list(struct session *s, const char *path, struct reply *reply, struct fault *fault)
{
	check_queued(zoo_aget_children(s->handle, path, 0, on_children, expect(s, reply)), reply);
	return session_wait(s, fault);
}

int znode_set(struct session *s, const char *path, const struct sealed *value, int version,
	      struct reply *reply, struct fault *fault)
{
	check_queued(zoo_aset(s->handle, path, value->text, value->size, version, on_stat,
			      expect(s, reply)),
		     reply);
	return session_wait(s, fault);
}

int znode_create(struct session *s, const char *path, const struct sealed *value,
		 struct reply *reply, struct fault *fault)
{
	const struct ACL_vector *acl = s->credentials ? &ZOO_CREATOR_ALL_ACL : &ZOO_OPEN_ACL_UNSAFE;

	check_queued(zoo_acreate2(s->handle, path, value->text, value->size, acl, ZOO_PERSISTENT,
				  on_created, expect(s, reply)),
		     reply);
	return session_wait(s, fault);
}

/* HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. */
static bool parse_address(struct session *s, const char *address)
{
	bool brackets = *address == '[';
	const char *host = address + brackets;
	size_t size = strcspn(host, brackets ? "]" : ":");
	const char *rest = host + size + (brackets && host[size]);
	uint64_t port;

	if (!size || size >= sizeof(s->host) || (brackets && !host[size]) ||
	    (*rest && *rest != ':') ||
	    snowflake_parse(SNOWFLAKE_DEC, *rest ? rest + 1 : DEFAULT_PORT, &port) || !port ||
	    port > UINT16_MAX)
		return false;

	memcpy(s->host, host, size);
	snprintf(s->port, sizeof(s->port), "%u", (uint16_t)port);
	return true;
}

struct session *session_open(const char *address, const char *credentials, struct fault *fault)
{
	struct session *s = allocated(calloc(1, sizeof(*s)));

	s->credentials = credentials;
	if (!parse_address(s, address))
		fault_set(fault, QUOTED " is not a ZooKeeper server, such as HOST:2181", address);
	else if (!credentials || !credentials_check("zookeeper-credentials", credentials, fault))
		return s;
	free(s);
	return NULL;
}

void session_close(struct session *s)
{
	drop(s);
	/* libc may yet write to the lookup. */
	if (!s->looking_up)
		free(s);
}
