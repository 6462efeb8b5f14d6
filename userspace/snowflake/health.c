// SPDX-License-Identifier: MIT
/*
 * The time left of a grant says little alone, since the daemon's windows may be
 * seconds or minutes long. So the daemon says when its renewals fail, and at each
 * renewal it writes down when it will be overdue. That time shows a daemon that is
 * dead or stopped, and outlasts a restart. Only where the daemon's files cannot be
 * seen does the time left decide.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../util/message.h"
#include "health.h"
#include "layout.h"

#define UNATTENDED_MIN_MS (10 * MS_PER_S)
#define LAYOUT_NOTICE_MS (30ULL * MS_PER_DAY)

/* The id clock gives up its lead at one part in this many. */
#define LEAD_DRAIN 8

/* From a container, a daemon that runs looks like one that was never started. */
#define UNSEEN_DAEMON \
	"snowflaked is not seen from here; on the host, run 'sudo systemctl start snowflaked' or, if it runs, see 'journalctl -u snowflaked'"

#define GUARD_FLAGS \
	(SNOWFLAKE_INFO_GUARDED | SNOWFLAKE_INFO_GUARD_FAILED | SNOWFLAKE_INFO_GUARD_REFUSES)

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

static bool is_locked(int directory)
{
	/* Only asking: to take the lock could keep a daemon from starting. */
	struct flock lock = { .l_type = F_RDLCK, .l_whence = SEEK_SET };
	int fd = openat(directory, "lock", OPEN_FLAGS);
	bool locked;

	if (fd < 0)
		return false;
	locked = !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
	close(fd);
	return locked;
}

/* Returns whether the file exists. If it cannot be read, @line is empty. */
static bool read_line(int directory, const char *name, char *line, size_t size)
{
	int fd = openat(directory, name, OPEN_FLAGS);

	memset(line, 0, size);
	if (fd < 0)
		return errno != ENOENT;
	if (read(fd, line, size - 1) > 0)
		*strchrnul(line, '\n') = '\0';
	close(fd);
	return true;
}

void health_read_daemon(const char *directory, struct daemon_signs *daemon)
{
	int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	char line[sizeof(daemon->warning)];

	*daemon = (struct daemon_signs){ 0 };
	if (fd < 0)
		return;
	daemon->running = is_locked(fd);
	/* That the file exists is the warning, even if its words cannot be had. */
	if (read_line(fd, "warning", line, sizeof(line)))
		escape(daemon->warning, sizeof(daemon->warning),
		       *line ? line : "snowflaked cannot renew the grant");
	if (read_line(fd, "due", line, sizeof(line)))
		daemon->due_ms = strtoull(line, NULL, 10);
	close(fd);
}

void health_read_guard(const char *path, struct daemon_signs *guard)
{
	char line[sizeof(guard->warning)];

	*guard = (struct daemon_signs){ 0 };
	read_line(AT_FDCWD, path, line, sizeof(line));
	escape(guard->warning, sizeof(guard->warning), line);
}

const char *health_why_unguarded(const struct snowflake_info *info,
				 const struct daemon_signs *daemon)
{
	if (info->flags & SNOWFLAKE_INFO_MANAGED)
		return NULL;
	if (!(info->flags & GUARD_FLAGS))
		return "snowflake-guard has not seen this load of the module, as after insmod; see snowflake-guard(8)";
	if (*daemon->warning)
		return daemon->warning;
	if (info->flags & SNOWFLAKE_INFO_GUARDED)
		return NULL;
	return "snowflake-guard is not running, or its disk hangs; run 'sudo systemctl restart snowflake-guard' on the host";
}

int64_t health_grant_left_ms(const struct snowflake_info *info)
{
	uint64_t now_ms = info->clock_ns / NS_PER_MS;

	if (info->not_after_ms >= GRANT_ENDLESS)
		return GRANT_ENDLESS;
	return info->not_after_ms > now_ms ? info->not_after_ms - now_ms : 0;
}

int64_t health_overdue_ms(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	uint64_t now_ms = info->clock_ns / NS_PER_MS;

	return daemon->due_ms && now_ms > daemon->due_ms ? now_ms - daemon->due_ms : 0;
}

