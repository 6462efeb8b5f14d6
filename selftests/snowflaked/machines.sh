# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the guests expand what is quoted
#
# Guests with the real module and the real daemon, for scripts that have read
# lib.sh. What draw.c prints in guest NAME gathers here in the file NAME.ids.

# shellcheck source=selftests/rig/guest.sh
. "$RIG/guest.sh"
. "$TOP/selftests/snowflaked/drawn.sh"

export CPUS=1 KERNEL=stock

# power_on NAME [QEMU ARGUMENT...]
power_on()
{
	# Where scenario() finds what to kill.
	GUESTS=$SCRATCH
	guest_start "$1" -chardev "file,id=ids,path=$SCRATCH/$1.ids,append=on" -serial chardev:ids \
		-device "vmgenid,guid=${GUID:-auto}" "${@:2}"
}

# boot NAME [QEMU ARGUMENT...]: with the module loaded, and tap.sh and these at hand.
boot()
{
	power_on "$@"
	guest_run "$1" "hostname $1; PATIENCE=$PATIENCE"'
		. /usr/bin/tap.sh
		soon() { eventually "$PATIENCE" "$@"; }
		serve() { snowflaked "$@" 2>>/tmp/log & daemon=$!; }
		halt() { kill "-${1:-TERM}" "$daemon"; wait "$daemon" || [[ $1 ]]; }
		issuing() { cat /dev/snowflake >/dev/null 2>&1; }
		health() { snowflake status --check >/tmp/health 2>&1; (($? == $1)); }
		warns() { soon grep -qsF "$1" /run/snowflaked/warning; }
		start_drawing() { stty -F /dev/ttyS1 raw; draw >/dev/ttyS1 & }
		modprobe snowflake managed=1'
}

# on NAME COMMAND...: each in turn, while they succeed.
on()
{
	local name=$1 command
	shift

	for command; do
		guest_run "$name" "$command" && continue
		echo "failed in $name: $command" >&2
		guest_run "$name" 'tail /tmp/log /tmp/health; dmesg | grep snowflake | tail'
		return 1
	done
}
