#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake match, on rows that are made here from their parts.

. "$(dirname "$0")/../snowflake/lib.sh"

# Instants over a year and a half, on both sides of summer time.
instants=(1700000000123 1712345678901 1722222222222 1745000000555)

# scheme EPOCH TICK MACHINE_BITS SEQUENCE_BITS [MACHINE_LOW]
scheme()
{
	epoch=$1 tick=$2 machine_bits=$3 sequence_bits=$4 low=${5:-0}
}

# id UNIX_MS MACHINE SEQUENCE
id()
{
	echo $(((($1 - epoch) / tick) << (machine_bits + sequence_bits) |
		(low ? $3 << machine_bits | $2 : $2 << sequence_bits | $3)))
}

# rows DATE_FORMAT [MACHINE...]: each row was written a second or two after its id was made.
rows()
{
	local format=$1 machines=("${@:2}") i ms

	for i in "${!instants[@]}"; do
		ms=$((instants[i] + 300 + i * 500))
		echo "$(id "${instants[i]}" "${machines[i]:-5}" "$i"),$(date -d "@${ms%???}.${ms: -3}" "+$format")${2:+,${machines[i]:-5}}"
	done >in
}

not_before()
{
	echo "not_before_ms=$((epoch + ((instants[-1] - epoch) / tick + 1) * tick))"
}

# matches STATUS PARAMETERS [OPTION...]
matches()
{
	refused "$1" '' snowflake match "${@:3}" <in || { cat in err; return 1; }
	same "$(<out)" "$2 $(not_before)"
}

# custom [WORKER_BITS]: the scheme's parameters.
custom()
{
	echo "epoch_ms=$epoch tick_ms=$tick time_bits=$((63 - machine_bits - sequence_bits))" \
		"machine_bits=$machine_bits sequence_bits=$sequence_bits machine_low=$low worker_bits=${1:-0}"
}

export TZ=UTC
ZONED=%FT%T.%3N%:z LOCAL='%F %T'

presets()
{
	local name bits ends order

	instants=(1768000000123 1769000000456)
	snowflake layouts | sed 1d >presets
	while read -r name bits tick _ _ _ ends order; do
		IFS=/ read -r _ machine_bits sequence_bits <<<"$bits"
		epoch=$(snowflake decode --json --layout "$name" 0 | jq .unix_ms) low=0
		[[ $order != *sequence*machine* ]] || low=1
		rows "$LOCAL" $((machine_bits ? 21 : 0)) $((machine_bits ? 6 : 0))
		((machine_bits)) || printf '%s\n' "$(id 1768000000123 0 40911),1768000000" "$(id 1769000000456 0 77),1769000000" >in
		matches 0 "layout=$name"
		echo "| \`$name\` | $order | $tick ms | $epoch | $ends |"
	done <presets >table
	sed -n '/^| preset /,/^$/p' "$TOP/docs/using/layouts.md" | grep '^| `' | diff - table
}

one_row()
{
	same "$(snowflake match <<<'175928847299117063, 2016-04-30 11:18:25Z, 1:0')" \
		'layout=discord not_before_ms=1462015105797'

	scheme 1577836800000 10 16 8 1
	instants=($((epoch + (369720490341894679 >> 24) * 10)))
	echo "369720490341894679 $(date -d "@${instants[0]%???}" "+$LOCAL") UTC 2583" >in
	matches 0 "$(custom)"

	scheme 1577836800000 1 10 12
	instants=($((epoch + (924301225895018499 >> 22))))
	echo "924301225895018499,${instants[0]},5:100" >in
	matches 0 "$(custom 7)"
	printf '%s\n' worker_id,datacenter_id,created,id "100,5,${instants[0]},924301225895018499" >in
	matches 0 "$(custom 7)"
}

custom_schemes()
{
	local parts

	# The epochs are midnights in UTC and in Shanghai, Twitter's, and 1970.
	for parts in '1609459200000 1 8 14' '1647302400000 100 6 10 1' '1693497600000 1000 22 13' \
		'1288834974657 1 6 16' '0 1 10 12' '1577836800000 1 12 10'; do
		# shellcheck disable=SC2086
		scheme $parts
		rows "$ZONED" 33 7 60 1
		matches 0 "$(custom)"
	done
}

