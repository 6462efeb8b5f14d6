#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# backfill: from the times of old rows to their ids.

. "$(dirname "$0")/../snowflake/lib.sh"

epoch=1288834974657

backfill()
{
	snowflake backfill --layout twitter --machine-id 31:31 "$@"
}

# id UNIX_MS SEQUENCE
id()
{
	echo $((($1 - epoch) << 22 | 1023 << 12 | $2))
}

backfills()
{
	local ms=1700000000000 wanted

	wanted=$(id $ms 0; id $((ms - 86400000)) 0; id $ms 1; id $((ms + 120)) 0; id $ms 2)
	printf '%s\n' '2023-11-14 22:13:20' 2023-11-13T23:13:20+01 1700000000 1700000000.12 1700000000000 >in
	refused 0 'machine id 1023 must be used for nothing else' backfill <in
	same "$(<out)" "$wanted"
	same "$(sed 's/.*/7,&,x/; 1i n,created_at,note' in | backfill)" "$wanted"
	same "$(backfill --zone Asia/Tokyo '2023-11-15 07:13:20')" "$(id $ms 0)"
	refused 0 'line 2 begins no row' backfill < <(sed 1G in)
	same "$(snowflake backfill --layout sonyflake --machine-id 9 @$ms @$((ms + 9)) | xargs)" \
		"$(((ms - 1409529600000) / 10 << 24 | 9)) $(((ms - 1409529600000) / 10 << 24 | 1 << 16 | 9))"
}

# Enough ticks that the table of them grows several times.
backfills_many()
{
	seq 0 29999 | awk '{ printf "17000%08d\n", $1 * 7919 % 10000 * 1000 }' >in
	backfill <in >ids
	same "$(sort -u ids | wc -l)" 30000
	snowflake decode --layout twitter --json <ids | cut -d : -f 4 | cut -d , -f 1 | cmp - in
}

backfill_refuses()
{
	local bad cause

	seq 4096 | sed 's/.*/2023-11-14/' >in
	same "$(backfill <in | tail -n 1)" "$(id 1699920000000 4095)"
	refused 1 "line 4097: '2023-11-14' overflows its tick" backfill < <(cat in in)
	same "$(<out)" ''
	while IFS='|' read -r bad cause; do
		refused 1 "$cause" backfill < <(printf '%s\n' "$bad" 2023-11-14)
		same "$(<out)" ''
	done <<-END
		2009-01-01|outside the layout
		2079-01-01|in the future
		2023-02-30|line 1
		14/11/2023|ambiguous
		@1700000000|looks like seconds
	END
	refused 2 'needs --machine-id' snowflake backfill
}

check 'backfill gives each row an id of its time' backfills
check 'and distinct ones to many rows in any order' backfills_many
check 'or gives none, and says why' backfill_refuses
finish
