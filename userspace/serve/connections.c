// SPDX-License-Identifier: MIT

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "../util/message.h"
#include "../util/number.h"
#include "connections.h"

#define CONNECTIONS_MAX 4096
/* Descriptors for the program's own files, and for connections that have been told to go. */
#define OWN_FILES 16
#define SPARE 256UL
#define SENDERS_MAX 256
/* What the kernel may keep for a connection, of requests unread and of answers unsent. */
#define QUEUE_BYTES 16384

struct peer {
	TAILQ_ENTRY(peer) link, sender_link;
	/* -1 once it has been told to go, and is off the lists. */
	int fd;
	bool sending;
};

/* The one that has gone longest without ordering ids comes first. */
static TAILQ_HEAD(, peer) peers = TAILQ_HEAD_INITIALIZER(peers);
/* Those that have an answer to take, the oldest answer first. */
static TAILQ_HEAD(, peer) senders = TAILQ_HEAD_INITIALIZER(senders);
static int peer_count, peer_max, sender_count;

/* A container's hard limit may be 1,024, and is not always its user's to raise. */
unsigned int connections_make_room(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = MIN(files.rlim_max, CONNECTIONS_MAX + SPARE);
	if (files.rlim_cur < 2 * SPARE || setrlimit(RLIMIT_NOFILE, &files))
		die(EXIT_FAILURE, "this needs %lu descriptors; raise 'ulimit -Hn'", 2 * SPARE);
	peer_max = files.rlim_cur - SPARE;
	return files.rlim_cur - OWN_FILES;
}

static bool is_loopback(const struct sockaddr *address)
{
	if (address->sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
	return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
	       IN_LOOPBACKNET;
}

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE };
	char *host = strdupa(address), *port = strrchr(host, ':');
	struct addrinfo *found;
	int err;

	if (!port || (*host == '[' ? port[-1] != ']' : strchr(host, ':') != port))
		die(EXIT_USAGE, "--listen " QUOTED " is not HOST:PORT or [ADDRESS]:PORT", address);
	port[*host == '[' ? -1 : 0] = '\0';
	host += *host == '[';
	number_option("the port of --listen", ++port, 1, 65535);

	err = getaddrinfo(*host ? host : NULL, port, &hints, &found);
	if (err)
		die(EXIT_FAILURE, "--listen " QUOTED ": %s", address, gai_strerror(err));
	return found;
}

static int set_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

int connections_listen(const char *address, bool public)
{
	struct addrinfo *found = resolve(address);
	int fd;

	if (!public && !is_loopback(found->ai_addr))
		die(EXIT_USAGE,
		    "%s is beyond loopback, where others could draw ids or read tokens; give --token-file with --tls-cert and --tls-key, or --trusted-network",
		    address);

	fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 || set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) ||
	    set_option(fd, SOL_SOCKET, SO_RCVBUF, QUEUE_BYTES) ||
	    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, QUEUE_BYTES) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, CONNECTIONS_MAX))
		die(EXIT_FAILURE, "cannot listen on %s: %s", address, strerror(errno));
	freeaddrinfo(found);
	return fd;
}

static void stop_sending(struct peer *peer)
{
	if (!peer->sending)
		return;
	TAILQ_REMOVE(&senders, peer, sender_link);
	sender_count--;
	peer->sending = false;
}

static void forget(struct peer *peer)
{
	if (peer->fd < 0)
		return;
	stop_sending(peer);
	TAILQ_REMOVE(&peers, peer, link);
	peer_count--;
	peer->fd = -1;
}

/* Without lingering, the kernel drops what the client has not taken. */
static void dismiss(struct peer *peer)
{
	setsockopt(peer->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
		   sizeof(struct linger));
	shutdown(peer->fd, SHUT_RDWR);
	forget(peer);
}

/* To refuse new connections instead would let a client that never finishes keep all others out. */
void connection_changed(void *unused, struct MHD_Connection *connection, void **state,
			enum MHD_ConnectionNotificationCode code)
{
	struct peer *peer = *state;

	if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
		forget(peer);
		free(peer);
		return;
	}

	if (peer_count == peer_max)
		dismiss(TAILQ_FIRST(&peers));
	*state = peer = allocated(calloc(1, sizeof(*peer)));
	peer->fd =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	TAILQ_INSERT_TAIL(&peers, peer, link);
	peer_count++;
}

static struct peer *peer_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

void connection_was_useful(struct MHD_Connection *connection)
{
	struct peer *peer = peer_of(connection);

	if (peer->fd >= 0) {
		TAILQ_REMOVE(&peers, peer, link);
		TAILQ_INSERT_TAIL(&peers, peer, link);
	}
}

/* Otherwise its answer waits for the server, as when many were queued at once. */
static bool is_behind(const struct peer *peer)
{
	return !poll(&(struct pollfd){ peer->fd, POLLOUT, 0 }, 1, 0);
}

void connection_set_sending(struct MHD_Connection *connection, bool sending)
{
	struct peer *peer = peer_of(connection);

	stop_sending(peer);
	if (!sending || peer->fd < 0)
		return;
	while (sender_count >= SENDERS_MAX && is_behind(TAILQ_FIRST(&senders)))
		dismiss(TAILQ_FIRST(&senders));
	TAILQ_INSERT_TAIL(&senders, peer, sender_link);
	sender_count++;
	peer->sending = true;
}
