#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Builds the peers and runs page.sh in the native guest, or with --lint checks them.

. "$(dirname "$0")/../../rig/lib.sh"
cd "$(dirname "$0")"

HUTOOL=cn.hutool:hutool-core:5.8.32

fetch_hutool()
{
	(cd "$1" && step 'Fetching Hutool' mvn -B dependency:copy -Dartifact=$HUTOOL -DoutputDirectory=.)
}

build_peers()
{
	go build -buildvcs=false -o "$1/peer" .
	cp "$(cached "${HUTOOL//:/-}" fetch_hutool)"/hutool-core-*.jar "$1/hutool.jar"
	javac -Xlint:all -Werror -cp "$1/hutool.jar" -d "$1" Peer.java
}

PEERS=$(cached "migration-$(digest go.mod peer.go Peer.java migration.sh)" build_peers)
if [[ ${1:-} == --lint ]]; then
	say '  LINT    migration'
	gofmt peer.go | diff peer.go -
	exec go vet -buildvcs=false .
fi

# The guest has no network, so etcd is fetched here.
. "$TOP/selftests/snowflaked/server.sh"
PEERS=$PEERS KERNEL=native LIMIT=1800 exec "$RIG/boot.sh" ./page.sh
