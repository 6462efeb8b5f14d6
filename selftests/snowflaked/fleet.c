// SPDX-License-Identifier: GPL-2.0-only
/*
 * fleet [SEED [HOSTS]]: 1,024 hosts, or fewer, in simulated time.
 *
 * Each daemon is a coroutine, so it can be stalled, killed or cloned before any
 * call that it makes, while the others go on. An event is one step of a keeper.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <ucontext.h>

#include "../../userspace/snowflaked/window.h"
#include "../../userspace/util/number.h"
#include "kselftest.h"
#include "world.h"

#define HOSTS_MAX 1024
#define GROUP_HOSTS 128
#define SLICE_MS 50
#define REBOOT_MS 4000

struct scenario {
	const char *name;
	/* Its size, in percent of the fleet's. 0: each host is told its id. */
	uint64_t pool;
	uint64_t window_ms;
	/* Wall clocks jump about within this of the truth. */
	int64_t skew_ms;
	enum {
		CALM,
		POWER_CUTS,
		EVERYTHING,
		/* Every fault, and also these. */
		ROLLBACKS,
		TWINS,
		ROLLBACKS_AND_TWINS,
	} trouble;
	bool shared;
	uint64_t events;
	uint64_t machine_count;
};

static const struct scenario scenarios[] = {
	{ "a calm pool", 100, 300000, 0, CALM, true, 100000, 1 },
	{ "a pool with every fault", 125, 300000, 400000, EVERYTHING, true, 1000000, 1 },
	{ "a tight pool with short windows", 100, 6000, 8000, EVERYTHING, true, 200000, 1 },
	{ "pinned ids with every fault", 0, 300000, 400000, EVERYTHING, true, 200000, 1 },
	{ "a pool whose store goes back", 125, 60000, 20000, ROLLBACKS, true, 300000, 1 },
	{ "a pool of ranges whose store goes back", 125, 60000, 20000, ROLLBACKS, true, 200000, 2 },
	{ "pinned ids whose store goes back", 0, 60000, 20000, ROLLBACKS, true, 200000, 1 },
	{ "a pool with twins", 125, 60000, 20000, TWINS, true, 100000, 1 },
	{ "pinned ids with twins, and a store that goes back", 0, 60000, 20000, ROLLBACKS_AND_TWINS,
	  true, 200000, 1 },
	{ "state files with every fault", 0, 60000, 3600000, EVERYTHING, false, 300000, 1 },
	{ "pinned ids in a crash loop", 0, 300000, 0, POWER_CUTS, true, 300000, 1 },
	{ "state files in a crash loop", 0, 60000, 0, POWER_CUTS, false, 500000, 1 },
};

/* What a host does when it next wakes. */
enum plan {
	GO_ON,
	START_DAEMON,
	RELEASE,
	BOOT,
};

static struct machine {
	struct host host;
	enum plan plan;
	bool releasing;
	uint64_t cut_off_until_ms;
	ucontext_t context;
	char stack[128 << 10];
} machines[HOSTS_MAX], *running;

static uint64_t wake_ms[HOSTS_MAX];
static int hosts = HOSTS_MAX;
static ucontext_t scheduler;
static const struct scenario *scenario;

static struct tally {
	bool stormy;
	uint64_t events, faults, clones, twins, rollbacks, failures, next_id, outage_until_ms;
	int64_t lead_ms;
	/* The store has gone back, and no host has said so yet. */
	bool unnoticed;
	uint64_t reports, snapshot_ms;
	/* The highest count of rollbacks that the store has had. */
	uint64_t counted;
} tally;

static struct contents snapshot;

static bool one_in(uint64_t n)
{
	return !world_roll(n);
}

/* As often brief as long. */
static uint64_t a_while(void)
{
	return world_roll(one_in(2) ? 5000 : 2 * scenario->window_ms);
}

static void schedule(struct machine *m, enum plan plan, uint64_t delay_ms)
{
	m->plan = plan;
	wake_ms[m - machines] = world.now_ms + delay_ms;
}

/* Returns only if @plan is GO_ON. */
static void yield(enum plan plan, uint64_t delay_ms)
{
	schedule(running, plan, delay_ms);
	swapcontext(&running->context, &scheduler);
}

