#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# UUIDs, ULIDs and ObjectIds in the command, as far as they need no module.

. "$(dirname "$0")/../snowflake/lib.sh"

# All of 2023-11-14T22:13:20.123Z.
ms=1700000000123
uuid=018bcfe5-687b-7abc-9def-0123456789ab ulid=01HF7YAT3VABCDEFGHJKMNPQRS
objectid=6553f100a1b2c3d4e5f60718

# The Python of Debian's packages.
python()
{
	/usr/bin/python3 -c "$1"
}

times_of()
{
	snowflake decode --json "$@" | jq -r '"\(.layout) \(.unix_ms)"'
}

we_read_theirs()
{
	local value unix_ms

	read -r value unix_ms < <(python 'import bson
o = bson.ObjectId(); print(o, int(o.generation_time.timestamp()) * 1000)')
	same "$(times_of --format objectid "$value")" "objectid $unix_ms"
	read -r value unix_ms < <(python 'import uuid
u = uuid.uuid1(node=1); print(u, (u.time - 0x01b21dd213814000) // 10000)')
	same "$(times_of "$value")" "uuid1 $unix_ms"

	# RFC 9562's example of version 6, and the first and last times that there are.
	same "$(times_of 1EC9414C-232A-6B00-B3C8-9F6BDECED846)" 'uuid6 1645557742000'
	contains "$(snowflake decode 00000000-0000-1000-8000-000000000000)" 1582-10-15T00:00:00.000Z
	contains "$(snowflake decode --format objectid ffffffff0000000000000000)" 2106-02-07T06:28:15.000Z
}

json_and_table()
{
	same "$(snowflake decode --json $uuid 2>&1)" \
		'{"id":"'$uuid'","layout":"uuid7","unix_ms":'$ms',"time":"2023-11-14T22:13:20.123Z","machine":null,"sequence":null}'
	same "$(snowflake decode --layout js53 $ulid ${uuid/-7/-4} 0 | tr -s ' ')" "ID TIME LAYOUT
$ulid 2023-11-14T22:13:20.123Z ulid
${uuid/-7/-4} none uuid4
ID TIME MACHINE SEQUENCE
0 2026-01-01T00:00:00.000Z 0 0"
	same "$(times_of ${uuid/-7/-4} ${uuid/-7/-8} ${uuid/-9/-c} ${uuid//[0-9a-f]/0} | xargs)" \
		'uuid4 null uuid8 null uuid null uuid null'
}

values_as_saved()
{
	printf '\xef\xbb\xbf"%s"\r\n\r\n {%s},\r\nurn:uuid:%s\r\n%s' "${uuid^^}" $uuid $uuid "${ulid,,}" >in
	same "$(snowflake decode <in)" "$(snowflake decode $uuid $uuid $uuid $ulid)"
	same "$(snowflake decode --format uuid7 ${uuid//-/})" "$(snowflake decode $uuid)"
	same "$(snowflake decode --json --format objectid "${objectid^^}" "ObjectId('$objectid')" \
		"ObjectId($objectid)" | jq -r '"\(.id) \(.unix_ms)"' | uniq)" "$objectid ${ms%???}000"
}

bad_values()
{
	local digits=01234567890123456789012345

	refused 1 "line 2: '${uuid%?}' is not a UUID" snowflake decode <<<"$uuid"$'\n'"${uuid%?}"$'\n'$ulid
	same "$(<out)" "$(snowflake decode $uuid $ulid)"
	refused 1 'is not a UUID' snowflake decode ${uuid/d/g}
	refused 1 'is not a ULID' snowflake decode ${ulid/S/U}
	refused 1 'convert --from uuid --to ulid' snowflake decode --format ulid $uuid
	refused 1 'convert --from ulid --to uuid' snowflake decode --format uuid7 $ulid
	refused 1 'over 128 bits' snowflake decode "8${ulid#0}"
	refused 1 'give --format objectid' snowflake decode $objectid
	refused 1 'give --format uuid7' snowflake decode ${uuid//-/}
	refused 1 'is not an ObjectId' snowflake decode --format objectid ${objectid}0
	refused 1 'not a decimal digit' snowflake decode --format dec $uuid
	refused 1 'over 64 bits' snowflake decode $digits
	contains "$(times_of --format ulid $digits)" ulid
}

random_uuids()
{
	{ snowflake gen --format uuid4 -n 10000; snowflake gen --format UUID4; } >out
	same "$(sort -u out | grep -Ec '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')" 10001
	refused 2 'is random' snowflake gen --format uuid4 --shard 1
	refused 2 'is random' snowflake gen --format uuid4 --strict
}

check "decode finds the time in others' values" we_read_theirs
check 'decode prints JSON and a table' json_and_table
check 'values decode alike however they were written' values_as_saved
check 'bad values are named and the rest decoded' bad_values
check 'uuid4 needs no module' random_uuids
finish
