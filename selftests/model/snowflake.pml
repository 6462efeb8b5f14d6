/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cursor, the per-CPU blocks, a change of grant and the generation, for Spin.
 * Names follow kmod/. Memory is sequentially consistent here, and a
 * compare-and-swap loop is one step.
 *
 * Two callers draw while the clock runs and an administrator revokes COUNT machine ids,
 * hands what is left of them to another host, and grants lower ones, which a third host
 * has used until then. Any draw may catch up, as that of a late batch does. A caller that
 * finds nothing may sleep in the queue, and is served by the timer. Until the first
 * id the clock can go back. Pollers are left out, since the queue hands them no ids.
 * Each FAULT_ macro takes one protection out.
 */

#define PER_TICK	(COUNT * SEQUENCES)
#define CALLERS		2
#define CPUS		2
/* One caller makes two calls, and the other one. */
#define CALLS		(2 - self)
#define NEVER		255

/* The host's first grant begins at this machine id, and the field ends with that grant. */
#define OLD		COUNT
#define MACHINES	(2 * COUNT)

/*
 * snowflake_ids_first(), plus one. Several machine ids above the sequence are only a longer
 * sequence, so they are searched with the machine field lowest. A third tick of them would
 * take too much memory.
 */
#if COUNT == 1
#define TICKS		3
#define SEQUENCES	3
#define ID(machine, position) \
	(((position) / PER_TICK * MACHINES + (machine)) * PER_TICK + (position) % PER_TICK + 1)
#define MACHINE_OF(id)	(((id) - 1) / PER_TICK % MACHINES)
#else
#define TICKS		2
#define SEQUENCES	2
#define ID(machine, position) \
	((position) / COUNT * MACHINES + ((machine) | (position) % COUNT) + 1)
#define MACHINE_OF(id)	(((id) - 1) % MACHINES)
#endif
#define TICK_OF(id)	(((id) - 1) / SEQUENCES / MACHINES)

byte now, steady_since, cursor, generation;
byte grant_first, grant_end = NEVER, grant_machine = OLD;
bit replacing, committed;
byte block_next[CPUS], block_end[CPUS];
/* The last is the queue's timer. */
bit in_rcu[CALLERS + 1];

/* Only caller 1 sleeps. What it is handed is a position plus one, and its permit. */
bit queued;
byte handed, handed_machine, handed_generation;

/* Only for the assertions. */
bit issued[TICKS * MACHINES * SEQUENCES + 1];
byte highest, arrived, mark = NEVER;

/* snowflake_cursor_take(), for up to two. Sets "first" and "count". */
inline cursor_take(want)
{
	first = (cursor > tick * PER_TICK -> cursor : tick * PER_TICK);
	if
	:: first >= (tick + 1) * PER_TICK -> count = 0
	:: else ->
		count = (first + want > (tick + 1) * PER_TICK -> 1 : want);
		cursor = first + count
	fi
}

/* snowflake_block_take(), under the CPU's lock. */
inline take_local(cpu)
{
	if
	:: block_next[cpu] == block_end[cpu] || block_next[cpu] / PER_TICK != tick ->
		cursor_take(2);
		block_next[cpu] = first;
		block_end[cpu] = first + count
	:: else
	fi;
	first = block_next[cpu];
#ifdef FAULT_NO_LOWEST
	count = (first < block_end[cpu] -> 1 : 0);
#else
	count = (first < block_end[cpu] && first >= lowest -> 1 : 0);
#endif
	block_next[cpu] = first + count
}

/* snowflake_grant_catch_up(), or a draw without it. Its limit is more than TICKS. */
inline catch_up()
{
	if
	:: d_step {
		allowed;
		first = cursor / PER_TICK;
#ifndef FAULT_NO_STEADY
		first = (steady_since > first -> steady_since : first);
#endif
#ifndef FAULT_BELOW_GRANT
		first = (grant_first > first -> grant_first : first);
#endif
		tick = (first < tick -> first : tick);
		first = 0
	}
	:: skip
	fi
}

/* snowflake_grant_check(). Sets "allowed", and with it "tick" and "machine". */
inline grant_check()
{
	if
	:: replacing -> allowed = 0
	:: else ->
#ifdef FAULT_EARLY_CLOCK
		tick = now;
		committed = 1;
#else
		d_step { committed = 1; tick = now };
#endif
		atomic {
			allowed = (tick >= grant_first && tick < grant_end);
			machine = grant_machine;
			catch_up()
		}
	fi
}

