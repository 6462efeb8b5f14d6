# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests of the daemon and of its stores share.

. "$(dirname "${BASH_SOURCE[0]}")/../rig/scenario.sh"

TOOLS=$BUILD/selftests/snowflaked

# machine_key ID
machine_key()
{
	printf '/snowflake/machines/%019d' "$1"
}

# as_value HEAD: the envelope of a stored value, made without the code under test.
as_value()
{
	local text

	text=$(echo "$1" && cat)
	echo "$text"
	echo "$text" | gzip | tail -c 8 | od -An -N4 -tx4 --endian=little | sed 's/^/crc32/'
}

# record_body MACHINE_ID MARK [HOST]
record_body()
{
	echo 'layout epoch_ms=1288834974657 tick_ms=1 time_bits=41 machine_bits=10 sequence_bits=12 flags=0'
	printf '%s\n' "machine_id $1" 'holder 00000000000000ab' "start_ms $2" "mark_ms $2" \
		'cloned 0' "host ${3:-elsewhere}"
}

# The rest runs the daemon on this machine, with mock.c for the module. A host is
# a directory, with its own "module", "run", "lib" and "conf".

# configure HOST LINE...
configure()
{
	mkdir -p "$1"
	printf '%s\n' "${@:2}" >"$1/conf"
}

# daemon_start HOST [OPTION...]
daemon_start()
{
	launch "$1" "$TOOLS/snowflaked" --config conf "${@:2}"
}

# daemon_run HOST [OPTION...]: for a run that ends by itself.
daemon_run()
{
	(cd "$1" && timeout "$PATIENCE" "$TOOLS/snowflaked" --config conf "${@:2}" 2>&1)
}

# refuses HOST STATUS TEXT [OPTION...]
refuses()
{
	local output status=0

	output=$(daemon_run "$1" "${@:4}") || status=$?
	contains "$output" "$3"
	same "$status" "$2"
}

# warns HOST TEXT
warns()
{
	soon grep -qsF -- "$2" "$1/run/warning"
}

calm()
{
	soon test ! -e "$1/run/warning"
}

# id_of HOST
id_of()
{
	logged "$1" 'holding machine id'
	sed -n 's/.*holding machine id \([0-9]*\).*/\1/p' "$1/log" | tail -n 1
}
