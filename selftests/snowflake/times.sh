#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Times as people write them, and their bounds.

. "$(dirname "$0")/lib.sh"

epoch=1288834974657

# spans FIRST LAST WORD...: the bounds of these words are the times, as date reads them.
spans()
{
	local first last

	first=$(date -ud "$1" +%s%3N) last=$(date -ud "$2" +%s%3N)
	TZ=America/Denver snowflake bounds --layout twitter "${@:3}" >out 2>err
	same "$(<out)" "$(((first - epoch) << 22))"$'\n'"$((((last - epoch + 1) << 22) - 1))"
}

time_ranges()
{
	local t='2016-04-30 11:18:25.796' word before low high

	for word in 2016-04-30T11:18:25.796Z 2016-04-30t11:18:25,796999z "$t" "$t UTC" \
		2016-04-30T16:48:25.796+05:30 '2016-04-29 23:18:25.796 -1200' \
		2016-04-30T13:18:25.796+02 20160430T111825.796Z @1462015105796 " \"$t\""$'\r'; do
		spans "$t" "$t" "$word"
	done
	spans '2018-10-10 20:19:24' '2019-01-01 04:30:00' 'Wed Oct 10 20:19:24 +0000 2018' 'Mon Dec 31 23:00:00 -0530 2018'
	for word in '14 Feb 2020 19:00:55' 'Fri, 14 Feb 2020 19:00:55 GMT' '14-FEB-2020 20:00:55 +0100' \
		'February 14, 2020, 19:00:55' 'Fri Feb 14 2020 19:00:55' 'Fri Feb 14 19:00:55 2020'; do
		spans '2020-02-14 19:00:55' '2020-02-14 19:00:55' "$word"
	done
	spans 2020-02-04 '2020-02-04 23:59:59.999' '4 Feb 2020'
	spans 2016-02-29 '2016-02-29 23:59:59.999' 2016-02-29
	spans 2016-02-01 '2017-12-31 23:59:59.999' 2016-02 2017
	spans '2016-04-30 09:30' '2016-04-30 23:59:59.999' '2016-04-30 09:30' 2016-04-30
	spans '2016-04-30 00:00:00.5' 2016-05-01 2016-04-30T00:00:00.5 2016-04-30T24:00

	before=$(date +%s%3N)
	{ read -r low && read -r high; } < <(snowflake bounds --layout twitter NOW)
	(((low >> 22) + epoch >= before && (high >> 22) + epoch <= $(date +%s%3N)))
}

bad_times()
{
	local word cause

	while IFS='|' read -r word cause; do
		refused 1 "$cause" snowflake bounds --layout twitter "$word"
		same "$(<out)" ''
	done <<-END
		2016-02-30|day that its month does not have
		2100-02-29|day that its month does not have
		Fri Feb 30 20:19:24 +0000 2018|day that its month does not have
		2016-13-01|month that does not exist
		03/04/2016|ambiguous
		14-Feb-20|ambiguous
		14 Feb 20 19:00|not a date
		30 Feb 2020|day that its month does not have
		2016-04-30T24:01|time of day
		2016-12-31T23:59:60Z|leap second
		2016-04-30 11:18 PM|24-hour clock
		2016-04-30T11:18+24:00|offset
		2016-04-30T11:18:25.|not a date
		1462015105796|@UNIX_MS
		@9223372036854775808|milliseconds
		2001-01-01|no id lies between
		2200-01-01|no id lies between
	END
	refused 1 'before it starts' snowflake bounds 2016-04-30 2016-04-29
	refused 2 'in quotes' snowflake bounds 2016-04-30 11:00 now
}

clamping()
{
	snowflake bounds --layout discord 0000-01-01 9999-12-31 >out 2>err
	same "$(<out)" $'0\n9223372036854775807'
	contains "$(<err)" 'start is clamped to 2015-01-01T00:00:00.000Z'
	contains "$(<err)" 'end is clamped to 2084-09-06T15:47:35.551Z'
}

typed_dates()
{
	local today

	spans 2026-03-03 '2026-03-03 23:59:59.999' 2026-3-3
	same "$(<err)" ''
	spans '2026-03-03 09:00' '2026-03-04 23:59:59.999' '2026/3/3 9:00' 2026.03.04
	same "$(<err)" ''

	# Midnight could pass between two looks at the clock.
	while [[ $(date -u +%H:%M) == 23:5[89] ]]; do sleep 1; done
	today=$(date -u +%F)
	spans "$today 09:00" "$today 23:59:59.999" 9:00 Today
	contains "$(<err)" "'9:00' is read as the one millisecond ${today}T09:00:00.000Z"
	spans "$today -1 day" "$today 00:00Z -0.001 sec" yesterday
	contains "$(<err)" "'yesterday' is read as"
	spans "$today 17:30Z -1 day" "$today 17:30Z -1 day" 'yesterday 17:30'
}

