#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# builds.sh [KERNEL SERIES FORMAT]...: make has built the module for those guest
# kernels, with warnings as errors. Check that each is what it should be.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/tap.sh"

is_built()
{
	local module=("$BUILD/guest/modules-$1.cpio.tree"/lib/modules/*/snowflake.ko)

	[[ $(modinfo -F vermagic "${module[0]}") == "$2".* ]]
	contains "$(objdump -f "${module[0]}")" "$3"
}

for (( ; $# >= 3; )); do
	check "the module builds for Linux $2 as $3" is_built "$1" "$2" "$3"
	shift 3
done
finish
