// SPDX-License-Identifier: MIT
/* snowflake-serve: this host's ids over HTTP, for programs that cannot have the module. */

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../util/args.h"
#include "../util/message.h"
#include "../util/text.h"
#include "connections.h"
#include "routes.h"
#include "supply.h"
#include "tokens.h"

#define DEFAULT_ADDRESS "127.0.0.1:7569"
#define IDLE_S 75
#define DRAIN_S 10
/* For a request's line and headers, 64 bytes more for each header, and the answer's headers. */
#define CONNECTION_BYTES 24576
#define STACK_BYTES 524288
#define PEM_MAX 65536

static const char help[] =
	"Usage: snowflake-serve [OPTION...]\n"
	"Give this host's ids to programs that cannot have the module, over HTTP.\n"
	"\n"
	"  --listen HOST:PORT  where to listen (default " DEFAULT_ADDRESS ")\n"
	"  --token-file F      let in only clients that send one of F's lines as a bearer token\n"
	"  --trusted-network   listen beyond loopback without TLS, or without tokens\n"
	"  --tls-cert F        serve HTTPS with this chain of certificates, in PEM\n"
	"  --tls-key F         and with this key\n"
	"  --help, --version\n"
	"\n"
	"Example:\n"
	"  curl -X POST 'http://" DEFAULT_ADDRESS "/v1/ids?count=3&layout=discord'\n";

static atomic_bool started;

/* Once it has started, the library would log every rude client. */
__attribute__((format(printf, 2, 0))) static void log_start(void *unused, const char *format,
							    va_list args)
{
	if (!started)
		vfprintf(stderr, format, args);
}

static char *read_pem(const char *path)
{
	char *text = allocated(malloc(PEM_MAX));
	struct fault fault;

	if (text_read(path, text, PEM_MAX, &fault) < 0)
		die(EXIT_USAGE, "%s", fault.text);
	return text;
}

static struct MHD_Daemon *start(int fd, const char *cert, const char *key)
{
	struct MHD_OptionItem tls[] = {
		{ cert ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
		  cert ? read_pem(cert) : NULL },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, key ? read_pem(key) : NULL },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1:-RSA" },
		{ MHD_OPTION_END, 0, NULL },
	};
	struct MHD_Daemon *server;

	/*
	 * With epoll, the library spins for as long as a TLS handshake lasts, and misses the end of a
	 * stream that comes with its last bytes. It offers poll only in a thread of its own.
	 */
	/* clang-format off */
	server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME |
				  MHD_USE_ERROR_LOG | (cert ? MHD_USE_TLS : 0),
				  0, NULL, NULL, route, NULL,
				  MHD_OPTION_EXTERNAL_LOGGER, log_start, NULL,
				  MHD_OPTION_LISTEN_SOCKET, fd,
				  MHD_OPTION_NOTIFY_COMPLETED, route_ended, NULL,
				  MHD_OPTION_NOTIFY_CONNECTION, connection_changed, NULL,
				  MHD_OPTION_CONNECTION_LIMIT, connections_make_room(),
				  MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S,
				  MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
				  MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
	/* clang-format on */
	if (!server && cert)
		die(EXIT_USAGE,
		    "cannot serve HTTPS; %s must hold certificates in PEM, and %s their key", cert,
		    key);
	if (!server)
		die(EXIT_FAILURE, "cannot start the HTTP server");
	started = true;
	return server;
}

static void begin_draining(int signal)
{
	routes_draining = true;
	supply_wake(); /* NOLINT(bugprone-signal-handler): it is one write(). */
}

/* There is nothing to save. */
static _Noreturn void leave(int signal)
{
	_exit(EXIT_SUCCESS);
}

static _Noreturn void serve(struct MHD_Daemon *server)
{
	while (!routes_draining)
		supply_work();

	shutdown(MHD_quiesce_daemon(server), SHUT_RDWR);
	alarm(DRAIN_S);
	while (routes_unfinished)
		supply_work();
	leave(0);
}

static void set_up_process(void)
{
	/* An arena for the second thread would take 64 MiB of address space. */
	mallopt(M_ARENA_MAX, 1);
	supply_start();
	signal(SIGTERM, begin_draining);
	signal(SIGALRM, leave);
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "listen", required_argument, NULL, 'L' },
		{ "token-file", required_argument, NULL, 'T' },
		{ "trusted-network", no_argument, NULL, 'N' },
		{ "tls-cert", required_argument, NULL, 'C' },
		{ "tls-key", required_argument, NULL, 'K' },
		ARGS_VERSION,
		ARGS_END,
	};
	struct args args = {
		.command = "snowflake-serve", .help = help, .argc = argc, .argv = argv
	};
	const char *given['Z'] = { ['L'] = DEFAULT_ADDRESS };
	struct MHD_Daemon *server;
	struct fault fault;
	int option, fd;

	while ((option = args_next(&args, options)))
		given[option] = option == 'N' ? "" : optarg;
	args_limit(&args, 0);
	if (!given['C'] != !given['K'])
		die(EXIT_USAGE, "give --tls-cert and --tls-key together");
	if (given['T'] && tokens_use(given['T'], &fault))
		die(EXIT_USAGE, "%s", fault.text);

	set_up_process();
	fd = connections_listen(given['L'], (given['T'] && given['C']) || given['N']);
	server = start(fd, given['C'], given['K']);
	say("listening on %s://%s", given['C'] ? "https" : "http", given['L']);
	serve(server);
}
