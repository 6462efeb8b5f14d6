#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# bench.sh COMMAND: how the memory and the time of "decode --json" grow with its
# input, and what a backfill takes. It fails only if the command does.

set -euo pipefail

snowflake=$1 first=1700000000000000000 step=4194319
decode=(decode --json --layout twitter)
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# measure NAME LINES ARGUMENT...: add a row for standard input, which must give that many.
measure()
{
	# With fixed addresses, every run touches the same pages.
	setarch -R /usr/bin/time -o "$dir/time" -f '%M %U %S' \
		"$snowflake" "${@:3}" 2>/dev/null | wc -l >"$dir/lines" || true
	(($(<"$dir/lines") == $2)) || { echo "$1: printed $(<"$dir/lines") lines" >&2; exit 1; }
	echo "$1|$2|$(tail -n 1 "$dir/time" | tr ' ' '|')" >>"$dir/rows"
}

for count in 1 1000000 10000000; do
	seq $first $step $((first + (count - 1) * step)) >"$dir/ids"
	measure "decode, ids: $count" $count "${decode[@]}" <"$dir/ids"
done
{ tr -d '\n' <"$dir/ids"; printf '\n1\n'; } | measure 'decode, a line of 190 MB' 1 "${decode[@]}"
sed 's/.*/7,&,"a, b"/; 1000000q' "$dir/ids" | measure 'decode, CSV: 1000000' 1000000 "${decode[@]}"
sed 's/.*/{"n":7,"id":&}/; 1000000q' "$dir/ids" | measure 'decode, JSON: 1000000' 1000000 "${decode[@]}"
{ echo '{"data":['; sed 's/.*/{"n":7,"id":&},/; $s/,$/]}/' "$dir/ids"; } | tr -d '\n' |
	measure 'decode, a page: 10000000' 10000000 "${decode[@]}"

# Each in a tick of its own, which takes the most memory, and out of order.
awk 'BEGIN { for (i = 0; i < 10000000; i++) {
	n = i * 7919 % 10000000
	printf "2020-03-03 %02d:%02d:%02d.%03d\n", n % 24, n / 24 % 60, n / 1440 % 60, n / 86400 } }' |
	measure 'backfill, times: 10000000' 10000000 backfill --layout twitter --machine-id 1023

echo 'snowflake: peak memory against decoding one id, CPU time against decoding a million'
awk -F '|' '{ cpu = $4 + $5 } NR == 1 { memory = $3 } NR == 2 { million = cpu }
	{ printf "  %-26s %7d KiB %6.2fx", $1, $3, $3 / memory }
	{ printf ($2 > 1 ? "  %6.2f s %6.2fx\n" : "\n"), cpu, ($2 > 1 ? cpu / million : 0) }' "$dir/rows"