zones()
{
	local day

	# Days of 23 and of 25 hours, and one that began at 1:00.
	spans '2026-03-28 23:00' '2026-03-29 21:59:59.999' '2026-03-29 Europe/Berlin'
	spans '2026-11-01 04:00' '2026-11-02 04:59:59.999' 2026-11-01 --zone America/New_York
	spans '2018-11-04 03:00' '2018-11-05 01:59:59.999' '2018-11-04 America/Sao_Paulo'
	spans '2026-03-02 18:30' '2026-03-03 12:00' '2026-03-03 +05:30' '2026-03-03 20:00 UTC+8' --zone Asia/Tokyo
	spans '2026-10-25 00:30' '2026-10-25 00:30' '2026-10-25 02:30 Europe/Berlin'
	contains "$(<err)" 'came twice'

	while [[ $(date -u +%H:%M) == 09:5[89] ]]; do sleep 1; done
	day=$(TZ=Pacific/Kiritimati date +%F)
	spans "$day 00:00+14" "$day 23:59:59.999+14" 'today Pacific/Kiritimati'

	refused 1 'skipped' snowflake bounds '2026-03-29 02:30 Europe/Berlin'
	refused 1 'names no time zone' snowflake bounds '2026-03-29 Europe/Berlim'
	refused 2 'not a time zone' snowflake bounds --zone Europe today
}

notices()
{
	spans '2026-03-03 14:00' '2026-03-03 14:00' '2026-03-03 14'
	contains "$(<err)" 'is read as the one millisecond 2026-03-03T14:00:00.000Z; for a range, give its end'
	refused 0 'if it is seconds, 2026-03-03T14:00:00.000Z, write @1772546400000' \
		snowflake bounds @1772546400 2026-03-04
}

# Two days of every month since 1970, and a century that is no leap year.
calendar()
{
	printf '%s\n' {1970..2025}-{01..12}-{01,28} {1972..2024..4}-02-29 >days
	snowflake backfill --layout mastodon --machine-id 0 <days >ids
	date -uf days +%s | while read -r seconds; do echo $((seconds * 1000 << 16)); done | diff - ids
	same "$(snowflake bounds --format uuid7 2100-03-01 | sed -n '1s/-//p' | cut -c -12)" \
		"$(printf %012x "$(date -ud 2100-03-01 +%s000)")"
}

formats()
{
	local low high

	same "$(snowflake bounds --format uuid7 2023-09-01 2>&1 | xargs)" \
		'018a4e0a-1c00-7000-8000-000000000000 018a5330-77ff-7fff-bfff-ffffffffffff'
	same "$(snowflake bounds --format ulid 2023-09-01 | xargs)" \
		'01H970M7000000000000000000 01H99K0XZZZZZZZZZZZZZZZZZZ'
	same "$(snowflake bounds --format objectid 2023-09-01 | xargs)" \
		'64f129800000000000000000 64f27affffffffffffffffff'
	refused 0 'clamped to 2106-02-07T06:28:15.999Z' snowflake bounds --format objectid 2023 2200
	refused 2 'no time' snowflake bounds --format uuid4 now

	{ read -r low && read -r high; } < <(snowflake bounds 2023-09-01)
	same "$(snowflake bounds --format hex 2023-09-01)" "$(printf '%016x\n' "$low" "$high")"
	same "$(snowflake bounds --format json 2023-09-01)" "$(printf '"%s"\n' "$low" "$high")"
	same "$(snowflake bounds --format binary 2023-09-01 | od -An -tu8 | xargs)" "$low $high"
	refused 0 'does not sort' snowflake bounds --format base58 2023-09-01
	same "$(snowflake convert --from base58 <out | xargs)" "$low $high"
}

check 'bounds reads ISO 8601' time_ranges
check 'and dates as they are typed' typed_dates
check 'and time zones' zones
check 'it says what it understood where that may surprise' notices
check 'it refuses bad times and ranges' bad_times
check 'it clamps with a notice' clamping
check 'it prints every format' formats
check "the calendar is date's" calendar
finish
