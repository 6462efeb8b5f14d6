#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016 # the guests expand what is quoted
#
# Power cuts, suspend, clones and fleets, in real guests. CASE=NAME runs one.

. "$(dirname "$0")/lib.sh"
. "$TOP/selftests/snowflaked/machines.sh"
. "$TOP/selftests/snowflaked/server.sh"
. "$TOP/selftests/serve/faults.sh"

MOUNT='modprobe virtio_blk && soon test -b /dev/vda && mount -t ext4 /dev/vda /var/lib'

make_disk()
{
	truncate -s 16M "$1"
	mke2fs -q -t ext4 "$1"
}

# disk FILE: as a QEMU argument.
disk()
{
	echo "file=$1,format=raw,if=virtio"
}

# The guests' view of the cluster, in NETWORK and URLS. They can reach nothing else.
plan_network()
{
	local n netdev=user,id=net,restrict=on

	URLS=
	for ((n = 0; n < $1; n++)); do
		netdev+=",guestfwd=tcp:10.0.2.10$n:2379-cmd:socat -lf /dev/null - TCP:127.0.0.1:$((PORT + n))"
		URLS+=${URLS:+,}http://10.0.2.10$n:2379
	done
	NETWORK=(-netdev "$netdev" -device "virtio-net-pci,netdev=net,romfile=")
}

# join NAME SKEW OPTIONS: boot a guest whose clock is SKEW seconds off, and start its daemon.
join()
{
	boot "$1" "${NETWORK[@]}"
	on "$1" 'modprobe virtio_net' 'soon ip link set eth0 up' \
		'ip addr add 10.0.2.15/24 dev eth0' 'rmmod snowflake'
	on "$1" "date -s @$((EPOCHSECONDS + $2))" 'modprobe snowflake managed=1' \
		"serve --etcd $URLS $3"
}

# draws NAME
draws()
{
	on "$1" 'soon issuing' 'start_drawing'
	keeps_drawing "$1"
}

# apart NAME...: no id twice, and more: under one machine id, no guest's ids lie
# between those of another.
apart()
{
	local name

	for name; do
		rising "$name"
		drawn "$name" | sed "s/ok/$name/"
	done | sort -k 2,2n -k 1,1n >all
	same "$(cut -d ' ' -f 1 all | uniq -d)" ''
	same "$(cut -d ' ' -f 2,3 all | uniq | sort | uniq -d)" ''
}

mark_of()
{
	stored "$1" | sed -n 's/^mark_ms //p'
}

power_cuts()
{
	local hours

	make_disk disk
	for hours in {0..10}; do
		boot a -drive "$(disk disk)" -rtc "base=$(date -u -d "-$hours hours" +%FT%T)"
		on a "$MOUNT" 'serve --machine-id 7 --window 2; start_drawing'
		keeps_drawing a
		sleep "0.$((RANDOM % 10))"
		guest_kill a
		echo >>a.ids
	done
	rising a
	echo "# $(drawn a | wc -l) batches, all rising"
}

suspend_past_the_window()
{
	local before

	boot a -global PIIX4_PM.disable_s3=0
	on a 'serve --machine-id 7 --window 2'
	draws a
	before=$(last_ms a)
	on a 'echo +6 >/sys/class/rtc/rtc0/wakealarm && echo mem >/sys/power/state' \
		'same "$(cat /sys/power/suspend_stats/success)" 1'
	keeps_drawing a
	(($(last_ms a) > before + 4000))
	same "$(errors_of a)" ''
	rising a
}

three_for_two()
{
	local id

	etcd_start 1
	plan_network 1
	join a 3 '--pool 0-1 --window 20'
	draws a
	join b -4 '--pool 0-1 --window 20'
	draws b
	join c 5 '--pool 0-1 --window 20'
	on c 'warns "no machine id is free in the pool 0-1"' 'health 2' \
		'grep -q "no machine id is free" /tmp/health'
	id=$(machine_of a)
	same "$(machine_of b)" $((1 - id))

	guest_kill a
	draws c
	same "$(machine_of c)" "$id"
	same "$(errors_of a)$(errors_of b)" ''
	apart a b c
}

# Prints the number of the member that leads.
leader()
{
	ctl endpoint status | awk -F ', ' '$5 == "true" { print NR - 1; found = 1 } END { exit !found }'
}

