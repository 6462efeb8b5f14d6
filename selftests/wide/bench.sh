#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Measures on this machine's device if it has one. Otherwise it measures here what
# needs no device, and then everything in a guest.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "$0")/../rig/lib.sh"

echo "This machine, in CPU nanoseconds: Linux $(uname -r),$(grep -m 1 'model name' /proc/cpuinfo | cut -d: -f2)"
LD_LIBRARY_PATH=$BUILD/lib "$BUILD/tests/bench-wide"
[[ ! -c /dev/snowflake || ${ICOUNT:-} ]] || exit 0

export KERNEL=${KERNEL:-stock}
make -s -C "$TOP" "test-guest-$KERNEL"
echo "Emulated: one virtual CPU on QEMU's instruction clock, where a nanosecond is an instruction"
ICOUNT=1 CPUS=1 LIMIT=600 "$RIG/boot.sh" \
	"echo Linux \$(uname -r); sleep 3; modprobe snowflake machine_id=1 && bench-wide"
