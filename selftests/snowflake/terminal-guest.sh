#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What gen does on a terminal. It runs in QEMU, since the native guest has none.

# shellcheck source=selftests/rig/tap.sh
. /usr/bin/tap.sh

disposable || skip_all 'it reloads the module'

on_a_terminal()
{
	script -qec "$1" /dev/null </dev/null
}

shows_progress()
{
	trap 'rmmod snowflake' EXIT
	# Two ids a tick of 100 ms, so that 30 take over a second.
	modprobe snowflake machine_id=7 tick_ms=100 sequence_bits=1
	mkdir -p /dev/pts
	mountpoint -q /dev/pts || mount -t devpts pts /dev/pts

	contains "$(on_a_terminal 'snowflake gen -n 30 >ids')" 'of 30 ids'
	same "$(grep -cx '[0-9]*' ids)" 30
	same "$(snowflake gen -n 30 2>&1 >ids)" ''
	contains "$(on_a_terminal 'snowflake gen --format binary' || echo "status $?")" $'redirect them\r\nstatus 2'
}

cd "$(mktemp -d)" || exit
check 'gen shows progress only to a terminal, and no binary' shows_progress
finish
