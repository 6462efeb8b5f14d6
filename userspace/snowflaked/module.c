// SPDX-License-Identifier: MIT

#include <errno.h>
#include <string.h>

#include "state.h"
#include "window.h"

int module_look(struct keeper *k, struct fault *fault)
{
	struct snowflake_info info = { .size = sizeof(info) };

	if (k->device->ioctl(k->device, SNOWFLAKE_IOC_INFO, &info) ||
	    info.magic != SNOWFLAKE_INFO_MAGIC)
		return fail(fault, ENOTTY, "/dev/snowflake is not a snowflake device");
	if (!(info.flags & SNOWFLAKE_INFO_MANAGED) || info.not_after_ms == SNOWFLAKE_FOREVER)
		return fail(
			fault, EPERM,
			"the module has a grant without an end, which no mark can cover; reload it with managed=1");

	if (info.incarnation != k->info.incarnation)
		k->holding = false;
	if (!k->born)
		k->born = info.incarnation;
	k->info = info;
	return 0;
}

static int refused(const struct keeper *k, int err, struct fault *fault)
{
	switch (-err) {
	case ESTALE:
		return fail(fault, EAGAIN, "this machine has just been cloned");
	case ETIMEDOUT:
		return fail(fault, EAGAIN, "the window was over before %s had stored it",
			    k->store->name);
	case EPERM:
		return fail(fault, EPERM, "the module takes orders only from root on the host");
	case ERANGE:
		return fail(
			fault, ERANGE,
			"the mark in %s is %s, too far ahead of the id clock at %s; set the clock, or see RECOVERY in snowflaked(8)",
			k->store->name, time_words(k->slot.record.start_ms).text,
			time_words(id_clock_ms(&k->info)).text);
	default:
		return fail(fault, EINVAL, "the module refused: %s", strerror(-err));
	}
}

int module_confirm(struct keeper *k, struct fault *fault)
{
	uint64_t incarnation = k->info.incarnation;
	int err = module_look(k, fault);

	return err || k->info.incarnation == incarnation ? err : refused(k, -ESTALE, fault);
}

int module_grant(struct keeper *k, struct fault *fault)
{
	const struct record *record = &k->slot.record;
	struct snowflake_grant request = {
		.size = sizeof(request),
		.incarnation = record->holder,
		.machine_id = record->machine_id,
		.not_before_ms = record->start_ms,
		.not_after_ms = record->mark_ms,
		/* An older module reports 0, and takes nothing else. */
		.machine_count = k->info.machine_count,
	};
	int err = k->device->ioctl(k->device, SNOWFLAKE_IOC_GRANT, &request);

	return err ? refused(k, err, fault) : 0;
}

int module_revoke(struct keeper *k, uint64_t *mark_ms, struct fault *fault)
{
	struct snowflake_revoke request = {
		.size = sizeof(request),
		.incarnation = k->info.incarnation,
	};
	int err = k->device->ioctl(k->device, SNOWFLAKE_IOC_REVOKE, &request);

	if (err)
		return refused(k, err, fault);
	k->info.not_before_ms = k->info.not_after_ms = 0;
	*mark_ms = request.mark_ms;
	return 0;
}
