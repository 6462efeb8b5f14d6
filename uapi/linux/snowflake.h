/* SPDX-License-Identifier: ((GPL-2.0-only WITH Linux-syscall-note) OR MIT) */
/*
 * The interface of /dev/snowflake, a host-wide source of unique, time-ordered
 * 64-bit ids. This file is its specification.
 */
#ifndef _UAPI_LINUX_SNOWFLAKE_H
#define _UAPI_LINUX_SNOWFLAKE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: Reading
 *
 * The device reads as a file that holds one id, in decimal, and a newline.
 * Every read at offset 0 draws a new id; a read at a later offset returns the
 * rest of that line. Threads that share a file use pread() at offset 0, with
 * room for SNOWFLAKE_LINE_MAX bytes, since they share their process's line.
 *
 * A buffered reader that serves a seek to 0 from its own buffer sees one id twice.
 * Once the device is open its st_blksize is 8, which prevents that in stdio, Lua and
 * Python up to 3.13. It does not help a reader that picks its own buffer size, as
 * after setvbuf() or in later Pythons, nor with a node that is not on a tmpfs.
 *
 * Processes that share a file each have their own line and offset. If the last one
 * to read() or seek closes its last descriptor in the middle of its line, and was not
 * killed, one process that is new to the file goes on from there. Any other newcomer
 * gets a new line, as does one that begins with pread() or with a seek to 0.
 *
 * After SNOWFLAKE_IOC_READ_BINARY, read() ignores the offset and fills every
 * whole 64-bit word of the buffer with an id in native byte order, up to
 * SNOWFLAKE_BATCH_MAX of them. A signal, a fault or an error cuts it short, as
 * a full tick does under O_NONBLOCK. Fewer than 8 bytes is EINVAL. sendfile() and
 * splice() are refused, since a short write would tear an id.
 *
 * The ids of one open file rise, however they are drawn. Bit 63 is never set.
 */

/**
 * DOC: Waiting
 *
 * When a tick is full, callers queue. The next tick is shared evenly between tenants,
 * and each tenant's part evenly among its callers, in order of arrival. A share is at
 * least a 64th of a tick, so a larger crowd takes turns over several ticks.
 *
 * A file belongs to the tenant that opened it. That is a container, if the opener is in
 * a pid or user namespace that root has made, and otherwise a user, together with any
 * namespaces that this user has made.
 *
 * A file that gets EAGAIN, or polls in vain, takes a place in the same queue. When its
 * turn comes it polls as readable, and its share is kept for it until the tick ends.
 * After that, one id of each tick is kept for it, for about a second, up to a quarter of
 * a tick for one tenant. While such a file waits for only a few ids, a sixteenth of each
 * tick is kept back, so that their low bits can be made even. io_uring and RWF_NOWAIT
 * count as O_NONBLOCK.
 *
 * poll() reports EPOLLIN when an id can be drawn at once, EPOLLPRI while there
 * is no valid grant, and EPOLLERR while draws fail with ETIME or EOVERFLOW. Only
 * EOVERFLOW is final, so an event loop should read to learn the cause, and then
 * pause or use edge triggering.
 */

/**
 * DOC: Errors
 *
 * Any call that draws ids can fail with:
 *
 * - EAGAIN: this tick is full, or snowflake-guard has yet to store a mark above it,
 *   and the caller asked not to wait.
 * - ENODATA: there is no valid grant, snowflake-guard allows no ids, or the clock is
 *   before the epoch. A caller that may wait has waited up to 5 seconds; io_uring
 *   and RWF_NOWAIT do not.
 * - EOVERFLOW: the layout's time field is spent.
 * - ETIME: the id clock leads the wall clock by more than max_lead_s.
 * - EINTR: a signal came before the first id.
 *
 * Any ioctl can fail with:
 *
 * - ENOTTY: the ioctl is unknown.
 * - EINVAL: a size, count or flag is wrong, or padding is not zero.
 * - E2BIG: the structure is over 4096 bytes, or is larger than this module
 *   knows and the excess is not zero.
 * - EFAULT: a pointer is bad.
 */

