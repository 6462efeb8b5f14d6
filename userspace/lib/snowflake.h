/* SPDX-License-Identifier: MIT */
/*
 * libsnowflake: unique, time-ordered 64-bit ids from /dev/snowflake.
 *
 * Errors. A function that returns int gives 0 or a negative errno value, and
 * one that returns a pointer gives NULL and sets errno. <linux/snowflake.h> says
 * what the device's errors mean. A call that a signal interrupts carries on.
 *
 * Threads. Any number of threads may share a handle, and it stays good in a
 * forked child. The ids of one thread rise, whichever handles of one layout it
 * uses. No function may be called from a signal handler.
 *
 * Coroutines. Each thread has its own cache, so a task that moves to another thread
 * can get a lower id there, of the same tick or the one before. If its order matters,
 * keep it on one thread, draw with one snowflake_fill(), or use SNOWFLAKE_STRICT.
 */
#ifndef SNOWFLAKE_H
#define SNOWFLAKE_H

#include <linux/snowflake.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct snowflake;

/* Cache nothing: each id is above all that the host returned before the call. */
#define SNOWFLAKE_STRICT (1U << 0)
/*
 * Never wait. A call is -EAGAIN if the tick has too few ids left, and -ENODATA at
 * once without a grant. Poll snowflake_fd() for POLLIN, and then call
 * snowflake_next().
 */
#define SNOWFLAKE_NONBLOCK (1U << 1)

/*
 * Opens the device at @path, or /dev/snowflake if that is NULL. errno is
 * ENOENT without a node, ENODEV for a node without the module behind it, EACCES
 * or EPERM without permission, and ENOTTY if @path is something else.
 */
struct snowflake *snowflake_open(const char *path, unsigned int flags);

/* Takes NULL. No other thread may be using @sf, though others may have. */
void snowflake_close(struct snowflake *sf);

/*
 * States the layout of this handle's ids, which is otherwise the host's. Call it
 * before the handle draws or is shared; to change the layout later is -EBUSY.
 *
 * The host's ids are translated if its layout has the same tick and the same bits
 * below the time, and the epochs are whole ticks apart. Otherwise this is -EPROTO,
 * or -EINVAL for a layout that is not valid, and so is every draw. A draw at a time
 * outside the stated layout's years is -EDOM.
 */
int snowflake_use_layout(struct snowflake *sf, const struct snowflake_layout *layout);

/*
 * One id. A thread that calls often is served from a cache, with no system
 * call; such an id can carry the tick before the present one.
 */
#if defined(__GNUC__) && !defined(__clang__)
__attribute__((__noplt__))
#endif
int snowflake_next(struct snowflake *sf, uint64_t *id);

/*
 * Define SNOWFLAKE_INLINE before including this file, and snowflake_next() reads that
 * cache in place, which saves the call. It needs GCC or Clang. The compiler may keep the
 * address of a thread's cache across calls, so never define it in code that can move to
 * another thread half-way through a function, as fibers and coroutines do.
 */
#ifdef SNOWFLAKE_INLINE
/* Not for programs to use. A library that no longer keeps its cache here leaves @user NULL. */
struct snowflake_cache {
	const struct snowflake *user;
	uint64_t next;
	uint64_t end;
	uint64_t stride;
	/* The cache is good while these two are still at the addresses that follow. */
	uint64_t life;
	uint64_t generation;
	const uint64_t *life_at;
	const __u64 *generation_at;
};

extern __thread struct snowflake_cache snowflake_cache;

static inline int snowflake_next_inline(struct snowflake *sf, uint64_t *id)
{
	struct snowflake_cache *c = &snowflake_cache;
	uint64_t next = c->next;

	/* The life comes first: if it has changed, the generation's page may be gone. */
	if (__builtin_expect(c->user != sf, 0) || __builtin_expect(next == c->end, 0) ||
	    __builtin_expect(c->life != __atomic_load_n(c->life_at, __ATOMIC_RELAXED), 0) ||
	    __builtin_expect(c->generation != __atomic_load_n(c->generation_at, __ATOMIC_RELAXED),
			     0))
		return snowflake_next(sf, id);

	*id = next;
	c->next = next + c->stride;
	return 0;
}

