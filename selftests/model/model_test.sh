#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Searches every interleaving of snowflake.pml, whole and with each fault.

here=$(cd "$(dirname "$0")" && pwd)
. "$here/../rig/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

search()
{
	cp "$here/snowflake.pml" .
	spin "$@" -a snowflake.pml
	cc -O1 -w -DSAFETY -DMEMLIM=2048 -o pan pan.c
	./pan -n -w24 -m100000
}

# holds COUNT
holds()
{
	local report

	report=$(search "-DCOUNT=$1")
	contains "$report" 'errors: 0'
	fails grep -E 'not completed|too small|out of memory' <<<"$report"
	echo "# $(grep -o '[0-9.e+]* states, stored' <<<"$report")"
}

# breaks FAULT ASSERTION [COUNT]
breaks()
{
	contains "$(search "-DFAULT_$1" "-DCOUNT=${3:-1}" | grep 'assertion violated')" "$2"
}

check 'ids are unique and in order in every interleaving' holds 1
check 'so they are with two machine ids' holds 2
check 'without the wait in REVOKE, an id passes the mark' breaks NO_WAIT 'tick<mark'
check "without the file's lowest position, its ids fall" breaks NO_LOWEST '>last'
check 'with the generation read late, a revoked run lives on' breaks LATE_GENERATION 'mark==255'
check 'with a sleeper served after its permit has ended, ids fall' \
	breaks LATE_SERVE '>above'
check 'with the clock read before its commit, an id is from the future' breaks EARLY_CLOCK '<=now'
check 'with a range that is not aligned, an id repeats' breaks UNALIGNED 'issued[' 2
check 'with a catch-up past the steady time, an id is from before the grant arrived' \
	breaks NO_STEADY '>=arrived'
check "with a catch-up below the grant's first tick, ids fall" breaks BELOW_GRANT '>above'
finish