/**
 * DOC: Who takes the ids
 *
 * /proc/PID/fdinfo has three lines for an open file. snowflake-ids and snowflake-waits
 * are its part of those counts in &struct snowflake_info. snowflake-file is a number that
 * is the same for all descriptors of that file, and for no other since the load.
 *
 * The tracepoint snowflake:snowflake_draw gives each run's first id and count.
 * snowflake:snowflake_wait gives how many ids a caller wants that has found none,
 * and whether it sleeps. Both run in the caller's context.
 */

/**
 * DOC: Extension
 *
 * The structure of an ioctl begins with its own size, which the caller sets.
 * Structures only grow at the end, and zero in a new field keeps the old
 * behaviour. Fields that the module does not know come back as zero. Their
 * layout is the same for 32-bit and 64-bit programs.
 * Programs must tolerate states and output flags that they do not know.
 */

#define SNOWFLAKE_LINE_MAX	20
#define SNOWFLAKE_BATCH_MAX	1048576

/* The sequence lies above the machine field, as in Sonyflake. */
#define SNOWFLAKE_LAYOUT_MACHINE_LOW	(1U << 0)

/**
 * struct snowflake_layout - how an id is cut into fields
 * @epoch_ms: Unix time of tick 0
 * @tick_ms: length of a tick
 * @flags: SNOWFLAKE_LAYOUT_*
 * @time_bits: width of the tick number, the highest field
 * @machine_bits: width of the machine id
 * @sequence_bits: width of the sequence
 * @worker_bits: where the machine id is a pair such as datacenter and worker,
 *	the width of the lower part; otherwise 0
 * @padding: zero
 * @name: the preset, or "custom"; ends with a NUL
 *
 * This structure is embedded in others and never grows.
 */
struct snowflake_layout {
	__aligned_u64 epoch_ms;
	__u32 tick_ms;
	__u32 flags;
	__u8 time_bits;
	__u8 machine_bits;
	__u8 sequence_bits;
	__u8 worker_bits;
	__u32 padding;
	char name[16];
};

/**
 * enum snowflake_state - where several apply, the highest is reported
 * @SNOWFLAKE_STATE_HEALTHY: ids flow and carry the wall clock's time
 * @SNOWFLAKE_STATE_AHEAD: the id clock leads the wall clock by over a second,
 *	and runs an eighth slower until they meet
 * @SNOWFLAKE_STATE_HOLDOVER: the wall clock jumped forward by more than
 *	max_step_s, and the id clock runs on without it
 * @SNOWFLAKE_STATE_WAITING: there is no grant, it has ended, snowflake-guard
 *	allows no ids, or the clock is before the epoch
 * @SNOWFLAKE_STATE_CLONED: this is a copy of a virtual machine, and has had no
 *	grant of its own
 * @SNOWFLAKE_STATE_SPENT: the last tick of the layout has passed
 */
enum snowflake_state {
	SNOWFLAKE_STATE_HEALTHY = 0,
	SNOWFLAKE_STATE_AHEAD = 1,
	SNOWFLAKE_STATE_HOLDOVER = 2,
	SNOWFLAKE_STATE_WAITING = 3,
	SNOWFLAKE_STATE_CLONED = 4,
	SNOWFLAKE_STATE_SPENT = 5,
};

#define SNOWFLAKE_INFO_MAGIC	0x736e6f77

/* The module was loaded with managed=1. */
#define SNOWFLAKE_INFO_MANAGED		(1U << 0)
/* It was given a machine_id as well, and takes grants for no other. */
#define SNOWFLAKE_INFO_PINNED		(1U << 1)
/* A driver is bound that reports when this virtual machine is cloned. */
#define SNOWFLAKE_INFO_DETECTS_CLONES	(1U << 2)
/* At most one of these three is set, and none if snowflake-guard(8) has never seen this load. */
/* The guard has stored a mark that is above every id. */
#define SNOWFLAKE_INFO_GUARDED		(1U << 3)
/* It has stopped storing them, and ids flow without. */
#define SNOWFLAKE_INFO_GUARD_FAILED	(1U << 4)
/* It allows no ids, or has yet to run. */
#define SNOWFLAKE_INFO_GUARD_REFUSES	(1U << 5)

#define SNOWFLAKE_NO_MACHINE	(~0ULL)
#define SNOWFLAKE_FOREVER	(~0ULL)