#define snowflake_next(sf, id) snowflake_next_inline(sf, id)
#endif

/*
 * @count rising ids, all of them or an error, after which none may be used. They
 * are above all that the host returned before the call.
 *
 * On a non-blocking handle, more than one tick holds is -EMSGSIZE, and takes no id.
 * -EAGAIN has used up what was left of the tick, and on a busy host a second try may
 * do the same: draw that batch with snowflake_next() instead.
 */
int snowflake_fill(struct snowflake *sf, uint64_t *ids, size_t count);

/*
 * The handle's descriptor, to poll and for ioctls. It belongs to the handle: do
 * not close it or change its flags. A forked child should call this again before
 * it polls, which gives a non-blocking handle its own place in the module's queue.
 * The number stays the same, but the child must add it to an epoll set anew.
 */
int snowflake_fd(const struct snowflake *sf);

/* The host's layout, state and counters. @size is sizeof(*info). */
int snowflake_get_info(struct snowflake *sf, struct snowflake_info *info, size_t size);

/*
 * What an error from the functions above means and how to mend it, as a string
 * that must not be freed. Takes either sign.
 */
const char *snowflake_strerror(int error);

/*
 * The same, but an error that is due to the stated layout shows both layouts and
 * what differs. The string lasts as long as @sf, which may be NULL.
 */
const char *snowflake_explain(const struct snowflake *sf, int error);

/*
 * The rest needs no device. A layout comes from
 * snowflake_get_info(), from the next two functions or from the caller, and one
 * that is not valid is -EINVAL. A call that fails stores no result.
 */

/* The preset called @name, in any letter case, or -EINVAL. */
int snowflake_layout_find(const char *name, struct snowflake_layout *layout);

/*
 * Reads a preset's name, the line that "snowflake match" prints, or any of the
 * module's parameters for a layout, as in "discord epoch_ms=1700000000000". Other
 * text is -EINVAL, and a sentence that says why is stored at @why, which has @size
 * bytes or is NULL.
 */
int snowflake_layout_parse(const char *text, struct snowflake_layout *layout, char *why,
			   size_t size);

/* Room for any layout as text, and a NUL. */
#define SNOWFLAKE_LAYOUT_TEXT_SIZE 128

/* Writes that text, which modprobe takes too, and returns its length, or -ENOSPC. */
int snowflake_layout_format(const struct snowflake_layout *layout, char *text, size_t size);

struct snowflake_parts {
	int64_t unix_ms;
	uint64_t machine;
	uint64_t sequence;
};

/*
 * Takes any 64 bits: those above the time field count as time. The time is the
 * start of the id's tick, and -ERANGE only if it does not fit in @parts.
 */
int snowflake_decode(const struct snowflake_layout *layout, uint64_t id,
		     struct snowflake_parts *parts);

/*
 * The id that has these parts, its time rounded down to a tick. -ERANGE if one
 * does not fit its field, or bit 63 would be set. Nothing makes this id unique.
 */
int snowflake_compose(const struct snowflake_layout *layout, const struct snowflake_parts *parts,
		      uint64_t *id);

/*
 * The lowest and the highest id of the ticks from @from_ms to @to_ms, both
 * included, clamped to those that the layout can issue. -EINVAL if the range ends
 * before it starts, and -ERANGE if it holds no such tick.
 */
int snowflake_bounds(const struct snowflake_layout *layout, int64_t from_ms, int64_t to_ms,
		     uint64_t *low, uint64_t *high);

/*
 * Replaces the machine field of @id, which this host has just issued; -ERANGE if @shard
 * does not fit. One host at a time must own a shard, and no other may have that number
 * as a machine id.
 *
 * It is -ENOTUNIQ if the host's machine_count is over 1, since time and sequence alone
 * are then not unique. A thread asks the host once for each tick, which can fail as
 * open() does. A process that can see neither the device nor its files in sysfs, and has
 * opened no handle, cannot ask, and is not refused.
 */
int snowflake_set_shard(const struct snowflake_layout *layout, uint64_t shard, uint64_t *id);

