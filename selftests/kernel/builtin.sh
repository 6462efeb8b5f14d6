#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The driver built into a kernel that takes no modules. The kernel's tree stays in the
# cache, so a later run compiles only the driver and links.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/guest.sh"
. "$RIG/tap.sh"

GUESTS=$(mktemp -d) KERNEL=builtin CPUS=1 LIMIT=600
trap guests_clean EXIT
unset MAKEFLAGS MAKELEVEL
vmgenid=(-device "vmgenid,guid=auto")
SYS=/sys/class/misc/snowflake

source=$("$RIG/kernel.sh" source)
kernel=$("$RIG/kernel.sh" builtin)
tree=$kernel/linux
exec 8<"$tree"
flock -n 8 || { say "Waiting for another run to finish with $tree"; flock 8; }

adds()
{
	cp --remove-destination "$source"/drivers/misc/{Kconfig,Makefile} "$tree/drivers/misc"
	ln -f "$tree"/drivers/misc/{Kconfig,Makefile} "$kernel"
	make -C "$TOP" add-to-kernel KSRC="$tree"
	make -C "$TOP" add-to-kernel KSRC="$tree"
	same "$(cat "$tree"/drivers/misc/{Kconfig,Makefile} | grep -c snowflake)" 2
	fails grep snowflake "$kernel"/{Kconfig,Makefile}
	contains "$(fails make -C "$TOP" add-to-kernel KSRC="$GUESTS" 2>&1)" 'not a kernel source tree'
}

# configure OPTION...: add these to rig/config/builtin, and print the result.
configure()
{
	printf '%s\n' "$@" | cat "$RIG/config/builtin" - >"$GUESTS/options"
	make -s -C "$tree" O=.kunit ARCH=x86_64 KCONFIG_ALLCONFIG="$GUESTS/options" allnoconfig >&2
	cat "$tree/.kunit/.config"
}

follows_vmgenid()
{
	contains "$(configure CONFIG_MODULES=y CONFIG_VMGENID=m CONFIG_SNOWFLAKE=y)" CONFIG_SNOWFLAKE=m
}

kunit()
{
	local cases

	configure | grep -v SNOWFLAKE >"$GUESTS/kunitconfig"
	"$tree/tools/testing/kunit/kunit.py" run --arch=x86_64 --timeout=$LIMIT \
		--kunitconfig="$GUESTS/kunitconfig" --kunitconfig=drivers/misc/snowflake/kmod |
		tee "$GUESTS/kunit"
	cases=$(cat "$TOP"/kmod/tests/*.c | grep -c KUNIT_CASE)
	grep -E "Ran [0-9]+ tests: passed: [0-9]+\$" "$GUESTS/kunit" | sed 's/^[^ ]*/#/'
	(($(sed -n 's/.*Ran .* passed: //p' "$GUESTS/kunit") >= cases))
}

builds()
{
	contains "$(configure CONFIG_SNOWFLAKE=y)" '# CONFIG_MODULES is not set'
	make -s -C "$tree" O=.kunit ARCH=x86_64 -j"$(nproc)" bzImage 2>&1 | tee "$GUESTS/warnings"
	fails grep snowflake "$GUESTS/warnings"
}

# boot NAME PARAMETERS [QEMU ARGUMENT...]
boot()
{
	APPEND=$2 guest_start "$1" "${@:3}"
}

# shows GUEST FILE VALUE
shows()
{
	same "$(guest_run "$1" "cat $SYS/$2")" "$3"
}

# issues GUEST MACHINE: in the default layout.
issues()
{
	local id

	id=$(guest_run "$1" 'cat /dev/snowflake')
	same $((id >> 12 & 1023)) "$2"
}

starts()
{
	boot parent snowflake.machine_id=7 "${vmgenid[@]}"
	issues parent 7
	guest_run parent "snowflake status | grep '^guarded  *no: '"
	same "$(guest_run parent 'cat /sys/module/snowflake/version')" \
		"$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"
}

# after_rtc GUEST
after_rtc()
{
	same "$(guest_run "$1" "dmesg | grep -oE 'setting system clock|snowflake: layout'")" \
		$'setting system clock\nsnowflake: layout'
}

documented()
{
	same "$(guest_run parent "find $SYS/ -maxdepth 1 -type f ! -name dev ! -name uevent" | sort)" \
		"$(sed -n 's/^What:\t*//p' "$tree/Documentation/ABI/stable/sysfs-class-misc-snowflake" | sort)"
}

cloned()
{
	guest_snapshot parent "$GUESTS/snapshot"
	boot clone snowflake.machine_id=7 "${vmgenid[@]}" -incoming "exec:cat $GUESTS/snapshot"
	eventually 60 shows clone state cloned
	contains "$(fails guest_run clone 'cat /dev/snowflake')" 'No data available'
	guest_run clone 'snowflake grant --machine-id 8'
	issues clone 8
	issues parent 7
	guest_stop clone
}

no_reload()
{
	contains "$(fails guest_run parent snowflake-reload)" 'nothing changed: the driver is built into'
	issues parent 7
	guest_stop parent
}

wrong_year()
{
	boot early snowflake.machine_id=7 -rtc base=2001-01-01
	shows early detects_clones 0
	shows early state waiting
	contains "$(fails guest_run early 'cat /dev/snowflake')" 'No data available'
	guest_run early "date -s @$(date +%s)"
	issues early 7
	guest_stop early
}

managed()
{
	boot managed 'snowflake.managed driver_async_probe=vmgenid,rtc_cmos' "${vmgenid[@]}"
	shows managed detects_clones 1
	after_rtc managed
	shows managed state waiting
	guest_run managed 'snowflaked --machine-id 9 >log 2>&1 &'
	eventually 60 shows managed state healthy || guest_run managed 'cat log; false'
	issues managed 9
	guest_stop managed
}

no_parameters()
{
	boot bare ''
	contains "$(fails guest_run bare 'snowflake status')" 'built into this kernel, but did not start'
	contains "$(guest_run bare 'dmesg | grep snowflake')" 'machine_id is missing'
	guest_stop bare
}

check 'make add-to-kernel adds the driver once, and writes through no link' adds
check 'the driver cannot be built in while vmgenid is a module' follows_vmgenid
check 'kunit.py runs the KUnit suites' kunit
check 'the kernel builds, with no warning about the driver' builds
check 'it issues ids with snowflake.machine_id=7' starts
check 'it starts after vmgenid' shows parent detects_clones 1
check 'and after the RTC has set the clock' after_rtc parent
check 'Documentation/ABI describes exactly the files in sysfs' documented
check 'a clone issues nothing until it has a grant' cloned
check 'snowflake-reload says why it cannot work' no_reload
check 'a clock before the epoch is waited out' wrong_year
check 'snowflaked grants, on a boot that probes asynchronously' managed
check 'status explains a driver that refused its parameters' no_parameters
finish
