#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# An upgrade with apt from the last release's Debian packages, in a scratch root.

. "$(dirname "$0")/scratch.sh"
. "$RIG/released.sh"

if [[ ! ${OLD_DEBS:-} ]]; then
	need_release
	OLD_DEBS=$(cached "debs-$LAST_RELEASE" build_released_debs)
	export OLD_DEBS
fi
enter_scratch_root
cd "$(mktemp -d)"

# apt has today's packages as its one source, and Debian's own settings.
mkdir repository
cp "$BUILD"/deb/*.deb repository
(cd repository && dpkg-scanpackages . >Packages 2>/dev/null)
rm -rf /etc/apt/{sources.list.d,apt.conf.d}/* /var/lib/apt/lists/*
echo "deb [trusted=yes] file:$PWD/repository ./" >/etc/apt/sources.list
apt=(apt-get -y -o APT::Sandbox::User=root -o Dpkg::Use-Pty=0)
# Other packages' triggers, such as man-db's, open more of the host's files than the guest can.
: >/var/lib/dpkg/triggers/File
# The script that DKMS has for packages overwrites ARCH.
export MAKEFLAGS=ARCH=um
# DKMS is there, but was only unpacked.
dpkg -s dkms &>/dev/null || printf '%s\n' '' 'Package: dkms' 'Status: install ok installed' \
	'Architecture: all' 'Version: 3.0.10' 'Maintainer: Debian' 'Description: DKMS' >>/var/lib/dpkg/status

release_installs()
{
	dpkg -i "$OLD_DEBS"/*.deb
	dpkg -L snowflake-tools snowflake-extras | grep -E '/(s?bin|system|completions|man.)/.' >files
	grep -x /usr/bin/snowflake-ticket files
	same "$(snowflake-ticket orders --state .)" 1
	modprobe snowflake machine_id=7
	snowflake gen >id
}

upgrades()
{
	local version

	version=$(dpkg-deb -f repository/snowflake-extras_*.deb Version)
	dpkg --compare-versions "$version" gt "$(dpkg-deb -f "$OLD_DEBS"/snowflake-extras_*.deb Version)" ||
		die "apt has nothing to upgrade until the version in dkms.conf is above the last release's"
	"${apt[@]}" update
	"${apt[@]}" dist-upgrade
	xargs ls <files
	same "$(snowflake-scramble --version | cut -d ' ' -f 2)" "$version"
	same "$(snowflake-ticket orders --state .)" 2
	(($(snowflake gen) > $(<id)))
	snowflake decode <id
	rmmod snowflake
	gives_ids
}

extras_are_optional()
{
	dpkg --purge snowflake-extras snowflake-inspect
	fails type -P snowflake-ticket
	gives_ids
}

check "the release's packages install" release_installs
check 'the upgrade keeps every program, unit and manual, a counter and the loaded module' upgrades
check 'snowflake-extras and snowflake-inspect can be removed alone' extras_are_optional
finish