enum snowflake_encoding {
	SNOWFLAKE_DEC = 0,
	/* The next three have a fixed width, so that strcmp() orders them as numbers. */
	/* 16 of 0-9a-f. Either case is read. */
	SNOWFLAKE_HEX = 1,
	/* 13 of Crockford's 0-9A-Z without ILOU. Either case is read, O as 0, and I and L as 1. */
	SNOWFLAKE_BASE32 = 2,
	/* 11 of 0-9A-Za-z. */
	SNOWFLAKE_BASE62 = 3,
	/* The last two are unpadded, as Base58() and Base32() of Go's bwmarrin/snowflake. */
	/* Up to 11 of 1-9a-zA-Z without lIO. */
	SNOWFLAKE_BASE58 = 4,
	/* Up to 13 of ybndrfg8ejkmcpqxot1uwisza345h769. */
	SNOWFLAKE_ZBASE32 = 5,
};

/* Room for any id in any of those, and a NUL. */
#define SNOWFLAKE_TEXT_SIZE 21

/* Writes a string and returns its length, or -ENOSPC if @size is too small. */
int snowflake_format(enum snowflake_encoding encoding, uint64_t id, char *text, size_t size);

/*
 * Reads a string of digits and nothing else; leading zeros are optional. -EINVAL
 * if it is empty or has a foreign character, else -ERANGE if it is over 64 bits.
 */
int snowflake_parse(enum snowflake_encoding encoding, const char *text, uint64_t *id);

/*
 * Wide values: ids for a column or an API that wants one of these. A value is an id's
 * time, then its machine and sequence bits in the id's own order, then bits from
 * getrandom(). Values of one layout are as unique as their ids, and sort as they do.
 *
 * A UUIDv7 and a ULID have 48 bits of Unix ms, which last until the year 10889, and
 * room for 74 and 80 more. An ObjectId has 32 bits of seconds, which last until 2106,
 * 10 bits of ms, and room for 54 more.
 */
enum snowflake_scheme {
	SNOWFLAKE_UUID7 = 0,
	SNOWFLAKE_ULID = 1,
	SNOWFLAKE_OBJECTID = 2,
	/* Random bits alone. */
	SNOWFLAKE_UUID4 = 3,
};

/* Highest byte first, so memcmp() orders them. An ObjectId is the first 12. */
struct snowflake_wide {
	uint8_t bytes[16];
};

/*
 * @count new values, all of them or an error, after which none may be used. It
 * fails as snowflake_fill() and snowflake_wide_from_ids() do. SNOWFLAKE_UUID4
 * needs no device, and for it @sf may be NULL.
 *
 * No random bits are kept between calls, so a forked child or a clone inherits none.
 * Each call therefore makes a system call, and many values a call are cheaper than
 * one. A batch that spans the cloning of its machine starts again, unless @sf is NULL.
 */
int snowflake_wide_fill(struct snowflake *sf, enum snowflake_scheme scheme,
			struct snowflake_wide *values, size_t count);

/*
 * The same from ids that the caller has; SNOWFLAKE_UUID4 is -EINVAL. -ERANGE if a
 * time is past the scheme's last, or for an ObjectId, whatever @count is, if the
 * layout has over 54 bits of machine and sequence. getrandom() can fail too.
 */
int snowflake_wide_from_ids(const struct snowflake_layout *layout, enum snowflake_scheme scheme,
			    const uint64_t *ids, struct snowflake_wide *values, size_t count);

/*
 * The next three take anyone's values, and either UUID scheme stands for a UUID of
 * any version. An ObjectId's time is a whole second. Only UUIDs of versions 1, 6
 * and 7 have a time, and the others are -ENOMSG.
 */
int snowflake_wide_time(enum snowflake_scheme scheme, const struct snowflake_wide *value,
			int64_t *unix_ms);

/* Room for any wide value, and a NUL. */
#define SNOWFLAKE_WIDE_TEXT_SIZE 37

/* Writes the canonical string and returns its length, or -ENOSPC. */
int snowflake_wide_format(enum snowflake_scheme scheme, const struct snowflake_wide *value,
			  char *text, size_t size);

/* Reads it, in either letter case, or is -EINVAL. -ERANGE for a ULID over 128 bits. */
int snowflake_wide_parse(enum snowflake_scheme scheme, const char *text,
			 struct snowflake_wide *value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* SNOWFLAKE_H */
