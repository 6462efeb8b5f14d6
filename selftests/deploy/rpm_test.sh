#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The RPM packages, with their scriptlets, in a scratch root. That root is Debian, so
# rpm knows of no other package there, and dependencies on others go unchecked.

. "$(dirname "$0")/scratch.sh"

enter_scratch_root
cd "$(mktemp -d)"
rpms=("$BUILD"/rpm/*.rpm)
rpm=(rpm --dbpath "$PWD/db")

installs()
{
	local output

	output=$("${rpm[@]}" -i --nodeps "${rpms[@]}" 2>&1)
	echo "$output"
	contains "$output" BUILD_EXCLUSIVE
	[[ $output != *'scriptlet failed'* && ! -e /sys/module/snowflake ]]
	gives_ids
}

library()
{
	local flags

	# Debian does not look where Fedora keeps libraries.
	read -ra flags < <(PKG_CONFIG_PATH=/usr/lib64/pkgconfig pkg-config --cflags --libs snowflake)
	cc -o ids /usr/share/doc/libsnowflake-devel/examples/ids.c "${flags[@]}"
	modprobe snowflake machine_id=7
	same $(($(LD_LIBRARY_PATH=/usr/lib64 ./ids | sed -n 1p) >> 12 & 1023)) 7
	rmmod snowflake
	"${rpm[@]}" -q --provides libsnowflake | grep -F 'libsnowflake.so.1(SNOWFLAKE_1)'
}

runbook()
{
	ls "$(sed -n 's|.*file://\(.*\)#.*|\1|p' /usr/share/snowflake/alerts.yml | sort -u)"
}

# The hardest upgrade: both packages speak of one version to DKMS.
reinstalls()
{
	modprobe snowflake machine_id=7
	"${rpm[@]}" --reinstall --nodeps "$BUILD"/rpm/snowflake-dkms-*.rpm
	snowflake gen
	rmmod snowflake
	gives_ids
}

erases()
{
	"${rpm[@]}" -qa | xargs "${rpm[@]}" -e
	is_gone
}

check 'the packages install, skip an old kernel, and give ids' installs
check 'the example builds against the library' library
check 'the alerts link to the installed runbook' runbook
check 'an upgrade rebuilds the module, and leaves the loaded one' reinstalls
check 'erasing leaves nothing' erases
finish
