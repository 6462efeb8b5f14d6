// SPDX-License-Identifier: MIT
/*
 * Ids without the module, for laptops and tests.
 *
 * All sessions take their tick and sequence from one counter in shared memory, so they never
 * repeat each other, whatever machine id or shard they add. Unlike a sequence, it is in no
 * dump, and works in read-only transactions and parallel workers. Other programs' stand-ins
 * cannot see it. To avoid those, each session picks its machine id at random, and each
 * tick begins at a random sequence.
 */

#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/guc.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "extension.h"

#define AT_RANDOM (-1)

bool stand_in_is_on;
static int given_machine = AT_RANDOM;

/* The layout of this session's last id, and what goes with it. */
static struct snowflake_layout known;
static pg_atomic_uint64 *counter;
static uint64_t random_machine;

/* PostgreSQL 14 does not declare it. */
PGDLLEXPORT void _PG_init(void); // NOLINT

void _PG_init(void) // NOLINT
{
	DefineCustomBoolVariable("devsnowflake.stand_in",
				 "Makes ids without /dev/snowflake, for tests only.", NULL,
				 &stand_in_is_on, false, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("devsnowflake.stand_in_machine", "The stand-in's machine id.",
				"-1 lets each session pick one at random.", &given_machine,
				AT_RANDOM, AT_RANDOM, INT_MAX, PGC_SUSET, 0, NULL, NULL, NULL);
}

static uint64_t random_bits(void)
{
	uint64_t bits;

	if (!pg_strong_random(&bits, sizeof(bits)))
		elog(ERROR, "could not generate a random number");
	return bits;
}

static void check_tick(const struct snowflake_layout *layout, int64 tick)
{
	if ((uint64_t)tick >= snowflake_layout_ticks(layout))
		ereport(ERROR, errcode(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED),
			errmsg("the present time is outside the years of the layout \"%s\"",
			       layout_name(layout)),
			errhint("Check its epoch_ms and time_bits, and the clock."));
}

static uint64_t present_tick(const struct snowflake_layout *layout)
{
	int64 tick = layout_tick_at(layout, GetCurrentTimestamp());

	check_tick(layout, tick);
	return tick;
}

/* The counter holds the last id without its machine field. */
static void attach(const struct snowflake_layout *layout)
{
	/* The server may have used this tick before a restart, so it counts as full. */
	uint64_t last =
		present_tick(layout) << layout->sequence_bits | snowflake_sequence_max(layout);
	char *name = psprintf("devsnowflake %llu %u %u", (unsigned long long)layout->epoch_ms,
			      layout->tick_ms, layout->sequence_bits);
	bool found;

	random_machine = random_bits() & snowflake_machine_max(layout);
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	counter = ShmemInitStruct(name, sizeof(*counter), &found);
	if (!found)
		pg_atomic_init_u64(counter, last);
	LWLockRelease(AddinShmemInitLock);
	known = *layout;

	ereport(LOG,
		errmsg("devsnowflake.stand_in is on: this session's ids are for tests, and are not from /dev/snowflake"));
}

static uint64_t count(const struct snowflake_layout *layout)
{
	uint64_t max = snowflake_sequence_max(layout);

	for (;;) {
		uint64 last = pg_atomic_read_u64(counter), next = last + 1;
		uint64_t tick = last >> layout->sequence_bits, now = present_tick(layout);

		/* A full tick is waited out, unless the clock was set back and that could take long. */
		if (tick == now && !(next & max)) {
			WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1,
				  PG_WAIT_EXTENSION);
			ResetLatch(MyLatch);
			CHECK_FOR_INTERRUPTS();
			continue;
		}
		if (tick < now)
			next = now << layout->sequence_bits |
			       (given_machine == AT_RANDOM ? random_bits() & max : 0);
		if (pg_atomic_compare_exchange_u64(counter, &last, next))
			return next;
	}
}

uint64_t stand_in_draw(const struct snowflake_layout *layout)
{
	uint64_t machine, n;

	if (!layout_agrees(layout, &known))
		attach(layout);

	machine = given_machine == AT_RANDOM ? random_machine : given_machine;
	if (machine > snowflake_machine_max(layout))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("devsnowflake.stand_in_machine '%d' is not from 0 to %llu",
			       given_machine, (unsigned long long)snowflake_machine_max(layout)));

	n = count(layout);
	check_tick(layout, (int64)(n >> layout->sequence_bits));
	return snowflake_pack(layout, n >> layout->sequence_bits, machine,
			      n & snowflake_sequence_max(layout));
}