/**
 * struct snowflake_info - SNOWFLAKE_IOC_INFO
 * @size: in, the room; out, how much of it the module knew how to fill
 * @magic: SNOWFLAKE_INFO_MAGIC
 * @layout: fixed while the module is loaded
 * @flags: SNOWFLAKE_INFO_*
 * @state: an &enum snowflake_state
 * @error: 0 while ids flow, else ENODATA, EOVERFLOW or ETIME
 * @padding: zero
 * @machine_id: that of the latest grant, else the pinned one, else
 *	SNOWFLAKE_NO_MACHINE. It is the first of @machine_count.
 * @incarnation: random and not zero; new at each load and in each clone
 * @clock_ns: the id clock, as Unix time
 * @offset_ns: the id clock minus the wall clock
 * @not_before_ms: start of the grant, as Unix time; 0 if there is none
 * @not_after_ms: its end, which may have passed, or SNOWFLAKE_FOREVER; 0 if
 *	there is none
 * @ids: ids drawn, counting the whole of each reserved run
 * @waits: times that a caller had to wait, or would have
 * @refusals: times that a caller got ENODATA, EOVERFLOW or ETIME
 * @clock_steps: times that the wall clock was found to have been set
 * @clones: clone notifications
 * @version: the module's version; ends with a NUL
 * @machine_count: how many consecutive machine ids the host issues ids under, a power
 *	of two; fixed while the module is loaded. A module before 0.4.0 leaves 0, for 1.
 *
 * Only @size is read. Counters start at 0 when the module is loaded.
 */
struct snowflake_info {
	__u32 size;
	__u32 magic;
	struct snowflake_layout layout;
	__u32 flags;
	__u32 state;
	__u32 error;
	__u32 padding;
	__aligned_u64 machine_id;
	__aligned_u64 incarnation;
	__s64 clock_ns;
	__s64 offset_ns;
	__aligned_u64 not_before_ms;
	__aligned_u64 not_after_ms;
	__aligned_u64 ids;
	__aligned_u64 waits;
	__aligned_u64 refusals;
	__aligned_u64 clock_steps;
	__aligned_u64 clones;
	char version[32];
	__aligned_u64 machine_count;
};

/* Above every id that the host returned before this call began. */
#define SNOWFLAKE_DRAW_STRICT	(1U << 0)
/* Do not wait, as if the file were O_NONBLOCK. */
#define SNOWFLAKE_DRAW_NOWAIT	(1U << 1)
/*
 * This call goes on with a batch whose earlier ids the caller has just drawn. If it comes
 * late and nobody waits, it may get ids of the last 8 ticks that have gone unused since, but
 * none from before a grant, a suspend or a jump of the clock. A binary read() and
 * SNOWFLAKE_IOC_FETCH do this by themselves. Known to modules that report a machine_count.
 */
#define SNOWFLAKE_DRAW_CATCH_UP	(1U << 2)

/**
 * struct snowflake_fetch - SNOWFLAKE_IOC_FETCH
 * @size: sizeof(struct snowflake_fetch)
 * @flags: SNOWFLAKE_DRAW_*
 * @count: ids wanted, from 1 to SNOWFLAKE_BATCH_MAX
 * @padding: zero
 * @ids: address of an array of @count __u64
 *
 * The ioctl returns how many ids it stored. Like a binary read(), it can be cut
 * short, and fails only if it stored none.
 */
struct snowflake_fetch {
	__u32 size;
	__u32 flags;
	__u32 count;
	__u32 padding;
	__aligned_u64 ids;
};

/**
 * struct snowflake_reserve - SNOWFLAKE_IOC_RESERVE
 * @size: sizeof(struct snowflake_reserve)
 * @flags: SNOWFLAKE_DRAW_*; a reservation is strict with or without the flag
 * @count: in, ids wanted, from 1 to SNOWFLAKE_BATCH_MAX; out, ids reserved,
 *	which is at least 1 and never more than is left of one tick
 * @padding: zero
 * @first: out, the first id
 * @stride: out, the step from each id to the next
 * @generation: out, see &struct snowflake_page
 *
 * Any of the ids may be used at once. The rest may be kept while the page shows
 * @generation, which it never does if their tick has ended already, and must
 * never be used by both sides of a fork.
 *
 * A run steps through the sequence. With SNOWFLAKE_LAYOUT_MACHINE_LOW and a machine_count
 * over 1, the next id has the next machine id instead, so a run has only one id. Draw
 * batches with SNOWFLAKE_IOC_FETCH there.
 */
