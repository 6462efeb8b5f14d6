# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests that are particular to ZooKeeper share.

. "$(dirname "${BASH_SOURCE[0]}")/../../ticket/lib.sh"
. "$TOP/selftests/store/zookeeper/server.sh"

# probe_start DIRECTORY KEY: probe.c, at that server. It ends when the scenario does.
probe_start()
{
	coproc PROBE { exec "$BUILD/selftests/store/zookeeper/probe" "$(zk_address "$1")" "$2"; }
}

# probe STEP: sets REPLY.
probe()
{
	echo "$1" >&"${PROBE[1]}"
	read -r -t "$PATIENCE" -u "${PROBE[0]}"
}

# probes STEP RESULT
probes()
{
	probe "$1" && contains "$REPLY" "$2"
}