/* A reboot before a clone is on record is a copied disk, of which nobody is told. */
static bool may_reboot(const struct host *h)
{
	return scenario->shared || h->model.info.state != SNOWFLAKE_STATE_CLONED ||
	       h->file.record.cloned;
}

/* Nor can a copy be seen between a change of the configuration and its first use. */
static bool may_clone(const struct host *h)
{
	return scenario->shared || !h->file.revision ||
	       h->file.record.machine_id == h->keeper.first;
}

/*
 * A host that waits for an id reads its whole pool at every step, and in most scenarios
 * many wait. So that those end in minutes, each group of hosts has a pool of its own.
 * Returns the size of the group of host @i, and gives its @first host.
 */
static int group_of(int i, int *first)
{
	int size = scenario->pool > 100 ? GROUP_HOSTS : hosts;

	*first = i - i % size;
	return least(size, hosts - *first);
}

static struct machine *any_neighbour(void)
{
	int first, size = group_of(running - machines, &first);

	return &machines[first + world_roll(size)];
}

/* The running host turns out to be a copy. Its parent takes another host's place. */
static void become_clone(void)
{
	struct machine *parent = any_neighbour();

	if (parent == running || !may_clone(&running->host))
		return;
	host_copy(&parent->host, &running->host);
	schedule(parent, START_DAEMON, 0);
	host_notify_clone(&running->host);
	tally.clones++;
	yield(GO_ON, a_while());
}

static bool has_rollbacks(void)
{
	return scenario->trouble == ROLLBACKS || scenario->trouble == ROLLBACKS_AND_TWINS;
}

/* The running host was hibernated, and is resumed twice. One takes another host's place. */
static void become_twin(void)
{
	struct machine *other = any_neighbour();

	if (other == running)
		return;
	host_copy(&other->host, &running->host);
	host_make_twins(&running->host, &other->host);
	tally.twins++;
	schedule(other, START_DAEMON, world_roll(2 * CLAIM_SILENCE_MS));
	yield(GO_ON, CLAIM_SILENCE_MS + a_while());
}

/*
 * Nothing protects a host that reaches the store before a rollback has been noticed.
 * So until then it is open only to hosts that have lost a write made after the one before.
 */
static bool is_admitted(struct host *h)
{
	const struct record *held = &h->memory.held;

	if (!tally.unnoticed ||
	    (h->store.witness.rollbacks == tally.counted && host_misses_a_write(h)))
		return true;
	return held->holder == h->model.info.incarnation && h->memory.rollbacks == tally.counted &&
	       world.store.table[held->machine_id].record.mark_ms < held->mark_ms;
}

/* A snapshot is taken, or the store goes back to the last one, or is emptied. */
static void tamper_with_store(void)
{
	if (tally.unnoticed || world.now_ms < world.store.rollback_ms + 2 * CLAIM_SILENCE_MS)
		return;
	if (one_in(2)) {
		snapshot = world.store;
		tally.snapshot_ms = world.now_ms;
	} else if (world.now_ms >
		   most(tally.snapshot_ms, tally.outage_until_ms) + CLAIM_SILENCE_MS) {
		/* Hosts have renewed since the snapshot, so some will notice. */
		tally.counted = most(tally.counted, world.store.rollbacks);
		world.store = one_in(4) ? (struct contents){ 0 } : snapshot;
		tally.rollbacks++;
		tally.unnoticed = true;
		tally.reports = world.reports;
		if (one_in(4))
			tally.outage_until_ms = world.now_ms + a_while();
	}
}

static enum fate meddle(struct host *h, enum call call)
{
	/* Releases and first grants are rare, so they get more than their share. */
	bool rare = running->releasing || (call != CALL_INFO && call != CALL_SCAN &&
					   call != CALL_READ_OTHER && !h->model.info.not_after_ms);
	enum fate fate = FATE_ANSWERED;

	if (scenario->trouble < EVERYTHING)
		return fate;

