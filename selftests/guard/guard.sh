#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016 # the guests expand what is quoted
#
# The plain set-up, "modprobe snowflake machine_id=7", on Debian's kernel with neither systemd
# nor udev. UNGUARDED=1 leaves our rule for modprobe out, to show that the checks then fail.

. "$(dirname "$0")/../rig/scenario.sh"
. "$RIG/guest.sh"

export CPUS=1 KERNEL=stock
ORIGINAL=11111111-1111-4111-8111-111111111111
OTHER=22222222-2222-4222-8222-222222222222

# on COMMANDS: in the guest, while they succeed.
on()
{
	guest_run host "(set -eE -o pipefail; trap 'echo \"failed: \$BASH_COMMAND\"' ERR; $1)" && return
	guest_run host 'cat /tmp/report; dmesg | grep snowflake | tail' >&2
	return 1
}

# boot [UUID [CLOCK]]: the clock is an offset, as date(1) takes it.
boot()
{
	GUESTS=$SCRATCH
	[[ -e disk ]] || mke2fs -q -t ext4 -m 0 disk 8M >/dev/null
	guest_start host -uuid "${1:-$ORIGINAL}" -rtc "base=$(date -u -d "${2:-now}" +%FT%T)" \
		-drive file=disk,format=raw,if=virtio
	guest_run host '. /usr/bin/guard-steps.sh'
	[[ ${UNGUARDED:-} ]] || on 'rm /etc/modprobe.d/snowflake-guard.conf'
	on mount_var
}

shut_down()
{
	on 'snowflake-guard --release; umount /var/lib'
	guest_stop host
}

# in_turn TITLE COMMANDS: on the one running guest, whose module must then unload.
in_turn()
{
	check "$1" on "$2; unload"
	guest_run host 'rmmod snowflake 2>/dev/null; true'
}

reboots()
{
	local last

	boot
	last=$(on 'modprobe snowflake machine_id=7; last_of_many')
	shut_down
	# The hardware clock is cut to the second.
	boot $ORIGINAL '2 seconds'
	last=$(on "modprobe snowflake machine_id=7; above $last; has_no_lead; last_of_many")
	shut_down
	boot $ORIGINAL '-1 hour'
	on "modprobe snowflake machine_id=7; above $last; is_guarded 1"
	guest_stop host
}

# The last cut follows a step of the clock at once.
power_cuts()
{
	local last=0 hours

	for hours in 0 1 2; do
		boot $ORIGINAL "-$hours hours"
		last=$(on "modprobe snowflake machine_id=7; above $last; step_clock $((hours == 2 ? 36000 : 0)); last_of_many")
		guest_kill host
	done
	boot
	on "modprobe snowflake machine_id=7; above $last"
	guest_stop host
}

copied_disk()
{
	boot
	on 'modprobe snowflake machine_id=7; above 0'
	shut_down
	boot $OTHER '2 seconds'
	on is_a_copy
	guest_stop host
}

# Without the guard, and with a lead of 1.9 s that the wall clock must first make up.
reboot_waits()
{
	local began

	APPEND=snowflake.epoch=1 boot
	on 'misspelt epoch machine_id=7'
	on 'insmod "$(modinfo -n snowflake)" machine_id=7'
	guest_run host '{ sleep 1; above 0; echo $(($(<$SYS/clock_ns) / 1000000 + 1900)) >$SYS/fresh_ms
		echo @going; poweroff -nf; } &'
	guest_await host 0 @going
	began=$(now_ms)
	tail --pid="$(<host/pid)" -s 0.05 -f /dev/null
	(($(now_ms) - began > 1000))
}

one_guest()
{
	boot
	in_turn 'modprobe -r leaves no lead, and repeats nothing with the clock set back' 'reloads modprobe -r'
	in_turn 'the same with rmmod' 'reloads rmmod'
	in_turn 'the mark carries over to another layout, and to the daemon' other_layout_and_daemon
	in_turn "and to another range, but a copy gets none of the original's ids" ranges
	in_turn 'a misspelt option fails the load, and is named' checks_names
	in_turn 'managed=1 waits for the daemon, and takes no mark' managed_is_strict
	in_turn 'insmod gives ids, and status says that they are unguarded' by_insmod
	in_turn 'the next guarded load starts above its ids' after_an_unguarded_load
	in_turn 'ids flow if the guard never comes' guard_never_comes
	in_turn 'a long tick leaves no lead' long_tick
	in_turn 'a full disk gives ids, and is degraded' "cannot_save fill 'rm /var/lib/fill' 'No space'"
	in_turn 'so is a read-only one' "cannot_save make_read_only 'mount -o remount,rw /var/lib' Read-only"
	in_turn 'whose mark still counts' mark_on_a_read_only_disk
	in_turn 'a /var that is mounted late counts from then on' mounted_late
	in_turn 'a guard that is stopped is degraded, and ids flow' 'dead_guard TERM'
	in_turn 'so is one that is killed' 'dead_guard KILL'
	in_turn 'ids wait until the mark above them is stored' waits_at_the_mark
	in_turn 'a wrong year that is corrected before the first id leaves no mark' wrong_year_before_any_id
	in_turn 'a mark that is years ahead can be forgotten' forgets
	in_turn 'so can a damaged one, which stops no ids' damaged
	check 'the kernel never complained' guest_stop host
}

scenario 'a reboot leaves no lead, and repeats nothing with the clock set back' reboots
scenario 'nor does a power cut' power_cuts
scenario "a copied disk issues nothing under the original's machine id" copied_disk
scenario "the kernel's command line is checked too, and a reboot waits out a short lead" reboot_waits
[[ ${CASE:-one_guest} != one_guest ]] || in_scratch one_guest
finish
