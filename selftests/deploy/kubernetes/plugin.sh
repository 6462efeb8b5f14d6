#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# plugin.sh PROGRAM: in a guest, the parts of the DaemonSet's pod against the real
# module. PROGRAM is the device plugin's tests in Go.

. "$(dirname "$0")/../../rig/tap.sh"

SHIPPED=$(dirname "$0")/../../../userspace/deploy/kubernetes
LOAD=$SHIPPED/load-module.sh

loading()
{
	busybox mount -t tmpfs none /lib/modules
	contains "$(fails "$LOAD" managed=1 2>&1)" "has no snowflake module for Linux $(uname -r)"
	busybox umount /lib/modules
	contains "$(fails "$LOAD" layout=none 2>&1)" 'refused the module'

	"$LOAD" managed=1 minor=243
	same "$(stat -c %Lr /dev/snowflake)" 243
	contains "$("$LOAD" minor=244)" 'already loaded'
}

# probe KIND: runs the daemon's probe, as the manifest has it.
probe()
{
	sh -c "$(sed -n "/$1Probe:/,\$ { /- -c\$/ { n; s/^ *- //p; q } }" \
		"$SHIPPED/manifests/daemonset.yaml")"
}

probes()
{
	mkdir /run/disk
	fails probe readiness
	snowflaked --state /run/disk/state --machine-id 7 --window 600 &
	# shellcheck disable=SC2064 # the number is known now
	trap "kill -KILL $!" EXIT
	eventually 90 probe readiness
	probe liveness
	contains "$(fails "$LOAD" managed=1 2>&1)" 'another snowflaked is running'

	# A store that fails is no reason for a restart.
	mv /run/disk /run/gone
	eventually 90 test -e /run/snowflaked/warning
	cat /dev/snowflake
	fails probe readiness
	probe liveness
	mv /run/gone /run/disk
	eventually 90 probe readiness

	kill -STOP $!
	date -s '+3 minutes'
	fails probe liveness
}

disposable || skip_all 'this is not a test guest'
for name in $("$1" -test.list .); do
	check "$name" "$1" -test.run "^$name\$" -test.v -test.timeout 10m
done
rm -r /run/snowflaked
check 'the module is loaded once, and a missing or refused one is named' loading
check 'the probes tell failed renewals from a hung daemon; a second one is refused' probes
finish