	if (tally.stormy && one_in(rare ? 5 : 200)) {
		tally.faults++;
		switch (world_roll(8)) {
		case 0:
			yield(may_reboot(h) ? BOOT : START_DAEMON, REBOOT_MS + a_while());
			break;
		case 1:
			yield(START_DAEMON, a_while());
			break;
		case 2:
			if (scenario->trouble >= TWINS)
				become_twin();
			else
				become_clone();
			break;
		case 3:
		case 4:
			yield(GO_ON, a_while());
			break;
		case 5:
			fate = scenario->shared ? FATE_DELAYED : FATE_UNHEARD;
			break;
		default:
			fate = scenario->shared && one_in(2) ? FATE_RESENT : FATE_REPLY_LOST;
		}
	}

	if (one_in(4))
		host_deliver(h);
	tally.unnoticed &= world.reports == tally.reports;
	tally.counted = most(tally.counted, world.store.rollbacks);
	if (world.now_ms < most(running->cut_off_until_ms, tally.outage_until_ms) ||
	    !is_admitted(h))
		return FATE_UNHEARD;
	return fate;
}

static void live(void)
{
	struct host *h = &running->host;

	/* The witness is not synced. */
	if (running->plan == BOOT && one_in(4))
		h->store.witness = (struct witness){ .identity = 0 };
	if (running->plan == BOOT)
		host_boot(h);
	running->releasing = running->plan == RELEASE;
	if (running->releasing) {
		host_release(h);
		running->releasing = false;
		if (one_in(2) && may_reboot(h))
			yield(BOOT, REBOOT_MS);
	}

	for (host_restart_daemon(h);; yield(GO_ON, h->pause_ms)) {
		int64_t lead;

		tally.failures += host_step(h) != 0;
		tally.events++;
		lead = id_clock_ms(host_info(h)) - world.now_ms;
		if (lead > tally.lead_ms)
			tally.lead_ms = lead;
	}
}

static void wake(struct machine *m)
{
	running = m;
	if (m->plan != GO_ON) {
		getcontext(&m->context);
		m->context.uc_stack = (stack_t){ .ss_sp = m->stack, .ss_size = sizeof(m->stack) };
		makecontext(&m->context, live, 0);
	}
	swapcontext(&scheduler, &m->context);
}

/* What an administrator does about a clone that waits. */
static void rename_clone(struct machine *m)
{
	if (!m->host.file.record.cloned)
		return;
	m->host.keeper.first = m->host.keeper.last = tally.next_id++;
	if (m->plan != BOOT)
		schedule(m, START_DAEMON, 0);
}

static void strike(struct machine *m)
{
	struct host *h = &m->host;

	if (m->plan == BOOT)
		return;
	tally.faults++;

	switch (scenario->trouble == POWER_CUTS ? 0 : world_roll(6)) {
	case 0:
		if (may_reboot(h))
			schedule(m, BOOT, REBOOT_MS + world_roll(4000));
		break;
	case 1:
		schedule(m, RELEASE, 0);
		break;
	case 2:
		m->cut_off_until_ms = world.now_ms + a_while();
		break;
	case 3:
		host_info(h);
		h->skew_ms = world_roll(2 * scenario->skew_ms + 1) - scenario->skew_ms;
		h->skew_ms /= one_in(4) ? 1 : 100;
		break;
	case 4:
		rename_clone(m);
		break;
	default:
		if (scenario->shared && one_in(scenario->trouble == EVERYTHING ? hosts : 8 * hosts))
			tally.outage_until_ms = world.now_ms + a_while();
	}
}

static void run_slice(void)
{
	world.now_ms += SLICE_MS;
	if (tally.stormy && one_in((scenario->trouble == POWER_CUTS ? 1 : 4) * HOSTS_MAX / hosts))
		strike(&machines[world_roll(hosts)]);
	if (tally.stormy && has_rollbacks() && one_in(400))
		tamper_with_store();
	for (int i = 0; i < hosts; i++) {
		if (wake_ms[i] <= world.now_ms)
			wake(&machines[i]);
	}
}

static void run_for(uint64_t ms)
{
	for (uint64_t end = world.now_ms + ms; world.now_ms < end;)
		run_slice();
}