/* Why renewals have stopped, or NULL. A dead daemon's last warning is no longer the cause. */
static const char *why_no_renewal(const struct snowflake_info *info,
				  const struct daemon_signs *daemon)
{
	bool overdue = health_overdue_ms(info, daemon);

	if (!(info->flags & SNOWFLAKE_INFO_MANAGED))
		return NULL;
	if (overdue && !daemon->running)
		return "snowflaked is not running; run 'sudo systemctl start snowflaked' on the host";
	if (*daemon->warning)
		return daemon->warning;
	if (overdue)
		return "snowflaked runs but has missed its renewals; run 'sudo systemctl restart snowflaked' on the host";
	return NULL;
}

/* A stored mark keeps a lead across a reload, so ending one means giving that mark up. */
static const char *how_to_end_lead(const struct snowflake_info *info)
{
	if (info->flags & SNOWFLAKE_INFO_MANAGED)
		return ", or end it now as in the runbook's 'Setting a record aside'";
	return ", or end it now: run 'sudo modprobe -r snowflake' and 'sudo snowflake-guard --forget', and load the module with a machine id that no host has used, and no future not_before_ms";
}

static const char *why_ahead(const struct snowflake_info *info)
{
	double lead_ms = (double)info->offset_ns / NS_PER_MS;
	bool far = lead_ms >= MS_PER_HOUR;
	double lead = lead_ms / (far ? MS_PER_HOUR : MS_PER_S);
	const char *unit = far ? "h" : "s";
	static char reason[512];

	snprintf(
		reason, sizeof(reason),
		"the id clock leads the wall clock by %.1f %s%s; correct the wall clock if it is slow, or else wait %.0f %s for the lead to drain%s",
		lead, unit, info->error ? ", which is over max_lead_s" : "", lead * LEAD_DRAIN,
		unit, far ? how_to_end_lead(info) : "");
	return reason;
}

static const char *why_not_issuing(const struct snowflake_info *info,
				   const struct daemon_signs *daemon)
{
	const char *stalled = why_no_renewal(info, daemon);

	if (info->error == ETIME)
		return why_ahead(info);
	if (info->error != ENODATA)
		return snowflake_strerror(info->error);
	if (info->flags & SNOWFLAKE_INFO_GUARD_REFUSES && !(info->flags & SNOWFLAKE_INFO_MANAGED))
		return health_why_unguarded(info, daemon);
	if (info->state == SNOWFLAKE_STATE_WAITING && health_grant_left_ms(info))
		return "the id clock has not reached the start of the grant or the layout's epoch; check the date";
	if (!(info->flags & SNOWFLAKE_INFO_MANAGED))
		return "there is no grant; run 'sudo snowflake grant --machine-id N', with an id that no other host has";
	if (stalled)
		return stalled;
	if (daemon->running)
		return "snowflaked has given no grant; see 'journalctl -u snowflaked'";
	return "there is no grant, and " UNSEEN_DAEMON;
}

static const char *why_degraded(const struct snowflake_info *info,
				const struct daemon_signs *daemon)
{
	const char *stalled = why_no_renewal(info, daemon);

	if (stalled)
		return stalled;
	if (info->flags & SNOWFLAKE_INFO_GUARD_FAILED)
		return health_why_unguarded(info, daemon);
	if (!daemon->running && !daemon->due_ms && health_grant_left_ms(info) < UNATTENDED_MIN_MS)
		return "the grant is about to end, and " UNSEEN_DAEMON;
	if (info->clock_ns / NS_PER_MS + LAYOUT_NOTICE_MS > (uint64_t)layout_last_ms(&info->layout))
		return "the layout ends within 30 days, and ids with it; 'snowflake status' shows the date";

	switch (info->state) {
	case SNOWFLAKE_STATE_HEALTHY:
		return NULL;
	case SNOWFLAKE_STATE_AHEAD:
		return why_ahead(info);
	case SNOWFLAKE_STATE_HOLDOVER:
		return "the wall clock jumped forward; correct it or, if it is right, run 'sudo snowflake resync'";
	default:
		return "the module is in a state that this command does not know";
	}
}

struct verdict health_judge(const struct snowflake_info *info, const struct daemon_signs *daemon)
{
	const char *reason;

	if (info->error)
		return (struct verdict){ HEALTH_NOT_ISSUING, why_not_issuing(info, daemon) };

	reason = why_degraded(info, daemon);
	return (struct verdict){ reason ? HEALTH_DEGRADED : HEALTH_HEALTHY, reason };
}
