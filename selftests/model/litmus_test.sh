#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs litmus/ under the kernel's memory model. Each test's bad outcome must be impossible,
# and must become possible without any one of its barriers. So a test has only the
# barriers that it needs, one to a line.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/debian.sh"
. "$RIG/tap.sh"

# Takes the ordering out of a line.
WEAKEN='s/^\t(smp_[a-z_]*mb[a-z_]*|synchronize_rcu_expedited)\(\);//
	s/smp_load_acquire\(/READ_ONCE(*/
	s/smp_store_release\(/WRITE_ONCE(*/
	s/(atomic_[a-z]+)_(acquire|release)\(/\1(/
	s/(atomic_xchg|atomic_fetch_add)\(/\1_relaxed(/'

# Only Debian's unstable has herd7, which needs the libc from there.
unpack()
{
	apt_open sid amd64 "$1"
	apt_unpack "$1" herdtools7 libc6 libgmp10
}

herd=$(cached herdtools7 unpack)
linux=$("$RIG/kernel.sh" source)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$linux/tools/memory-model"

# verdict FILE: "Never" or "Sometimes", after any flags such as "data-race".
verdict()
{
	local lib=$herd/usr/lib/x86_64-linux-gnu

	"$lib/ld-linux-x86-64.so.2" --library-path "$lib" "$herd/usr/bin/herd7" \
		-set-libdir "$herd/usr/share/herdtools7/herd" -conf linux-kernel.cfg "$1" |
		awk '$1 == "Flag" { print $2 } $1 == "Observation" { print $3 }' | xargs
}

holds()
{
	same "$(verdict "$1")" Never
}

# flips FILE LINE
flips()
{
	sed -E "$2 { $WEAKEN; }" "$1" >"$scratch/weak.litmus"
	verdict "$scratch/weak.litmus" | grep -E 'Sometimes|data-race'
}

for test in "$TOP"/selftests/model/litmus/*.litmus; do
	name=$(basename "$test" .litmus)
	barriers=$(sed -E "$WEAKEN" "$test" | awk 'NR == FNR { weak[FNR] = $0; next }
		$0 != weak[FNR] { print FNR, $0; found = 1 } END { exit !found }' - "$test") ||
		die "$name has no barrier"

	check "$name holds" holds "$test"
	while read -r line code; do
		check "$name fails without the barrier in: $code" flips "$test" "$line"
	done <<<"$barriers"
done
finish
