// SPDX-License-Identifier: MIT
/* What the device's errors mean to the person who has to mend them. */

#include <errno.h>
#include <string.h>

#include "snowflake.h"

const char *snowflake_strerror(int error)
{
	unsigned int code = error < 0 ? -(unsigned int)error : (unsigned int)error;

	switch (code) {
	case ENOENT:
		return "no such device node; load the module with 'sudo modprobe snowflake machine_id=N', or pass the device into this container";
	case ENODEV:
		return "the node has no module behind it; run 'sudo modprobe snowflake machine_id=N', or restart this container if the module was reloaded";
	case EACCES:
		return "no permission to read the device; join its group with 'sudo usermod -aG GROUP $USER' ('ls -l /dev/snowflake' names it); if SELinux refuses, run 'sudo semodule -i /usr/share/snowflake/snowflake.cil' and 'sudo restorecon /dev/snowflake'";
	case EPERM:
		return "not permitted; a container needs '--device /dev/snowflake', and administration needs sudo on the host";
	case ENOTTY:
		return "not a snowflake device";
	case ENODATA:
		return "the module has no valid grant, or may not use it yet; 'snowflake status --check' on its host gives the cause and the remedy";
	case EOVERFLOW:
		return "the layout's time field is spent";
	case ETIME:
		return "the id clock leads the wall clock by more than max_lead_s; correct the wall clock, or wait";
	case EMSGSIZE:
		return "a non-blocking batch cannot be larger than one tick holds; ask for fewer ids, or draw them one at a time";
	case EPROTO:
		return "the stated layout cannot be made from the host's; load the module with the stated one";
	case EDOM:
		return "the present time is outside the years of the stated layout";
	case ENOTUNIQ:
		return "this host has several machine ids, so its ids would repeat in a shard; load the module without machine_count";
	default:
		return strerror((int)code);
	}
}
