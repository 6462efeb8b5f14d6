#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Holds each machine id and pool that a user might copy to the plan in the manual.

. "$(dirname "$0")/../../rig/scenario.sh"
cd "$TOP" || exit

# plan WORDS: the ranges in the row of the plan that has these words, as FIRST-LAST.
plan()
{
	sed -n '/^## A plan of machine ids/,/^## /p' docs/operating/daemon.md |
		grep "^| [0-9].*$1" | cut -d '|' -f 2 | grep -oE '[0-9]+-[0-9]+'
}

# Every line of the pages, man pages, manifests, examples and help texts, after its file's name.
lines()
{
	grep -rI --exclude=changelog.md --exclude-dir=developing --exclude='*_test.go' \
		-iE 'pool|machine|compose' README.md docs userspace | sed 's/\\-/-/g'
}

is_a_partition()
{
	local first last next=0

	while IFS=- read -r first last; do
		same "$first $((first % 16))" "$next 0"
		next=$((last + 1))
	done < <(plan '' | sort -n)
	same $next 1024
}

# follows WORDS PATTERN [GREP_ARGUMENT...]: in the lines that grep lets through, each id or range
# after the pattern lies in one range of that row.
follows()
{
	local ranges found line ids range

	ranges=$(plan "$1")
	found=$(lines | grep -E "${@:3}" | grep -E "$2[0-9]")
	while read -r line; do
		ids=$(sed -E "s/.*$2([0-9]+(-[0-9]+)?).*/\2/" <<<"$line")
		for range in $ranges; do
			((${ids%-*} < ${range%-*} || ${ids#*-} > ${range#*-})) || continue 2
		done
		die "not in $ranges: $line"
	done <<<"$found"
}

check 'the ranges cover 0 to 1023 once, in multiples of 16' is_a_partition
check 'hosts that are numbered by hand' follows 'by hand' '(machine[-_]id[= ]+)' -v backfill
check 'pools in Kubernetes' follows Kubernetes '(pool[= ]+)' '^[^:]*kubernetes'
check 'other pools' follows 'other fleet' '(pool[= ]+)' -v '^[^:]*kubernetes'
check 'old rows' follows backfill '(machine-id |compose\(created_at, )' 'backfill|compose'
finish
