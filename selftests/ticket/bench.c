// SPDX-License-Identifier: GPL-2.0-only
/*
 * bench WAY ADDRESS CLIENTS COUNT SECONDS: each client is a thread that asks for COUNT
 * numbers, waits for them, and asks again. Prints numbers a second, and the median
 * and the 99th percentile of a request's wait in microseconds.
 *
 *   socket	ADDRESS is a ticket server's socket
 *   nextval	ADDRESS is for libpq, and the statement is prepared
 *   etcd	ADDRESS is etcd's URL, and each request is a reservation
 */

#include <err.h>
#include <libpq-fe.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "../../userspace/ticket/ledger.h"

#define CLIENTS_MAX 64
#define WAITS_MAX (16 << 20)

struct client {
	pthread_t thread;
	int fd;
	PGconn *database;
	struct ledger ledger;
};

struct way {
	const char *name;
	void (*open)(struct client *client, const char *address);
	void (*request)(struct client *client);
};

static const struct way *way;
static long count;
static char count_line[32];
static uint64_t end_ns;
static uint64_t waits_ns[WAITS_MAX];
static size_t nr_waits;

static void socket_open(struct client *client, const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	client->fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (connect(client->fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", path);
}

static void socket_request(struct client *client)
{
	char text[65536];

	if (write(client->fd, count_line, strlen(count_line)) < 0)
		err(1, "write");
	for (long lines = 0; lines < count;) {
		ssize_t size = read(client->fd, text, sizeof(text));

		if (size <= 0 || *text == 'e')
			errx(1, "no number: %.*s", size > 0 ? (int)size : 0, text);
		for (ssize_t i = 0; i < size; i++)
			lines += text[i] == '\n';
	}
}

static void nextval_open(struct client *client, const char *address)
{
	char sql[128] = "SELECT nextval('orders')";

	if (count > 1)
		snprintf(sql, sizeof(sql), "SELECT nextval('orders') FROM generate_series(1, %ld)",
			 count);
	client->database = PQconnectdb(address);
	PQclear(PQprepare(client->database, "next", sql, 0, NULL));
}

static void nextval_request(struct client *client)
{
	PGresult *result = PQexecPrepared(client->database, "next", 0, NULL, NULL, NULL, 0);

	if (PQntuples(result) != count)
		errx(1, "no number: %s", PQerrorMessage(client->database));
	PQclear(result);
}

static void etcd_open(struct client *client, const char *url)
{
	static struct config config;
	struct ledger *ledger = &client->ledger;
	struct store_entry entry;
	struct fault fault;

	config.values[SET_ETCD] = url;
	ledger->counter = (struct counter){ .name = "each", .step = 1, .offset = 1 };
	ledger->store = store_open(&config, "tickets", NULL, 0, &fault);
	if (!ledger->store)
		errx(1, "%s", fault.text);
	store_key(ledger->store, &entry, "tickets/each");
	memcpy(ledger->name, entry.key, sizeof(ledger->name));
}

static void etcd_request(struct client *client)
{
	struct range range;
	struct fault fault;

	if (ledger_reserve(&client->ledger, count, count, &range, &fault))
		errx(1, "no number: %s", fault.text);
}

static const struct way ways[] = {
	{ "socket", socket_open, socket_request },
	{ "nextval", nextval_open, nextval_request },
	{ "etcd", etcd_open, etcd_request },
	{ 0 },
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void *run(void *client)
{
	for (uint64_t before = now_ns(), after; before < end_ns; before = after) {
		size_t slot = __atomic_fetch_add(&nr_waits, 1, __ATOMIC_RELAXED);

		if (slot >= WAITS_MAX)
			errx(1, "too many requests; run for less time");
		way->request(client);
		after = now_ns();
		waits_ns[slot] = after - before;
	}
	return NULL;
}

static int rising(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

static double percentile_us(unsigned int percent)
{
	size_t rank = nr_waits * percent / 100;

	return waits_ns[rank] / 1e3;
}

int main(int argc, char **argv)
{
	static struct client clients[CLIENTS_MAX];
	uint64_t start_ns;
	long nr_clients;
	double seconds;

	if (argc != 6)
		errx(2, "usage: bench WAY ADDRESS CLIENTS COUNT SECONDS");
	for (way = ways; way->name && strcmp(way->name, argv[1]) != 0;)
		way++;
	nr_clients = strtol(argv[3], NULL, 10);
	count = strtol(argv[4], NULL, 10);
	if (!way->name || nr_clients < 1 || nr_clients > CLIENTS_MAX)
		errx(2, "no such way, or too many clients");
	snprintf(count_line, sizeof(count_line), "%ld\n", count);

	for (int i = 0; i < nr_clients; i++)
		way->open(&clients[i], argv[2]);
	start_ns = now_ns();
	end_ns = start_ns + strtol(argv[5], NULL, 10) * 1000000000ULL;
	for (int i = 0; i < nr_clients; i++) {
		if (pthread_create(&clients[i].thread, NULL, run, &clients[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < nr_clients; i++)
		pthread_join(clients[i].thread, NULL);
	seconds = (now_ns() - start_ns) / 1e9;

	qsort(waits_ns, nr_waits, sizeof(*waits_ns), rising);
	printf("%.0f %.1f %.1f\n", nr_waits * count / seconds, percentile_us(50),
	       percentile_us(99));
	return 0;
}
