#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Snapshots of a running guest, restored with a new generation id.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/guest.sh"
. "$RIG/tap.sh"

GUESTS=$(mktemp -d) CPUS=2 LIMIT=300
trap guests_clean EXIT
vmgenid=(-device "vmgenid,guid=auto")

# restored SCENE
restored()
{
	guest_run parent "rm -f ready; clone_guest $1 >log 2>&1 & scene=\$!"
	eventually 60 guest_run parent 'test -e ready'
	guest_snapshot parent "$GUESTS/$1.snapshot"
	# shellcheck disable=SC2016 # the guest expands these
	same "$(guest_run parent 'kill $scene; wait $scene 2>/dev/null; cat /sys/class/misc/snowflake/state')" healthy

	guest_start "$1" "${vmgenid[@]}" -incoming "exec:cat $GUESTS/$1.snapshot"
	# shellcheck disable=SC2016
	guest_run "$1" 'wait $scene || { cat log; false; }'
	guest_stop "$1"
}

guest_start parent "${vmgenid[@]}"
check 'a clone under load issues nothing until it has a grant' restored load
check 'a clone drops cached ids and half-filled batches' restored cache
check 'so does the library, between the pieces of a batch' restored fill
check 'and between the chunks of a batch of UUIDs' restored wide
check "the parent's kernel is content" guest_stop parent
finish
