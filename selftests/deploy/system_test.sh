#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The life of an installation, on a whole Debian system. Each step is a function
# in one of the scripts beside this one, and builds on the steps before it.
# CASE=guard stops after those of the guard.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/guest.sh"
. "$TOP/selftests/rig/tap.sh"

root=$("$TOP/selftests/deploy/root.sh")
GUESTS=$(mktemp -d -p "$BUILD") CPUS=2 LIMIT=5400
APPEND='root=/dev/nvme0n1 rootwait rw systemd.show_status=no mitigations=off'
trap guests_clean EXIT

# The packages, the tests, and a repository with the tree as it stands.
make_payload()
{
	local dir=$GUESTS/.payload

	mkdir -p "$dir/source"
	cp "$BUILD"/deb/*.deb "$TOP"/selftests/{rig/tap.sh,deploy/*.sh} "$dir"
	git -C "$TOP" ls-files -z --cached --others --exclude-standard |
		tar -C "$TOP" -c --null -T - | tar -x -C "$dir/source"
	git -C "$dir/source" init -q
	git -C "$dir/source" add .
	git -C "$dir/source" -c user.name=test -c user.email=test@localhost commit -qm test
	tar -C "$dir" -c --owner=0 --group=0 --mode=a+rX -f "$GUESTS/payload" .
}

# boot KERNEL [QEMU ARGUMENT...]
boot()
{
	SYSTEM=$root/$1 guest_start debian -m 2048 \
		-drive "file=$GUESTS/disk,format=raw,if=none,id=root,cache=unsafe" \
		-device nvme,drive=root,serial=root \
		-drive "file=$GUESTS/payload,format=raw,if=virtio,readonly=on" "${@:2}"
}

halt()
{
	guest_run debian "! dmesg | grep -E 'WARNING:|BUG:|Oops'"
	guest_run debian 'systemctl poweroff --no-block' || true
	timeout 200 tail --pid="$(<"$GUESTS/debian/parent")" -f /dev/null
}

reboot_into()
{
	halt
	boot "$@"
}

cut_power()
{
	guest_run debian 'cat /dev/snowflake >/root/last; sync'
	guest_kill debian
	boot "$@"
}

# inside TITLE SCRIPT FUNCTION
inside()
{
	check "$1" guest_run debian "env --default-signal bash -c '
		set -eE -o pipefail; cd /payload; . ./tap.sh; . ./$2.sh
		trap \"echo failed: \\\$BASH_COMMAND\" ERR; cd /tmp; $3'"
}

make_payload
cp --sparse=always "$root/disk" "$GUESTS/disk"
boot first
guest_run debian 'udevadm settle && mkdir /payload && tar -C /payload -xf /dev/vda'

inside 'the packages install, and load nothing' install packages
inside 'modprobe, then cat as an ordinary user' install first_ids
inside 'udev starts the guard, and rmmod ends it' install guard_starts
inside 'the module is loaded early at each boot' install load_at_boot
check 'a reboot with a right clock' reboot_into first
inside 'leaves no lead' install after_a_clean_reboot
check 'the power is cut, and the clock comes back an hour slow' \
	cut_power first -rtc "base=$(date -u -d '1 hour ago' +%FT%T)"
inside 'ids rise across the power cut' install after_a_power_cut
[[ ${CASE:-} != guard ]] || { finish; exit; }

inside 'the documented boot waits for the clock' units waits_for_the_clock
inside 'the timer keeps the metrics true' units metrics
inside 'tickets from a socket' units tickets
inside 'the device can be kept to one group' install one_group
inside 'C and C++ build with pkg-config' languages c_and_cxx
for language in shell perl; do
	inside "the example in $language" languages "example_$language"
done
inside "PostgreSQL: an unprivileged role's primary keys" postgres primary_keys
inside 'PostgreSQL: shards, times and bounds' postgres decoding
inside 'PostgreSQL: the packaged extension takes over, under concurrent inserts' postgres concurrent
inside 'two containers never collide' containers two_containers
inside 'a mount alone does not get past the device cgroup' containers mount_alone
inside 'a service with PrivateDevices=yes' containers private_devices
inside 'snowflaked as a service' install daemon
inside 'an upgrade leaves running programs alone' install upgrade
inside 'snowflake-reload swaps the module under the unit' install reload
inside 'a second kernel gets the module' install second_kernel

inside 'the last id before a reboot' install before_reboot
check 'that kernel boots, with its clock an hour back' \
	reboot_into second -rtc "base=$(date -u -d '1 hour ago' +%FT%T)"
inside 'ids rise across the reboot' install after_reboot
inside 'purging leaves only the state file' install purge
inside 'make install from a clone, and uninstall' install from_clone
check 'the kernel never complained' halt
finish