struct snowflake_reserve {
	__u32 size;
	__u32 flags;
	__u32 count;
	__u32 padding;
	__aligned_u64 first;
	__aligned_u64 stride;
	__aligned_u64 generation;
};

/**
 * struct snowflake_page - the one page that mmap() gives, at offset 0
 * @generation: never 0. It changes when kept ids must be dropped: their tick
 *	has ended, also during suspend, or their grant was withdrawn.
 *
 * A writable mapping is EPERM; any other length or offset is EINVAL.
 */
struct snowflake_page {
	__aligned_u64 generation;
};

/**
 * struct snowflake_grant - SNOWFLAKE_IOC_GRANT
 * @size: sizeof(struct snowflake_grant)
 * @flags: zero
 * @incarnation: from &struct snowflake_info
 * @machine_id: what the ids will carry; the first of @machine_count
 * @not_before_ms: Unix time of the first tick allowed, or 0 for no bound
 * @not_after_ms: Unix time of the first tick not allowed, or SNOWFLAKE_FOREVER
 * @machine_count: from &struct snowflake_info, to show that the caller holds the
 *	whole range; 0 means 1
 *
 * A window that touches or overlaps the present one, for the same machine id,
 * extends it. Any other replaces it, and begins at @not_before_ms or on the
 * first tick that no id has used, whichever is later, even if that leaves nothing
 * of it. If the id clock is behind @not_before_ms, it is moved there, and it never
 * goes below it again. Callers wait for a fresh tick as they do after a full one.
 *
 * A refused grant changes nothing:
 *
 * - EPERM: no CAP_SYS_ADMIN in the initial user namespace.
 * - ESTALE: @incarnation is not the present one.
 * - EADDRNOTAVAIL: @machine_id is too large or no multiple of @machine_count, another
 *   is pinned, or @machine_count is not the module's.
 * - EINVAL: the window is empty, backwards or off a tick boundary.
 * - ETIMEDOUT: the window is already over.
 * - ERANGE: it begins more than max_step_s ahead, or after the layout's end.
 */
struct snowflake_grant {
	__u32 size;
	__u32 flags;
	__aligned_u64 incarnation;
	__aligned_u64 machine_id;
	__aligned_u64 not_before_ms;
	__aligned_u64 not_after_ms;
	__aligned_u64 machine_count;
};

/**
 * struct snowflake_revoke - SNOWFLAKE_IOC_REVOKE
 * @size: sizeof(struct snowflake_revoke)
 * @flags: zero
 * @incarnation: from &struct snowflake_info
 * @mark_ms: out, Unix time of a tick above every id drawn since the module was
 *	loaded, and not below the start of any grant
 *
 * Withdraws the grant, if there is one. Fails with EPERM and ESTALE as
 * SNOWFLAKE_IOC_GRANT does.
 */
struct snowflake_revoke {
	__u32 size;
	__u32 flags;
	__aligned_u64 incarnation;
	__aligned_u64 mark_ms;
};

#define SNOWFLAKE_IOC_TYPE		0xD9

#define SNOWFLAKE_IOC_INFO		_IO(SNOWFLAKE_IOC_TYPE, 0)
/* Switches this open file to binary reads, for good. The argument is unused. */
#define SNOWFLAKE_IOC_READ_BINARY	_IO(SNOWFLAKE_IOC_TYPE, 1)
#define SNOWFLAKE_IOC_FETCH		_IO(SNOWFLAKE_IOC_TYPE, 2)
#define SNOWFLAKE_IOC_RESERVE		_IO(SNOWFLAKE_IOC_TYPE, 3)
#define SNOWFLAKE_IOC_GRANT		_IO(SNOWFLAKE_IOC_TYPE, 4)
#define SNOWFLAKE_IOC_REVOKE		_IO(SNOWFLAKE_IOC_TYPE, 5)
/*
 * Moves the id clock forward to the wall clock, however far, which ends a
 * holdover. It never moves it back. The argument is unused. EPERM as for GRANT.
 */
#define SNOWFLAKE_IOC_RESYNC		_IO(SNOWFLAKE_IOC_TYPE, 6)

#endif /* _UAPI_LINUX_SNOWFLAKE_H */
