#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# bench.sh device: nanoseconds, on this machine's device, if it has one.
# bench.sh instructions: instruction counts, in an emulated guest.

. "$(dirname "$0")/../rig/lib.sh"

export LD_LIBRARY_PATH=$BUILD/lib
cpu=$(grep -m 1 'model name' /proc/cpuinfo | cut -d: -f2)

if [[ $1 == instructions ]]; then
	export KERNEL=${KERNEL:-stock}
	cpu_bytes=$(size -A "$BUILD/guest/modules-$KERNEL.cpio.tree"/lib/modules/*/snowflake.ko |
		    awk '$1 == ".data..percpu" { print $2 }')
	echo "Emulated: one virtual CPU on QEMU's instruction clock, where a nanosecond is an instruction"
	# The pause lets the kernel settle on its clock source.
	ICOUNT=1 CPUS=1 LIMIT=3000 "$RIG/boot.sh" \
		"echo Linux \$(uname -r); sleep 3; ulimit -n 8192; bench instructions $cpu_bytes"
elif [[ -c /dev/snowflake ]]; then
	echo "Real device: Linux $(uname -r),$cpu"
	"$BUILD/tests/bench"
else
	say "Skipped: this machine has no /dev/snowflake."
fi
