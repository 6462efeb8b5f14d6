/* SPDX-License-Identifier: MIT */
/* Whether this host needs attention. */
#ifndef CLI_HEALTH_H
#define CLI_HEALTH_H

#include <snowflake.h>
#include <stdbool.h>

/* These are the exit statuses of "snowflake status --check". */
enum health {
	HEALTH_HEALTHY = 0,
	HEALTH_DEGRADED = 1,
	HEALTH_NOT_ISSUING = 2,
};

/* Those of snowflaked, or on a host that is not managed, the warning of snowflake-guard. */
struct daemon_signs {
	bool running;
	/* Why its renewals fail, in printable ASCII; empty if they do not. */
	char warning[512];
	/* When it will be overdue, having missed two renewals, by the id clock; 0 if unknown. */
	uint64_t due_ms;
};

struct verdict {
	enum health health;
	/* What is wrong and how to mend it, or NULL. */
	const char *reason;
};

/* Reads what snowflaked keeps in @directory, which need not exist. */
void health_read_daemon(const char *directory, struct daemon_signs *daemon);

/* Reads the warning that snowflake-guard keeps at @path, if there is one. */
void health_read_guard(const char *path, struct daemon_signs *guard);

/* Why a reboot with a wrong clock could repeat ids, or NULL. It may point into @daemon. */
const char *health_why_unguarded(const struct snowflake_info *info,
				 const struct daemon_signs *daemon);

#define GRANT_ENDLESS INT64_MAX

/* Until the grant ends, by the id clock: 0 if there is none, or GRANT_ENDLESS. */
int64_t health_grant_left_ms(const struct snowflake_info *info);

/* For how long the daemon has been overdue, or 0. */
int64_t health_overdue_ms(const struct snowflake_info *info, const struct daemon_signs *daemon);

/* The reason may point into @daemon, and lasts until the next call. */
struct verdict health_judge(const struct snowflake_info *info, const struct daemon_signs *daemon);

#endif /* CLI_HEALTH_H */
