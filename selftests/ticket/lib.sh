# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests of the counter "orders" share. STORE has the options that say where it is.

. "$(dirname "${BASH_SOURCE[0]}")/../snowflaked/lib.sh"

PATH=${TICKET_BIN:-$BUILD/bin}:$BUILD/selftests/ticket:$PATH

STORE=(--state .)

ticket()
{
	snowflake-ticket "${COUNTER:-orders}" "${STORE[@]}" "$@"
}

# use_settings LINE...: lines of snowflake.conf, as options.
use_settings()
{
	STORE=("${@/ = /=}")
	STORE=("${STORE[@]/#/--}")
}

# A new server, from one of the files that ../snowflaked/store.sh describes.
use_store()
{
	store_start
	use_settings "${STORE_CONF[@]}"
}

# elsewhere COMMAND...: on a host that has never used the store.
elsewhere()
{
	XDG_STATE_HOME=$(mktemp -d -p "$PWD") "$@"
}

# denied WORDS [OPTION...]
denied()
{
	fails ticket "${@:2}" >out 2>err
	contains "$(<err)" "$1"
	same "$(<out)" ''
}

# counter_value NAME STEP OFFSET NEXT
counter_value()
{
	printf 'name %s\nstep %s\noffset %s\nnext %s\n' "$@" | as_value 'snowflake-ticket 1'
}

# From the very first number, so that they also race to create the counter.
race()
{
	local racer pid pids=()

	for racer in {1..8}; do
		for _ in {1..8}; do soon ticket -n "$racer"; done >"racer$racer" 2>>racers.log &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	# On a busy machine a server may be too slow, and nothing else may go wrong.
	same "$(grep -vE 'reserved|no answer within|timed out' racers.log)" ''
	same "$(sort -n racer? | uniq -d)" ''
	same "$(cat racer? | wc -l) $(grep -c reserved racers.log)" '288 64'
	grep -qv reserved racers.log || same "$(grep -c 'a new counter' racers.log)" 1
}

# serve NAME [OPTION...]: a server on NAME/socket, which works in our directory.
serve()
{
	launch "$1" env -C "$PWD" snowflake-ticket orders "${STORE[@]}" --serve "$1/socket" "${@:2}"
	logged "$1" reserved
}

# talk SERVER: sends standard input, and prints the answers.
talk()
{
	socat -t "$PATIENCE" - "UNIX-CONNECT:$1/socket"
}

# ask SERVER COUNT...: the answers, on one line.
ask()
{
	printf '%s\n' "${@:2}" | talk "$1" | paste -sd ' '
}

# answers SERVER COUNT PATTERN
answers()
{
	[[ $(ask "$1" "$2") =~ $3 ]]
}
