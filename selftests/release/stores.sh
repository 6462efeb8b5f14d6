#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2119 # ticket needs no options
#
# stores.sh [SERVER-FILE], part of release.sh: each file that the releases' daemons and
# ticket programs wrote, read by today's; or each key, in a server as for snowflaked/store.sh.

# shellcheck source=selftests/ticket/lib.sh
. "$(dirname "$0")/../ticket/lib.sh"
# shellcheck source=selftests/snowflaked/etcd-server.sh
. "${1:-$TOP/selftests/snowflaked/etcd-server.sh}"

# by TREE COMMAND...: with that release's programs.
by()
{
	PATH=$1/.build/bin:$PATH DAEMON=$(find "$1/.build/selftests" -name snowflaked-plain) "${@:2}"
}

old()
{
	by "$SECOND" "$@"
}

# elsewhere COMMAND...: on a host that has never used the store.
elsewhere()
{
	XDG_STATE_HOME=$(mktemp -d -p "$PWD") "$@"
}

# runs: the daemon of host a, until it has renewed.
runs()
{
	launch a "${DAEMON:-$TOOLS/snowflaked}" --config conf
	id_of a
	rm -f a/run/due
	# The first release has no such file, and no renewal of its writes anything new.
	[[ ${DAEMON:-} == "$FIRST"/* ]] || soon test -e a/run/due
	halt a
}

use_store()
{
	store_start
	configure a "${STORE_CONF[@]}" 'machine-id = 7' 'window = 2'
	STORE=("${STORE_CONF[@]/ = /=}")
	STORE=("${STORE[@]/#/--}")
}

# goes_on TREE COMMAND...: from the record that the command prints, after a reboot, and
# from the counter.
goes_on()
{
	local mark step=(--step 10 --offset 3)

	by "$1" runs
	mark=$("${@:2}" | sed -n 's/^mark_ms //p')
	rm -r a/module a/run
	runs
	"${@:2}" | grep -x "start_ms $mark"
	fails grep 'gone back\|giving up' a/log
	same "$(COUNTER=photos by "$1" ticket "${step[@]}")" 3
	same "$(COUNTER=photos ticket "${step[@]}")" 13
	same "$(COUNTER=photos by "$1" ticket "${step[@]}")" 23
}

files()
{
	configure a "state = $PWD/state" 'machine-id = 7' 'window = 2'
	goes_on "$1" cat state
}

first_keys()
{
	use_store
	goes_on "$FIRST" store_get "$(machine_key 7)"
}

every_key()
{
	use_store
	old runs
	configure b "${STORE_CONF[@]}" 'machine-id = 8'
	PRESET=1 refuses b 1 'it is for the layout epoch_ms=1288834974657'
	goes_on "$SECOND" store_get "$(machine_key 7)"

	# The release notes in the store's identity that it went back, and then the repair.
	same "$(old ticket) $(ticket)" '1 2'
	store_save
	old ticket -n 999 --range
	store_restore
	old denied 'went back'
	elsewhere denied 'run --repair'
	old ticket --repair 2000
	same "$(elsewhere ticket) $(old ticket)" '2001 2002'
}

# daemon_notices MESSAGE GONE: without the directory GONE, it still misses the last write.
daemon_notices()
{
	use_store
	old runs
	runs
	store_save
	old runs
	store_restore
	rm -r "a/$2"
	runs
	contains "$(<a/log)" "$1"
}

# ticket_notices MESSAGE GONE: the same, without the files GONE-*.
ticket_notices()
{
	use_store
	same "$(old ticket) $(ticket)" '1 2'
	store_save
	old ticket -n 999 --range
	store_restore
	rm snowflake/"$2"-*
	denied "$1"
	old denied 'run --repair'
}

if (($#)); then
	scenario "$STORE_NOUN: its record, layout, counter, identity and repair" every_key
else
	scenario "the first release's state file and counter" files "$FIRST"
	scenario "the first release's keys in etcd" first_keys
	scenario "the second release's state file and counter" files "$SECOND"
	scenario "its daemon's note of its last write, in /var/lib" daemon_notices 'this host wrote' run
	scenario 'and that in /run' daemon_notices "it had this host's mark" lib
	scenario "its ticket program's note of its last write" ticket_notices 'this host wrote' floor
	scenario 'and that of its highest number' ticket_notices "this host's was 1001" witness
fi
finish