local_times()
{
	scheme 1288834974657 1 10 12
	TZ=America/New_York rows "$LOCAL"
	matches 0 layout=twitter
	contains "$(<err)" 'local, in UTC-05:00 and its summer time'

	scheme 1420070400000 1 10 12
	TZ=Asia/Kolkata rows "$LOCAL"
	matches 0 layout=discord
	contains "$(<err)" 'assumed: the times have no zone, and are read as UTC+05:30'

	scheme 1609459200000 1 8 14
	TZ=Europe/Berlin rows "$LOCAL" 33 7
	matches 3 "$(custom)"
	contains "$(<err)" 'open: the times have no zone'
	matches 0 "$(custom)" --zone Europe/Berlin
	rows "$LOCAL" 33 7
	matches 3 "$(custom)"

	# In its own zone, an epoch at local midnight looks like tsid's.
	scheme 1577808000000 1 10 12
	TZ=Asia/Shanghai rows "$LOCAL" 33 7
	refused 0 'If they are in another, the epoch is off' snowflake match <in
	matches 0 "$(custom)" --zone Asia/Shanghai

	scheme 1288834974657 1 10 12
	rows %F
	matches 0 layout=twitter
}

open_questions()
{
	scheme 1609459200000 1 10 12
	rows "$ZONED"
	matches 3 "$(custom)"
	contains "$(<err)" "open: no row has a machine id"
	rows "$ZONED" 0 0 0 0
	matches 3 "$(custom)"
	contains "$(<err)" 'a row from any other machine would settle'
	rows "$ZONED" 3 4 5 6
	sed -i 's/,\(.\)$/,0:\1/' in
	refused 3 'a pair in which neither part is 0' snowflake match <in

	scheme 1609459200000 1 12 10 1
	rows "$ZONED" 33 7
	matches 3 "$(custom)"
	contains "$(<err)" 'could have 6 to 12 bits'
	echo "$(id "${instants[0]}" 33 1),${instants[0]},33" >>in
	matches 0 "$(custom)"

	scheme 1611234567890 1 10 12
	rows "$ZONED" 33 7
	refused 3 'open: no round epoch fits' snowflake match <in
	contains "$(<out)" epoch_ms=161123456
	matches 0 "$(custom)" --epoch-ms "$epoch"

	instants=(1700000000123 1700000003000)
	rows "$ZONED" 33 7
	refused 1 'a row from a week or more before or after 2023-11-14 would settle it' snowflake match <in
	same "$(<out)" ''
}

nearly_round_epochs()
{
	local off

	for off in 37000 -5000; do
		scheme $((1609459200000 + off)) 1 10 12
		rows "$LOCAL" 33 7
		refused 3 'open: the rows do not put the epoch within 2 s' snowflake match --zone UTC <in
		# The first row is at the start of its id's second.
		contains "$(<out)" "epoch_ms=$((epoch + 377)) "
		matches 0 "$(custom)" --zone UTC --epoch-ms "$epoch"
	done
	scheme 1609459200000 1 10 12
	rows '%FT%H:%MZ' 33 7
	matches 3 "$(custom)"
}

lagging_ids()
{
	local i lags=(0 86400000 3000000000 600000)

	scheme 1693497600000 1000 22 13
	for i in "${!instants[@]}"; do
		echo "$(id "${instants[i]}" $((33 + i)) "$i"),$((instants[i] + lags[i])),$((33 + i))"
	done >in
	refused 1 'give both --epoch and --tick-ms' snowflake match <in
	matches 0 "$(custom)" --epoch-ms "$epoch" --tick-ms 1000
	refused 1 'fit' snowflake match --epoch-ms $((epoch + 28800000)) --tick-ms 1000 <in
	refused 3 'open: every id lags' snowflake match --epoch-ms $((epoch - 28800000)) --tick-ms 1000 <in
}

unusual_ticks()
{
	scheme 1609459200000 4 10 12
	rows "$ZONED" 1000 7 513 2
	matches 3 "$(custom)"
	scheme 1609459200000 3 10 12
	rows "$ZONED" 1000 7 513 2
	refused 1 'needs --tick-ms' snowflake match <in
	matches 0 "$(custom)" --tick-ms 3
}

