#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the daemon costs its host, and a fleet its etcd. It all runs on this
# machine, with a model of the module.

. "$(dirname "$0")/lib.sh"
. "$TOP/selftests/snowflaked/server.sh"

unset ETCD_UNSAFE_NO_FSYNC
IDLE_S=30

row()
{
	printf '  %-52s %s\n' "$@"
}

# cpu_ns HOST
cpu_ns()
{
	cut -d ' ' -f 1 "/proc/$(<"$1/pid")/schedstat"
}

idle()
{
	local -A before
	local host

	configure file "state = $PWD/file/state" 'machine-id = 7'
	configure etcd "etcd = $ETCD" 'pool = 0-1023'
	mv etcd0 etcd-plain
	etcd_start_tls 2>/dev/null
	configure etcd+TLS "etcd = $ETCD" 'pool = 0-1023' "etcd-cacert = $PWD/ca.crt" \
		"${CLIENT_CERT[@]}"

	for host in file etcd etcd+TLS; do
		launch "$host" "$TOOLS/snowflaked-plain" --config conf
		logged "$host" holding
	done
	sleep 1
	for host in file etcd etcd+TLS; do
		before[$host]=$(cpu_ns "$host")
	done
	sleep "$IDLE_S"

	for host in file etcd etcd+TLS; do
		row "$host: peak resident memory, share of one CPU" "$(
			awk -v ns=$(($(cpu_ns "$host") - ${before[$host]})) -v s="$IDLE_S" \
				'/^VmHWM/ { printf "%.1f MB, %.4f%%", $2 / 1000, ns / s / 1e7 }' \
				"/proc/$(<"$host/pid")/status")"
	done
}

all()
{
	local needed carried

	echo "snowflaked"
	needed=$("$TOOLS/fleet" | sed -n 's/.* \([0-9.]*\) writes a second/\1/p' | sed -n 1p)
	etcd_start 1
	configure . "etcd = $ETCD"
	carried=$("$TOOLS/crowd" conf 1024 10)
	row 'renewals a second that 1,024 hosts need (simulated)' "$needed"
	row 'that one etcd carries, from 1,024 connections' \
		"$carried, $(awk "BEGIN { printf \"%.0f\", $carried / $needed }") times as many"

	# The daemon below has to read through a pool that is all but full.
	ctl del "$(machine_key 1023)" >/dev/null
	idle
}

in_scratch all
