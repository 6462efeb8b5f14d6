// SPDX-License-Identifier: GPL-2.0-only
/*
 * probe SERVER KEY: the ZooKeeper backend in one session, a step for each line
 * of standard input. Each step prints one line: its result, or the error.
 *
 *   read	the value
 *   swap TEXT	"written"
 *   list	how many keys KEY/0 to KEY/9 there are
 *   clock	the server's time in seconds
 */

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "../../../userspace/store/backend.h"

extern const struct store_backend zookeeper_backend;

static int count(const struct store_entry *entry, void *total)
{
	++*(int *)total;
	return 0;
}

static int step(struct endpoint *endpoint, struct store_entry *entry, const char *line,
		struct fault *fault)
{
	char first[PATH_MAX + 2], last[PATH_MAX + 2];
	struct value value;
	int err = 0, total = 0;

	if (!strcmp(line, "read")) {
		err = zookeeper_backend.read(endpoint, entry, fault);
		if (!err)
			puts(entry->value.text);
	} else if (!strncmp(line, "swap ", 5)) {
		value.size = snprintf(value.text, sizeof(value.text), "%s", line + 5);
		err = zookeeper_backend.swap(endpoint, entry, &value, fault);
		if (!err) {
			entry->value = value;
			puts("written");
		}
	} else if (!strcmp(line, "list")) {
		snprintf(first, sizeof(first), "%s/0", entry->key);
		snprintf(last, sizeof(last), "%s/9", entry->key);
		err = zookeeper_backend.list(endpoint, first, last, count, &total, fault);
		if (!err)
			printf("%d\n", total);
	} else {
		printf("%llu\n", (unsigned long long)endpoint->clock_ms / 1000);
	}
	return err;
}

int main(int argc, char **argv)
{
	struct store_entry entry = { 0 };
	struct config config = { 0 };
	struct endpoint *endpoint;
	struct fault fault;
	char line[256];

	if (argc != 3)
		errx(2, "usage: probe SERVER KEY");
	config.values[SET_ZOOKEEPER] = argv[1];
	snprintf(entry.key, sizeof(entry.key), "%s", argv[2]);
	endpoint = zookeeper_backend.open(argv[1], "/snowflake", &config, &fault);
	if (!endpoint)
		errx(1, "%s", fault.text);

	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		if (step(endpoint, &entry, line, &fault))
			printf("error: %s\n", fault.text);
		fflush(stdout);
	}
	zookeeper_backend.close(endpoint);
	return 0;
}