inline hand_over(id)
{
	assert(TICK_OF(id) <= now);
	assert(!issued[id]);
	assert(id > last);
	issued[id] = 1;
	last = id;
	highest = (id > highest -> id : highest)
}

proctype caller(byte self)
{
	byte calls, tick, first, count, lowest, last, above, seen, cached, cached_generation;
	byte machine;
	bit strict, allowed;

	do
	:: calls == CALLS -> break

	/* snowflake_next(), from its cache. */
	:: d_step {
		calls < CALLS && cached && cached_generation == generation;
		assert(mark == NEVER || MACHINE_OF(cached) < OLD);
		hand_over(cached);
		cached = 0;
		calls++
	}

	/* A system call: RESERVE if strict, and otherwise a read. */
	:: atomic {
		calls < CALLS;
		if
		:: strict = 1; above = highest
		:: strict = 0
		fi;
		cached = 0;
		in_rcu[self] = 1;
		seen = generation
	}
		grant_check();
		if
		:: allowed ->
			if
			:: d_step { strict; cursor_take(2) }
			:: d_step { !strict; take_local(0) }
			:: d_step { !strict; take_local(1) }
			fi;
			d_step {
				if
				:: !count -> cursor_take(1)
				:: else
				fi;
				in_rcu[self] = 0
			}
		:: d_step { !allowed; in_rcu[self] = 0 }
		fi;
		if
		:: d_step { self == 1 && !count; queued = 1 }
end_asleep:		d_step {
				handed;
				first = handed - 1;
				count = 1;
				tick = first / PER_TICK;
				machine = handed_machine;
				seen = handed_generation
			}
		:: else
		fi;
		d_step {
			if
			:: count ->
				lowest = first + count;
				assert(ID(machine, first) > above);
				assert(machine != OLD || tick < mark);
				assert(machine == OLD || tick >= arrived);
				hand_over(ID(machine, first));
				cached = (count == 2 -> ID(machine, first + 1) : 0);
#ifdef FAULT_LATE_GENERATION
				seen = generation;
#endif
				cached_generation = (cached -> seen : 0)
			:: else
			fi;
			calls++;
			tick = 0; first = 0; count = 0; above = 0; seen = 0; machine = 0; strict = 0;
			allowed = 0
		}
	od
}

/* snowflake_queue_review(), for as long as the sleeper waits. */
proctype timer()
{
	byte tick, first, count, seen, machine;
	bit allowed;

end:	do
	:: d_step { queued; in_rcu[CALLERS] = 1; seen = generation }
		grant_check();
#ifdef FAULT_LATE_SERVE
		in_rcu[CALLERS] = 0;
#endif
		d_step {
			if
			:: allowed -> cursor_take(1)
			:: else
			fi;
			if
			:: count ->
				handed = first + 1;
				handed_machine = machine;
				handed_generation = seen;
				queued = 0
			:: else
			fi;
			in_rcu[CALLERS] = 0;
			tick = 0; first = 0; count = 0; seen = 0; machine = 0; allowed = 0
		}
	od
}

/* Bumps the generation, then waits for each caller that may be past the check. */
inline drain()
{
	generation++;
	!in_rcu[0];
	!in_rcu[1];
	!in_rcu[CALLERS]
}

#define FRESH_TICK ((cursor + PER_TICK - 1) / PER_TICK)

proctype administrator()
{
	byte machine;

	/* Any lower machine id may be asked for, and validate() lets only a whole range in. */
	select(machine : 0 .. OLD - 1);
#ifndef FAULT_UNALIGNED
end:	machine % COUNT == 0;
#endif

	if
	:: grant_end = 0;	/* REVOKE */
#ifdef FAULT_NO_WAIT
		generation++;
#else
		drain();
#endif
		mark = FRESH_TICK
	:: skip			/* or a GRANT straight over the old one */
	fi;

	replacing = 1;
	drain();
	d_step { steady_since = now; arrived = now }
	d_step { grant_first = FRESH_TICK; grant_machine = machine; grant_end = NEVER }
	replacing = 0
}

init
{
	atomic {
		run caller(0);
		run caller(1);
		run timer();
		run administrator()
	}
	/* The clock. The timer's bumps are left out: they only drop runs. */
	do
	:: d_step { now < TICKS - 1; now++ }
	:: d_step { !committed && now; now = 0; steady_since = 0; arrived = 0 }
	:: break
	od
}
