#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Three ZooKeeper servers that lose their leader, or their quorum.

. "$(dirname "$0")/lib.sh"

# Sets LEADER and FOLLOWERS to directories, and LIST to the addresses, the leader's first.
ensemble_start()
{
	local n peers=()

	find_ports
	for n in 1 2 3; do
		peers+=("server.$n=127.0.0.1:$((PORT + 3 + n)):$((PORT + 6 + n))")
	done
	for n in 1 2 3; do
		# A member that is cut off goes on serving reads for a minute.
		zk_configure "zk$n" $((PORT + n)) tickTime=2000 initLimit=30 syncLimit=30 "${peers[@]}"
		echo "$n" >"zk$n/data/myid"
		zk_launch "zk$n"
	done

	FOLLOWERS=()
	for n in 1 2 3; do
		soon zk_is "zk$n" 'leader|follower'
		if zk_is "zk$n" leader; then LEADER=zk$n; else FOLLOWERS+=("zk$n"); fi
	done
	LIST=$(zk_address "$LEADER"),$(zk_address "${FOLLOWERS[0]}"),$(zk_address "${FOLLOWERS[1]}")
}

# mark_passes DIRECTORY MACHINE_ID TIME
mark_passes()
{
	local mark

	mark=$("$BUILD/selftests/store/zookeeper/znode" "$(zk_address "$1")" \
		get "$(machine_key "$2")" | sed -n 's/^mark_ms //p')
	((mark > $3))
}

loses_leader()
{
	local client lost_ms id

	ensemble_start
	STORE=(--zookeeper "$LIST")
	configure host "zookeeper = $LIST" 'pool = 0-3' 'window = 30'
	daemon_start host
	id=$(id_of host)
	serve a --batch 1
	ticket -n 1 >numbers

	for client in 1 2 3; do
		while [[ ! -e enough && -d a ]]; do
			ticket -n 1 2>>clients.log || true
			ask a 500 | tr ' ' '\n' | grep -x '[0-9]\+' || true
		done >"client$client" &
		mkdir "loop$client"
		echo $! >"loop$client/pid"
	done
	soon test -s client1 -a -s client2 -a -s client3
	halt "$LEADER" KILL || true
	lost_ms=$((EPOCHSECONDS * 1000))

	soon ticket >>numbers
	soon mark_passes "${FOLLOWERS[0]}" "$id" $((lost_ms + 32000))
	zk_launch "$LEADER"
	soon zk_is "$LEADER" follower
	soon ticket >>numbers
	touch enough
	for client in 1 2 3; do
		wait "$(<"loop$client/pid")"
		rm "loop$client/pid"
	done

	same "$(sort -n numbers client? | uniq -d)" ''
	fails grep -E 'went back|gone back' host/log a/log clients.log
	same "$(grep -o 'holding machine id [0-9]*' host/log | sort -u)" "holding machine id $id"
}

# Neither can know that the other two have not gone on without it.
cut_off()
{
	local alone others

	ensemble_start
	if [[ $1 == leader ]]; then
		alone=$LEADER others=("${FOLLOWERS[@]}")
	else
		alone=${FOLLOWERS[0]} others=("$LEADER" "${FOLLOWERS[1]}")
	fi
	probe_start "$alone" /key
	soon probes read ''
	probes 'swap old' written

	freeze "$(<"${others[0]}/pid")"
	freeze "$(<"${others[1]}/pid")"
	probes read 'no answer'
	kill -CONT "$(<"${others[0]}/pid")" "$(<"${others[1]}/pid")"
	soon probes read old
}

scenario 'ids and tickets outlast a lost leader, and nothing repeats' loses_leader
scenario 'a follower that is cut off answers no read' cut_off follower
scenario 'nor does a leader' cut_off leader
finish
