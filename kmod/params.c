// SPDX-License-Identifier: GPL-2.0-only
/*
 * Module parameters.
 *
 * All are taken as text and parsed together. The kernel's own parsers would read
 * machine_id=010 as eight, could not tell a missing value from a default, and
 * could not say what is allowed, which often depends on another parameter.
 */

#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/log2.h>
#include <linux/miscdevice.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "params.h"

#define SHOWN_MAX 40

struct snowflake_params snowflake_params __ro_after_init;

struct param {
	char *text;	/* first, for the charp operations */
	const char *name;
};

static int param_set_text(const char *val, const struct kernel_param *kp)
{
	return param_set_charp(val ?: "", kp);
}

static int param_get_text(char *buffer, const struct kernel_param *kp)
{
	const struct param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%s\n", param->text ?: "");
}

static const struct kernel_param_ops param_ops_text = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = param_set_text,
	.get = param_get_text,
	.free = param_free_charp,
};

#define PARAM(id, description)						\
	static struct param arg_##id = { .name = #id };			\
	module_param_cb(id, &param_ops_text, &arg_##id, 0444);		\
	MODULE_PARM_DESC(id, description)

PARAM(machine_id, "This host's id, as N or DATACENTER:WORKER (required unless managed=1)");
PARAM(machine_count, "How many ids from machine_id on are this host's: a power of two (default 1)");
PARAM(layout, "One of " SNOWFLAKE_PRESET_NAMES " (default twitter)");
PARAM(epoch_ms, "Overrides the layout's epoch, in Unix milliseconds");
PARAM(tick_ms, "Overrides the length of the layout's tick");
PARAM(time_bits, "Overrides the width of the time field");
PARAM(machine_bits, "Overrides the width of the machine field");
PARAM(sequence_bits, "Overrides the width of the sequence");
PARAM(machine_low, "Overrides the order: 1 puts the machine field below the sequence, 0 above");
PARAM(worker_bits, "Overrides the width of WORKER in DATACENTER:WORKER (0: no such split)");
PARAM(not_before_ms, "No id carries an earlier time, in Unix milliseconds");
PARAM(managed, "1: issue nothing until a grant arrives (default 0)");
PARAM(max_step_s, "Largest forward jump of the clock that is followed (default 86400; 0: any)");
PARAM(max_lead_s, "Refuse ids while this far ahead of the wall clock (default 0: never)");
PARAM(minor, "Pins the device's minor number (default dynamic)");

/* Not in sysfs, since it is no part of a host's configuration. */
static bool wait_for_guard;
module_param(wait_for_guard, bool, 0);
MODULE_PARM_DESC(wait_for_guard, "Set by our rule for modprobe: issue nothing until snowflake-guard has run");

static __printf(2, 3) int __init refuse(const struct param *param, const char *allowed, ...)
{
	struct va_format vaf = { .fmt = allowed };
	va_list args;

	va_start(args, allowed);
	vaf.va = &args;
	if (param->text)
		pr_err("%s=%*pE is refused: it must be %pV\n", param->name,
		       (int)strnlen(param->text, SHOWN_MAX), param->text, &vaf);
	else
		pr_err("%s is missing: it must be %pV\n", param->name, &vaf);
	va_end(args);
	return -EINVAL;
}

/* Leaves @value alone if the parameter was not given. */
static int __init parse_number(const struct param *param, u64 min, u64 max, u64 *value)
{
	if (param->text && (kstrtou64(param->text, 10, value) || *value < min || *value > max))
		return refuse(param, "a decimal number from %llu to %llu", min, max);
	return 0;
}

/* As with any boolean parameter, the bare name means 1. */
static int __init parse_bool(const struct param *param, bool *value)
{
	if (param->text && kstrtobool(*param->text ? param->text : "1", value))
		return refuse(param, "0 or 1");
	return 0;
}

static int __init parse_seconds(const struct param *param, u64 seconds, u64 *ns)
{
	int err = parse_number(param, 0, U32_MAX, &seconds);

	*ns = seconds ? seconds * NSEC_PER_SEC : U64_MAX;
	return err;
}

static const struct snowflake_layout * __init find_preset(const char *name)
{
	const struct snowflake_layout *preset;
	unsigned int i = 0;

	do
		preset = snowflake_preset(i++);
	while (preset && name && strcasecmp(name, preset->name));
	return preset;
}

static int __init parse_layout(struct snowflake_layout *l)
{
	const struct snowflake_layout *preset = find_preset(arg_layout.text);
	u64 tick, time, machine, sequence, worker = 0;
	bool low;

	if (!preset)
		return refuse(&arg_layout, SNOWFLAKE_PRESET_NAMES);

	*l = *preset;
	tick = l->tick_ms;
	time = l->time_bits;
	machine = l->machine_bits;
	sequence = l->sequence_bits;
	low = l->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW;
	if (parse_number(&arg_epoch_ms, 0, SNOWFLAKE_UNIX_MS_MAX, &l->epoch_ms) ||
	    parse_number(&arg_tick_ms, 1, SNOWFLAKE_TICK_MS_MAX, &tick) ||
	    parse_number(&arg_time_bits, 1, 63, &time) ||
	    parse_number(&arg_machine_bits, 0, 61, &machine) ||
	    parse_number(&arg_sequence_bits, 1, 62, &sequence) ||
	    parse_number(&arg_worker_bits, 0, machine, &worker) ||
	    parse_bool(&arg_machine_low, &low))
		return -EINVAL;

	l->tick_ms = tick;
	l->time_bits = time;
	l->machine_bits = machine;
	l->sequence_bits = sequence;
	l->flags = low ? SNOWFLAKE_LAYOUT_MACHINE_LOW : 0;
	snowflake_layout_derive(l, preset, arg_worker_bits.text ? (int)worker : -1);
	if (snowflake_layout_valid(l))
		return 0;

	pr_err("time_bits=%llu machine_bits=%llu sequence_bits=%llu is refused: they must add up to 64 at most, and the last two to 62\n",
	       time, machine, sequence);
	return -EINVAL;
}

static bool __init parse_pair(const char *text, const struct snowflake_layout *l, u64 *id)
{
	const char *colon = strchr(text, ':');
	char upper[SHOWN_MAX] = "";
	u64 high, low;

	if (!colon || !l->worker_bits || colon - text >= sizeof(upper))
		return false;

	memcpy(upper, text, colon - text);
	if (kstrtou64(upper, 10, &high) || kstrtou64(colon + 1, 10, &low))
		return false;

	*id = high << l->worker_bits | low;
	return high <= snowflake_machine_max(l) >> l->worker_bits && !(low >> l->worker_bits);
}

static int __init parse_machine_id(struct snowflake_params *p)
{
	const struct snowflake_layout *l = &p->layout;
	const char *text = arg_machine_id.text;
	const char *or_else = text ? "" : ", unless managed=1";
	u64 max = snowflake_machine_max(l);

	p->machine_id = SNOWFLAKE_NO_MACHINE;
	if (!text && p->managed)
		return 0;
	if (text && !kstrtou64(text, 10, &p->machine_id) && p->machine_id <= max)
		return 0;
	if (text && parse_pair(text, l, &p->machine_id))
		return 0;

	if (!l->worker_bits)
		return refuse(&arg_machine_id, "a decimal number from 0 to %llu%s", max, or_else);
	return refuse(&arg_machine_id,
		      "a decimal number from 0 to %llu or a pair from 0:0 to %llu:%llu%s",
		      max, max >> l->worker_bits, BIT_ULL(l->worker_bits) - 1, or_else);
}

static int __init parse_machine_count(struct snowflake_params *p)
{
	u64 count = 1, most = snowflake_machine_max(&p->layout) + 1;
	const char *text = arg_machine_count.text;

	if (text && (kstrtou64(text, 10, &count) || hweight64(count) != 1 || count > most))
		return refuse(&arg_machine_count, "a power of two from 1 to %llu", most);
	if (p->machine_id != SNOWFLAKE_NO_MACHINE && !IS_ALIGNED(p->machine_id, count))
		return refuse(&arg_machine_id, "a multiple of machine_count=%llu", count);

	p->machine_count = count;
	p->position_bits = p->layout.sequence_bits + ilog2(count);
	return 0;
}

static void __init warn_of_seconds(const struct param *param, u64 unix_ms)
{
	if (snowflake_looks_like_seconds(unix_ms))
		pr_warn("%s=%llu is in 1970 and looks like seconds; in milliseconds that would be %llu000\n",
			param->name, unix_ms, unix_ms);
}

/* Places the layout in time, and checks that the present lies inside it. */
static int __init parse_times(struct snowflake_params *p)
{
	const struct snowflake_layout *l = &p->layout;
	u64 now_ms = div_u64(ktime_get_real_ns(), NSEC_PER_MSEC);
	u64 not_before_ms = 0;

	warn_of_seconds(&arg_epoch_ms, l->epoch_ms);
	p->epoch_ns = l->epoch_ms * NSEC_PER_MSEC;
	p->tick_ns = (u64)l->tick_ms * NSEC_PER_MSEC;
	p->end_tick = min(snowflake_layout_ticks(l),
			  snowflake_tick_at(SNOWFLAKE_UNIX_MS_MAX * NSEC_PER_MSEC));

	if (snowflake_tick_start_ms(p->end_tick) <= now_ms) {
		pr_err("time_bits=%u tick_ms=%u epoch_ms=%llu is refused: that layout was spent at Unix ms %llu, and must reach past the present, %llu\n",
		       l->time_bits, l->tick_ms, l->epoch_ms,
		       snowflake_tick_start_ms(p->end_tick), now_ms);
		return -EINVAL;
	}

	if (parse_number(&arg_not_before_ms, 0,
			 snowflake_tick_start_ms(p->end_tick ? p->end_tick - 1 : 0),
			 &not_before_ms))
		return -EINVAL;

	/*
	 * A host may boot in 1970. A managed one waits for its clock as for its grant,
	 * and so does a built-in driver, which cannot be loaded again once the clock is set.
	 */
	if (!p->managed && !IS_BUILTIN(CONFIG_SNOWFLAKE) &&
	    l->epoch_ms > max(now_ms, not_before_ms)) {
		pr_err("epoch_ms=%llu is refused: it is in the future, since the wall clock shows Unix ms %llu; correct the clock or the epoch\n",
		       l->epoch_ms, now_ms);
		return -EINVAL;
	}

	warn_of_seconds(&arg_not_before_ms, not_before_ms);
	if (not_before_ms > l->epoch_ms)
		p->not_before = DIV_ROUND_UP_ULL(not_before_ms - l->epoch_ms, l->tick_ms);
	return 0;
}

/* Says what the parameters came to, since insmod lets a misspelt name pass. */
static void __init log_layout(const struct snowflake_params *p)
{
	const struct snowflake_layout *l = &p->layout;
	bool low = l->flags & SNOWFLAKE_LAYOUT_MACHINE_LOW;
	u64 end_ms = snowflake_tick_start_ms(p->end_tick);
	time64_t begins = div_u64(l->epoch_ms, MSEC_PER_SEC);
	time64_t ends = div_u64(end_ms - 1, MSEC_PER_SEC);
	char machine[24], sequence[16];

	if (l->worker_bits)
		snprintf(machine, sizeof(machine), "machine %d+%u",
			 l->machine_bits - l->worker_bits, l->worker_bits);
	else
		snprintf(machine, sizeof(machine), "machine %u", l->machine_bits);
	snprintf(sequence, sizeof(sequence), "sequence %u", l->sequence_bits);

	pr_info("layout %s: time %u, %s, %s; tick %u ms; from %ptTd to %ptTd\n", l->name,
		l->time_bits, low ? sequence : machine, low ? machine : sequence, l->tick_ms,
		&begins, &ends);
	if (end_ms < ktime_to_ms(ktime_get_real()) + SNOWFLAKE_ENDS_SOON_MS)
		pr_warn("the layout has under a year left: it has no ids after %ptTd\n", &ends);
}

/* A bad value is -EINVAL, after one line in the log. */
int __init snowflake_params_parse(void)
{
	struct snowflake_params *p = &snowflake_params;
	u64 minor = MISC_DYNAMIC_MINOR;

	if (parse_bool(&arg_managed, &p->managed) ||
	    parse_layout(&p->layout) || parse_machine_id(p) ||
	    parse_machine_count(p) || parse_times(p) ||
	    parse_seconds(&arg_max_step_s, 86400, &p->max_step_ns) ||
	    parse_seconds(&arg_max_lead_s, 0, &p->max_lead_ns) ||
	    parse_number(&arg_minor, 0, MISC_DYNAMIC_MINOR - 1, &minor))
		return -EINVAL;

	p->minor = minor;
	p->wait_for_guard = wait_for_guard && !p->managed;
	log_layout(p);
	return 0;
}