misfits()
{
	local i

	scheme 1288834974657 1 10 12
	rows "$ZONED" 33 7 60 1
	refused 1 'agree, but not line 2' snowflake match < <(sed 2s/2024-04-05/2024-04-07/ in)
	refused 1 'machine id of line 3 is not in' snowflake match < <(sed 3s/60$/61/ in)
	refused 1 'line 4: '\''x'\'' does not give a machine id' snowflake match < <(sed 4s/1$/x/ in)
	same "$(<out)" ''
	refused 1 'is ambiguous' snowflake match < <(sed 's|,\(....\)-\(..\)-\(..\)T|,\3/\2/\1 |' in)
	refused 1 'over 10000 rows' snowflake match < <(yes "$(head -n 1 in)")
	refused 1 'an id and its time' snowflake match < <(cut -d , -f 1 in)
	refused 1 'no rows' snowflake match </dev/null

	for i in "${!instants[@]}"; do
		echo "$(((i * 37 + 5) << 53 | (instants[i] - 1588435200000) << 12)),${instants[i]}"
	done >in
	refused 1 'as in Seata' snowflake match <in

	instants=(1600000000000 1700000000000)
	scheme 1463673600000 1000 22 13
	rows "$ZONED" 33 7
	refused 1 'no ids after 2024-11-20' snowflake match <in
}

# mixes WORDS SCHEME SCHEME: the rows of both, in turns.
mixes()
{
	local parts count=0

	for parts in "$2" "$3"; do
		# shellcheck disable=SC2086
		scheme $parts
		rows "${format:-$ZONED}" 33 7 60 1
		mv in part$((++count))
	done
	refused 1 "the rows are of two layouts: $1" snowflake match < <(paste -d '\n' part1 part2)
	same "$(<out)" ''
}

two_layouts()
{
	local twitter='1288834974657 1 10 12' discord='1420070400000 1 10 12'

	mixes 'layout twitter for 4 of them, from line 1, and layout discord for 4, from line 2' "$twitter" "$discord"
	format=$LOCAL mixes 'layout discord for 4' "$discord" "$twitter"
	mixes 'a tick of 10 ms above 24 bits and the epoch 2021-01-01T00:00:00.000Z for 4' '1609459200000 10 16 8 1' "$twitter"
	mixes 'layout twitter for 4' "$twitter" '1611234567890 1 10 12'
	# As when one host has just been loaded without its epoch.
	instants=(1700000000123 1700000003000)
	mixes 'a tick of 1 ms above 22 bits and the epoch 2021-01-01T00:00:00.000Z for 2' '1609459200000 1 10 12' "$twitter"
	instants=(1700000000123)
	mixes 'layout twitter for 1' "$twitter" "$discord"
}

tables()
{
	scheme 1609459200000 1 8 14
	rows '%F %T.%6N%:::z' 33 7 60 1
	mv in rows
	{ echo ' id | created_at | node | n'; echo '--+--+--'; sed 's/,/ | /g; s/$/ | 9/' rows; echo '(4 rows)'; } >in
	matches 0 "$(custom)"
	sed 's/$/.0/; 1i id,time,machine' rows >in
	matches 0 "$(custom)"
	sed '3!s/,[0-9]*$//; 1i id,created_at' rows >in
	matches 0 "$(custom)"
	jq -Rc 'split(",") | {machine: (.[2] | tonumber), at: .[1], id: .[0]}' rows >in
	matches 0 "$(custom)"
	rows '%a %b %d %T %z %Y' 33 7 60 1
	sed -i 's/,/ /g' in
	matches 0 "$(custom)"
	rows '%d %b %Y %T GMT' 33 7 60 1
	matches 0 "$(custom)"
	sed -i 's/,/ /g' in
	matches 0 "$(custom)"
	refused 1 '24-hour clock' snowflake match < <(sed s/GMT/PM/ in)
	{ echo '┌─id─┬─at─┬─node─┐'; sed '3s/60$/ᴺᵁᴸᴸ/; s/^/1. │ /; s/,/ │ /g; s/$/ │/' rows; } >in
	matches 0 "$(custom)"
	sed 's/^/2026-01-01,/; 1i updated,key,made,writer' rows >in
	refused 1 'could hold the times: 1 (updated), 3 (made); choose with --column ID,TIME' snowflake match <in
	matches 0 "$(custom)" --column key,made,4
}

check 'each preset is found, and is as the manual says' presets
check 'one row can be enough' one_row
check 'tick, widths, order and a round epoch are found' custom_schemes
check 'times can be local' local_times
check 'what is open is said, with the row that would settle it' open_questions
check 'an epoch is not rounded by more than the rows can show' nearly_round_epochs
check 'with the constants given, ids may lag their rows' lagging_ids
check 'an unusual tick is found from machine ids, or given' unusual_ticks
check 'rows that fit no layout are refused' misfits
check 'rows of two layouts are told apart' two_layouts
check 'rows can come as any table' tables
finish
