#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The SELinux policy, compiled together with Debian's policy for PostgreSQL and Apache.

. "$(dirname "$0")/../rig/scenario.sh"
. "$RIG/debian.sh"

# Only unpacked: installed, it would become this machine's policy.
unpack_policy()
{
	local module

	apt_open bookworm amd64 "$1"
	apt_unpack "$1" policycoreutils selinux-policy-default
	# The table of logins names users of modules that are left out.
	for module in base apache postgresql; do
		bzcat "$1/usr/share/selinux/default/$module.pp.bz2" | "$1/usr/libexec/selinux/hll/pp" |
			grep -v '^(selinuxuser ' >"$1/$module.cil"
	done
}

compiles()
{
	secilc --mls true --output policy --filecontext contexts "$DEBIAN"/*.cil \
		"$TOP/userspace/deploy/snowflake.cil"
}

# rights DOMAIN TYPE: what that domain may do to a character device of that type.
rights()
{
	sesearch --allow --source "$1" --target "$2" --class chr_file policy |
		sed 's/.*:chr_file//; s/;.*//' | tr -s ' {}' '\n' | sort -u | xargs
}

labelled()
{
	contains "$(selabel_lookup -b file -f contexts -k /dev/snowflake)" :snowflake_device_t:s0
	contains "$(sesearch --type_trans --source kernel_t --default snowflake_device_t policy)" \
		'device_t:chr_file snowflake_device_t snowflake;'
}

# may_draw DOMAIN
may_draw()
{
	same "$(rights "$1" snowflake_device_t)" 'getattr ioctl map open read'
	[[ $(rights "$1" device_t) != *open* ]]
}

all()
{
	DEBIAN=$(cached selinux-policy unpack_policy)
	check "the policy compiles, and breaks none of Debian's assertions" compiles
	check 'udev and the kernel give the node its type' labelled
	check 'PostgreSQL may read that type, and not an unknown device' may_draw postgresql_t
	check 'so may Apache' may_draw httpd_t
	finish
}

in_scratch all
