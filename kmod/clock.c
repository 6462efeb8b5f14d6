// SPDX-License-Identifier: GPL-2.0-only
/*
 * The id clock: raw monotonic time plus an anchor, in Unix nanoseconds.
 *
 * Readers steer it. One that finds the anchor old, or the wall clock's offset
 * changed, steers before it takes the time. That offset moves when the clock is
 * set and on resume, before any task runs, so the first id after either is right
 * without a notifier that might come too late.
 *
 * Readers and the writer both sample the raw clock inside the seqlock, the writer
 * after a full barrier. A reader that used the old anchor therefore sampled before
 * the writer did, and the new anchor begins no lower than what that reader saw.
 *
 * The first id commits the clock: from then on it never goes back, and follows no
 * jump over max_step_s. Until then nothing carries its time, so it follows a wall
 * clock that is put right in either direction.
 *
 * Not for hard interrupts.
 */

#include <linux/cache.h>
#include <linux/ktime.h>
#include <linux/seqlock.h>

#include "clock.h"
#include "events.h"
#include "params.h"

#define SAMPLE_TRIES	4
#define SAMPLE_SPREAD	(50 * NSEC_PER_USEC)
/* The lead that the id clock of an earlier load can have had while undisturbed. */
#define DRIFT_LEAD	(2 * NSEC_PER_MSEC)

/* Protects the six below, and writes to snowflake_clock_is_committed. */
static __cacheline_aligned_in_smp DEFINE_SEQLOCK(clock_lock);
static struct snowflake_anchor anchor;
/* The wall clock minus the monotonic clock, when the anchor was last steered. */
static ktime_t anchor_offset;
/* The highest not_before_ms so far. The clock is never below it. */
static u64 earliest_ns;
/* The first tick that an earlier load of the module cannot have used. */
static u64 first_tick;
/* From this time on the clock has run without a jump, and no grant has arrived. */
static u64 steady_since;
static u64 steps;

bool snowflake_clock_is_committed __read_mostly;

/*
 * A read under clock_lock, which is retried if it raced with a writer. KCSAN loses
 * sight of our read section when the timekeeper's, inside it, ends.
 */
#define retried(read) data_race(read)

static ktime_t wall_offset(void)
{
	return ktime_mono_to_any(0, TK_OFFS_REAL);
}

/*
 * The wall clock is read after the time asleep, so that a sleep is never seen
 * without its effect, and before the raw clock, so that a delay between the two
 * leaves the id clock behind rather than ahead.
 */
static void sample_clocks(struct snowflake_sample *now)
{
	int tries = SAMPLE_TRIES;
	u64 before;

	do {
		now->slept = ktime_mono_to_any(0, TK_OFFS_BOOT);
		before = ktime_get_raw_ns();
		now->wall = ktime_get_real_ns();
		now->raw = ktime_get_raw_ns();
	} while (now->raw - before > SAMPLE_SPREAD && --tries);
}

static u64 tick_after(u64 wall)
{
	wall += DRIFT_LEAD;
	return wall < snowflake_params.epoch_ns ? 0 : snowflake_tick_at(wall) + 1;
}

/*
 * The wall clock was set before the first id. If that leaves a lead, start again as
 * if the module were loaded now. A small lead is kept, since it does no harm and an
 * earlier load may have used those ticks. A time before the epoch cannot be right.
 */
static void start_again(u64 wall)
{
	if (anchor.lead <= SNOWFLAKE_LEAD_HEALTHY || wall < snowflake_params.epoch_ns)
		return;

	anchor.time = wall;
	first_tick = min(first_tick, tick_after(wall));
}

