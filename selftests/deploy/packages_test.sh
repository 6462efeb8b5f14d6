#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What can be said of the packages and of "make install" without a guest.

. "$(dirname "$0")/../rig/scenario.sh"

staged()
{
	local make=(make -s -C "$TOP" "DESTDIR=$PWD/a root" PREFIX=/opt/ids)

	"${make[@]}" install
	same "$(ls "a root")" opt
	grep -x 'ExecStart=/opt/ids/sbin/snowflaked' "a root"/opt/ids/lib/systemd/system/*
	grep -x 'libdir=/opt/ids/lib' "a root/opt/ids/lib/pkgconfig/snowflake.pc"
	ls "a root"/opt/ids/src/snowflake-*/dkms.conf
	same "$("a root/opt/ids/bin/snowflake" convert 7)" 7
	"${make[@]}" uninstall
	same "$(find . ! -type d)" ''
}

nothing_in_lib()
{
	local deb

	for deb in "$BUILD"/deb/*.deb; do
		same "$(dpkg-deb --fsys-tarfile "$deb" | tar -t | cut -d/ -f2 | sort -u | xargs)" usr
	done
}

symbols()
{
	local listed

	listed=$(dpkg-deb --info "$BUILD"/deb/libsnowflake1_*.deb symbols)
	contains "$listed" ' snowflake_next@SNOWFLAKE_1 0.1.0'
	contains "$listed" ' snowflake_fd@SNOWFLAKE_1.1 0.2.0'
}

# That would restart every service that requires it.
ready_is_not_restarted()
{
	dpkg-deb --control "$BUILD"/deb/snowflake-tools_*.deb control
	grep 'deb-systemd-invoke.*snowflaked.service' control/postinst
	fails grep -r 'deb-systemd-invoke.*snowflake-ready' control
}

helper_is_only_recommended()
{
	local deb=("$BUILD"/deb/snowflake-tools_*.deb)
	local rpm=(rpm --dbpath "$PWD/db" -qp "$BUILD"/rpm/snowflake-tools-*.rpm)

	contains "$(dpkg-deb --field "${deb[@]}" Recommends)" snowflake-inspect
	contains "$("${rpm[@]}" --recommends)" snowflake-inspect
	fails grep -E 'csv|json-c' <<<"$(dpkg-deb --field "${deb[@]}" Depends) $("${rpm[@]}" --requires)"
}

same_set()
{
	local deb

	same "$(rpm --dbpath "$PWD/db" -qp --qf '%{NAME}\n' "$BUILD"/rpm/*.rpm | sort)" "$(
		for deb in "$BUILD"/deb/*.deb; do
			dpkg-deb --field "$deb" Package
		done | sed -E 's/-dev$/-devel/; s/-?[0-9]+//' | sort)"
}

scenario 'make rpm and make deb build the same set' same_set
scenario 'the command recommends its helper, and needs none of its libraries' helper_is_only_recommended
scenario 'rpmlint finds nothing that its settings do not explain' rpmlint --strict \
	--config "$TOP/userspace/deploy/rpm/rpmlint.toml" "$BUILD"/rpm/{,source/}*.rpm
scenario 'the Debian packages install only under /usr' nothing_in_lib
scenario "the library's package dates its symbols" symbols
scenario 'an upgrade restarts the daemon alone' ready_is_not_restarted
scenario 'lintian finds no error and no warning' lintian --fail-on error,warning "$BUILD"/deb/*.changes
scenario 'install and uninstall honour PREFIX and DESTDIR' staged
finish