# mark_exceeds MS
mark_exceeds()
{
	(($(mark_of 7) > $1))
}

etcd_fails()
{
	local n lost

	etcd_start 3
	plan_network 3
	join a 0 '--machine-id 7 --window 60'
	draws a

	lost=$(soon leader)
	halt "etcd$lost" KILL || true
	soon mark_exceeds $((EPOCHSECONDS * 1000 + 62000))

	for n in 0 1 2; do
		((n == lost)) || halt "etcd$n" KILL || true
	done
	on a 'warns "etcd failed"' 'health 1'
	keeps_drawing a

	# The member that the guest used last need not be among those that return.
	etcd_member 1
	etcd_member 2
	on a 'soon health 0'
	keeps_drawing a
	same "$(errors_of a)" ''
	rising a
}

cut_off()
{
	local id mark

	etcd_start 1
	plan_network 1
	join a 0 '--pool 0-1 --window 8'
	draws a
	id=$(machine_of a)
	guest_monitor a 'set_link net off'
	on a 'warns "etcd failed"'
	mark=$(mark_of "$id")

	join b 0 "--machine-id $id --window 60"
	draws b
	soon grep -aq ENODATA a.ids
	(($(last_ms a) < mark))

	guest_monitor a 'set_link net on'
	keeps_drawing a
	same "$(machine_of a)" $((1 - id))
	apart a b
}

# clone NAME [QEMU ARGUMENT...]: from the file "snapshot". Ids that a clone
# issues before its kernel has been told can repeat, so they are not counted.
clone()
{
	power_on "$1" -incoming "exec:cat $SCRATCH/snapshot" "${@:2}"
	on "$1" 'soon grep -qx 1 /sys/class/misc/snowflake/clones'
}

clone_with_etcd()
{
	local holder

	etcd_start 1
	plan_network 1
	join a 0 '--pool 0-1'
	draws a
	holder=$(stored "$(machine_of a)" | grep ^holder)
	guest_snapshot a "$SCRATCH/snapshot"
	clone b "${NETWORK[@]}"
	keeps_drawing b
	keeps_drawing a

	same "$(machine_of b)" $((1 - $(machine_of a)))
	contains "$(stored "$(machine_of a)")" "$holder"
	same "$(errors_of a)" ''
	# Once it has moved, it never goes back to its parent's id.
	(($(drawn b | cut -d ' ' -f 2 | uniq | wc -l) <= 2))
}

clone_with_a_file()
{
	make_disk disk
	boot a -drive "$(disk disk)"
	on a "$MOUNT" 'serve --machine-id 7 --window 600' 'soon health 0' 'kill -STOP $daemon; sync'
	guest_snapshot a "$SCRATCH/snapshot"
	cp disk copy
	on a 'kill -CONT $daemon'
	clone b -drive "$(disk copy)"
	on b 'kill -CONT $daemon' 'warns "this machine is a clone"' 'health 2'
	on a 'health 0'
	guest_kill a
	guest_kill b

	boot b -drive "$(disk copy)"
	on b "$MOUNT" 'serve --machine-id 7' 'warns "this machine is a clone"' 'health 2' \
		'halt; serve --machine-id 8'
	draws b
	same "$(machine_of b)" 8
}

# What the runbook advises for a migration.
moved_with_its_generation_id()
{
	local GUID=5f0c8a52-7c0e-4d53-9a57-3e1b6a1d2c90

	boot a
	on a 'serve --machine-id 7' 'soon issuing'
	guest_snapshot a "$SCRATCH/snapshot"
	guest_kill a
	power_on b -incoming "exec:cat $SCRATCH/snapshot"
	draws b
	on b 'grep -qx 0 /sys/class/misc/snowflake/clones'
}

scenario 'ten power cuts, each with the clock another hour back' power_cuts
scenario 'callers wait out a suspend past the window' suspend_past_the_window
scenario 'three skewed guests share a pool of two' three_for_two
scenario 'etcd loses its leader, and then everything, unnoticed' etcd_fails
scenario 'a guest that is cut off stops at its mark, and moves' cut_off
scenario 'with etcd a clone moves to another id' clone_with_etcd
scenario 'with a file a clone waits, also after a reboot' clone_with_a_file
scenario 'a guest that is moved with its generation id is no clone' moved_with_its_generation_id
scenario 'remote clients of two servers, through all of that, get no id twice' remote_clients
finish