static void steer(bool any_step)
{
	bool committed = snowflake_clock_is_committed;
	u64 max_step = committed && !any_step ? snowflake_params.max_step_ns : U64_MAX;
	/* First, so that a step during the sample is noticed by the next reader. */
	ktime_t offset = wall_offset();
	struct snowflake_sample now;
	bool moved = offset != anchor_offset;
	bool stepped, jumped;
	u64 before;

	lockdep_assert_held(&clock_lock.lock);

	/*
	 * Readers must see the write section begin before we sample, and the seqlock orders
	 * only our stores. Pairs with the barrier in read_seqretry().
	 */
	smp_mb();
	sample_clocks(&now);
	stepped = offset - anchor_offset != now.slept - anchor.slept;
	steps += stepped;
	anchor_offset = offset;

	before = snowflake_anchor_read(&anchor, snowflake_anchor_age(&anchor, now.raw)).time;
	snowflake_steer(&anchor, &now, max_step);
	if (stepped && !committed)
		start_again(now.wall);
	anchor.time = max(anchor.time, earliest_ns);
	/* Again, at no age, to work out the lead of a time that was moved. */
	snowflake_steer(&anchor, &now, max_step);

	/* A timer that is set for the end of a tick knows nothing of a jump. */
	jumped = anchor.time > before + SNOWFLAKE_STEER_PERIOD;
	if (jumped)
		snowflake_generation_bump();
	if (jumped || stepped)
		snowflake_events_announce();
	if (jumped || moved || !committed)
		steady_since = anchor.time;
}

static noinline struct snowflake_reading steer_and_read(void)
{
	struct snowflake_reading reading;

	write_seqlock_bh(&clock_lock);
	steer(false);
	reading = snowflake_anchor_read(&anchor, 0);
	write_sequnlock_bh(&clock_lock);
	return reading;
}

struct snowflake_reading snowflake_clock_read(void)
{
	struct snowflake_reading reading;
	unsigned int seq;
	bool stale;
	u64 age;

	do {
		seq = read_seqbegin(&clock_lock);
		stale = wall_offset() != retried(anchor_offset);
		age = retried(snowflake_anchor_age(&anchor, ktime_get_raw_ns()));
		reading = retried(snowflake_anchor_read(&anchor, age));
	} while (read_seqretry(&clock_lock, seq));

	if (unlikely(stale || age > SNOWFLAKE_STEER_PERIOD))
		return steer_and_read();
	return reading;
}

void snowflake_clock_status(struct snowflake_clock_status *status)
{
	struct snowflake_anchor copy;
	struct snowflake_sample now;
	unsigned int seq;
	u64 age;

	status->now = snowflake_clock_read();
	do {
		seq = read_seqbegin(&clock_lock);
		sample_clocks(&now);
		copy = retried(anchor);
		status->steps = retried(steps);
	} while (read_seqretry(&clock_lock, seq));

	age = snowflake_anchor_age(&copy, now.raw);
	status->offset = snowflake_anchor_read(&copy, age).time - now.wall;
	status->holdover = copy.holdover;
}

static u64 read_locked(const u64 *variable)
{
	unsigned int seq;
	u64 value;

	do {
		seq = read_seqbegin(&clock_lock);
		value = *variable;
	} while (read_seqretry(&clock_lock, seq));
	return value;
}

u64 snowflake_clock_first_tick(void)
{
	return read_locked(&first_tick);
}

u64 snowflake_clock_steady_since(void)
{
	return read_locked(&steady_since);
}

/* Commits the clock, for a caller about to take the first id. Fails before first_tick. */
bool snowflake_clock_commit(void)
{
	bool reached;

	write_seqlock_bh(&clock_lock);
	steer(false);
	reached = anchor.time >= snowflake_tick_start(first_tick);
	if (reached) {
		/* Pairs with the acquire in snowflake_clock_committed(). */
		smp_store_release(&snowflake_clock_is_committed, true);
	}
	write_sequnlock_bh(&clock_lock);
	return reached;
}

/* Keeps the clock at or above @time for good, moving it if need be, and restarts steady_since. */
void snowflake_clock_raise_earliest(u64 time)
{
	write_seqlock_bh(&clock_lock);
	earliest_ns = max(earliest_ns, time);
	steer(false);
	steady_since = anchor.time;
	write_sequnlock_bh(&clock_lock);
}

void snowflake_clock_resync(void)
{
	write_seqlock_bh(&clock_lock);
	steer(true);
	write_sequnlock_bh(&clock_lock);
}

void __init snowflake_clock_init(void)
{
	struct snowflake_sample now;

	anchor_offset = wall_offset();
	sample_clocks(&now);
	if (snowflake_params.not_before)
		earliest_ns = snowflake_tick_start(snowflake_params.not_before);
	first_tick = tick_after(now.wall);

	anchor = (struct snowflake_anchor){
		.raw = now.raw, .time = earliest_ns, .slept = now.slept
	};
	snowflake_steer(&anchor, &now, U64_MAX);
}