/* Once the trouble is over, how many ids are out of use that a host is waiting for? */
static unsigned int count_idle(void)
{
	bool wanted[TABLE_SIZE] = { false };
	int idle = 0;

	tally.stormy = false;
	for (int i = 0; i < hosts; i++) {
		host_info(&machines[i].host);
		machines[i].host.skew_ms = 0;
	}
	run_for(3 * scenario->window_ms + 20000);
	for (int i = 0; i < hosts; i++)
		rename_clone(&machines[i]);
	/* A lead keeps a host out of etcd until it is worked off. */
	run_for(scenario->shared ? 8 * (scenario->skew_ms + scenario->window_ms) : 20000);
	/* The id of a host that died with a lead is held until its mark has passed. */
	run_for(tally.counted ? tally.lead_ms : 0);

	for (int i = 0; i < hosts; i++) {
		struct host *h = &machines[i].host;

		if (scenario->shared && !scenario->pool) {
			idle += !wanted[h->keeper.first];
			wanted[h->keeper.first] = true;
		} else {
			idle++;
		}
		host_info(h);
		idle -= model_issuing(&h->model);
	}
	return abs(idle);
}

static void simulate(uint64_t seed)
{
	int64_t bound_ms = scenario->skew_ms + scenario->window_ms + 2 * WINDOW_FIRST_MS;
	uint64_t began_ms, writes;
	unsigned int idle;
	size_t overlaps;
	double seconds;

	world_init(seed);
	snapshot = world.store;
	tally = (struct tally){ .stormy = scenario->trouble != CALM, .next_id = hosts };
	for (int i = 0; i < hosts; i++) {
		int first, size = group_of(i, &first);
		uint64_t low = scenario->pool * first / 100,
			 high = scenario->pool * (first + size) / 100 - 1;

		if (!scenario->pool)
			low = high = i;
		machines[i].cut_off_until_ms = 0;
		host_init(&machines[i].host, scenario->shared, low * scenario->machine_count,
			  high * scenario->machine_count, scenario->window_ms);
		machines[i].host.machine_count = scenario->machine_count;
		machines[i].host.store.count = 1 + i % 2;
		machines[i].host.hook = meddle;
		schedule(&machines[i], BOOT, world_roll(10000));
	}

	run_for(20000);
	began_ms = world.now_ms;
	writes = world.writes;
	while (tally.events < scenario->events * hosts / HOSTS_MAX)
		run_slice();
	seconds = (world.now_ms - began_ms) / 1000.0;

	ksft_print_msg("%" PRIu64 " events in %.0f s, %" PRIu64 " faults, %" PRIu64
		       " clones, %" PRIu64 " failed steps, %.1f writes a second\n",
		       tally.events, seconds, tally.faults, tally.clones, tally.failures,
		       (world.writes - writes) / seconds);
	if (scenario->trouble > EVERYTHING)
		ksft_print_msg("%" PRIu64 " rollbacks, %" PRIu64 " twins\n", tally.rollbacks,
			       tally.twins);
	idle = count_idle();
	/* A twin's release counts as a rollback too. Each puts clocks a window further ahead. */
	if (world.reports)
		bound_ms += (tally.counted + 1) * (scenario->window_ms + 8 * WINDOW_FIRST_MS + 20);
	overlaps = world_overlaps();
	ksft_print_msg(
		"%zu overlaps, greatest lead %.1f s of %.1f s allowed, %u ids idle at the end\n",
		overlaps, tally.lead_ms / 1000.0, bound_ms / 1000.0, idle);

	ksft_test_result(!overlaps && tally.lead_ms <= bound_ms && !idle &&
				 has_rollbacks() == !!tally.rollbacks &&
				 (scenario->trouble >= TWINS) == !!tally.twins &&
				 (scenario->trouble == CALM ? !tally.failures : tally.faults),
			 "%s\n", scenario->name);
}

int main(int argc, char **argv)
{
	uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;

	if (argc > 2)
		hosts = number_option("HOSTS", argv[2], 16, HOSTS_MAX);
	ksft_print_header();
	ksft_set_plan(ARRAY_SIZE(scenarios));
	ksft_print_msg("seed %" PRIu64 "\n", seed);
	for (scenario = scenarios; scenario < scenarios + ARRAY_SIZE(scenarios); scenario++)
		simulate(seed);
	ksft_finished();
}
