#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The default place of a counter. It is in a guest, whose /etc and /var/lib are ours.

# shellcheck source=selftests/rig/tap.sh
. /usr/bin/tap.sh

default_place()
{
	trap 'rm -rf /etc/snowflake.conf /var/lib/snowflake' EXIT
	same "$(snowflake-ticket orders 2>err)" 1
	contains "$(<err)" '/var/lib/snowflake is kept in memory'

	echo 'etcd = http://127.0.0.1:2379' >/etc/snowflake.conf
	fails snowflake-ticket orders 2>err
	contains "$(<err)" 'names etcd; give --etcd'
	same "$(snowflake-ticket orders --state /var/lib/snowflake)" 2
}

cd "$(mktemp -d)" || exit
check "a counter is this host's by default, but not in a fleet" default_place
finish
