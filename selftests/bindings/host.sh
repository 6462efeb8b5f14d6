#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the packages do without the device.

. "$(dirname "$0")/probes.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
oracle >"$scratch/all"
oracle js >"$scratch/node"

agrees()
{
	local wanted=$scratch/all

	[[ $1 != node ]] || wanted=$scratch/node
	(($(grep -cv 'invalid$' "$wanted") > 2000))
	cut -f1 "$wanted" | probe "$1" | sed 's/^invalid .*/invalid/' |
		paste <(cut -f1 "$wanted") - | diff "$wanted" -
}

# cases KIND FIELD: a field of each such line of the table that every parser is held to.
cases()
{
	grep "^$1"$'\t' "$HERE/../lib/layouts.tsv" | cut -f "$2"
}

parses()
{
	local answer part text

	cases text 3 | while read -r text; do oracle parse "$text"; done >"$scratch/wanted"
	cases text 2 | sed 's/^/parse /' | probe "$1" | diff "$scratch/wanted" -
	cases bad 2 | sed 's/^/parse /' | probe "$1" >"$scratch/refusals"
	cases bad 3 | paste - "$scratch/refusals" | while IFS=$'\t' read -r part answer; do
		same "${answer%% *}" invalid
		contains "$answer" "$part"
	done
}

# With 18 bits of each to choose from, two runs agree in one of them once in 130,000.
scatters()
{
	local run ids machines=() places=()

	for run in 0 1; do
		printf 'standin 0,60000,27,18,18,0,0 %s none\n' 3 3 | probe "$1" | tr ' ' '\n' >"$scratch/ids"
		sort -cnu "$scratch/ids"
		mapfile -t ids <"$scratch/ids"
		machines[run]=$((ids[0] >> 18 & 0x3ffff)) places[run]=$((ids[0] & 0x3ffff))
		same $((ids[5] >> 18 & 0x3ffff)) "${machines[run]}"
	done
	((machines[0] != machines[1] && places[0] != places[1]))
}

# Stand-ins on the real clock, within a tick of a minute or across two. The layouts differ only
# in what changes no id.
counts_on()
{
	local ids

	ids=$(printf 'standin 0,60000,%s 2 3\n' 27,18,18,{0,0,5},0 28,18,18,0,0 | probe "$1" | tr ' ' '\n')
	sort -cnu <<<"$ids"
	same $((${ids%%$'\n'*} & (1 << 36) - 1)) $((3 << 18))
	printf 'standin 0,60000,27,0,19,0,%s 2 0\n' 0 1 | probe "$1" | tr ' ' '\n' | sort -cnu
}

# An id is twice its tick, plus a sequence of 0 or 1. Tick 65,536 begins a period.
follows_its_clock()
{
	printf 'standin 0,1,41,0,1,0,0 %s\n' '3 none 10 9' '6 none 10 5000000 11 5000000 5000000 11' \
		'5 none 65535 65535 65535 65536 65535' '4 none 65536 65535' | probe "$1" |
		diff - <(printf '%s\n' '20 21 22' '20 10000000 22 10000001 10000002 23' \
			 '131070 131071 131072 131073 131074' '131072 131070 131071 131073')
}

stand_in_refuses()
{
	local answers

	mapfile -t answers < <(printf 'standin 1000,1,10,10,12,0,0 3 %s\n' '1024 1000' '0 999' '0 2024' |
			       probe "$1")
	[[ ${answers[0]} == invalid*'0 to 1023, not 1024' ]]
	contains "${answers[1]}" "before the layout's epoch"
	[[ ${answers[2]} =~ ^(OSError:EOVERFLOW|ErrSpent|SPENT|EOVERFLOW)\ .*spent ]]
}

each 'the texts of layouts' parses
each 'each process has a stand-in of its own, whose ids rise' scatters
each 'with a machine id, stand-ins start at 0 and repeat nothing of each other' counts_on
each 'the stand-in comes back from the future, and repeats nothing' follows_its_clock
each "the stand-in refuses a machine id or a time that its layout lacks" stand_in_refuses
each "presets, decoding, bounds and the stand-in agree with the C library" agrees
check 'go: threads race for short runs; the stand-in' "$TRIAL/go/tests"
check 'java: threads race for short runs' env SHORT_RUNS=1 "LD_PRELOAD=$TRIAL/mock_device.so" \
	java org.junit.runner.JUnitCore RaceTest
finish
