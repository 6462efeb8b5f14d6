#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "make install" and DKMS in a scratch root: it never trades a module for none.

. "$(dirname "$0")/scratch.sh"

enter_scratch_root
cd "$TOP"

supported_kernels()
{
	local release

	. ./dkms.conf
	for release in 5.10.0-32-amd64 5.14.0-427.el9.x86_64 5.15.0-91-generic 6.1.0-9-arm64 7.3.8 10.0.1; do
		[[ $release =~ $BUILD_EXCLUSIVE_KERNEL ]]
	done
	for release in 3.10.0-1160.el7.x86_64 $OLD_KERNEL 5.1.0 5.4.0-150-generic 5.9.16; do
		fails grep -E "$BUILD_EXCLUSIVE_KERNEL" <<<"$release"
	done
}

installs()
{
	contains "$(make -s install 2>&1)" "Skipping $OLD_KERNEL"
	gives_ids
}

only_old_kernels()
{
	local output

	mv "/lib/modules/$(uname -r)"/{build,away}
	output=$(fails make -s install 2>&1)
	mv "/lib/modules/$(uname -r)"/{away,build}
	contains "$output" 'No kernel with headers is new enough'
	gives_ids
}

broken_build()
{
	local output

	sed -i '$a $(error broken)' Kbuild
	output=$(fails make -s install 2>&1)
	sed -i '$d' Kbuild
	contains "$output" 'The installed one stays'
	gives_ids
}

upgrades()
{
	make -s install
	gives_ids
}

uninstalls()
{
	make -s uninstall
	is_gone
}

check 'dkms.conf takes Linux 5.10 and later' supported_kernels
check 'make install skips a kernel that is too old' installs
check 'with no other, it changes nothing' only_old_kernels
check 'nor does it when the new module fails to build' broken_build
check 'otherwise it replaces the module' upgrades
check 'make uninstall leaves nothing' uninstalls
finish
