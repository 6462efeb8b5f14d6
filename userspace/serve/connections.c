// SPDX-License-Identifier: MIT

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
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

struct peer {
	TAILQ_ENTRY(peer) link;
	/* -1 once it has been told to go, and is off the list. */
	int fd;
};

/* The one that has gone longest without ordering ids comes first. */
static TAILQ_HEAD(, peer) peers = TAILQ_HEAD_INITIALIZER(peers);
static int peer_count, peer_max;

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

int connections_listen(const char *address, bool public)
{
	struct addrinfo *found = resolve(address);
	int fd;

	if (!public && !is_loopback(found->ai_addr))
		die(EXIT_USAGE,
		    "anyone who can reach %s could use up this host's ids; give --token-file, or --trusted-network",
		    address);

	fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, CONNECTIONS_MAX))
		die(EXIT_FAILURE, "cannot listen on %s: %s", address, strerror(errno));
	freeaddrinfo(found);
	return fd;
}

static void forget(struct peer *peer)
{
	if (peer->fd < 0)
		return;
	TAILQ_REMOVE(&peers, peer, link);
	peer_count--;
	peer->fd = -1;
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

	if (peer_count == peer_max) {
		shutdown(TAILQ_FIRST(&peers)->fd, SHUT_RDWR);
		forget(TAILQ_FIRST(&peers));
	}
	*state = peer = allocated(malloc(sizeof(*peer)));
	peer->fd =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	TAILQ_INSERT_TAIL(&peers, peer, link);
	peer_count++;
}

void connection_was_useful(struct MHD_Connection *connection)
{
	struct peer *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
				    ->socket_context;

	if (peer->fd >= 0) {
		TAILQ_REMOVE(&peers, peer, link);
		TAILQ_INSERT_TAIL(&peers, peer, link);
	}
}
