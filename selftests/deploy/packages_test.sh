#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What can be said of the packages and of "make install" without a guest.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "$0")/../rig/lib.sh"
# shellcheck source=selftests/rig/tap.sh
. "$TOP/selftests/rig/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

staged()
{
	local make=(make -s -C "$TOP" "DESTDIR=$scratch/a root" PREFIX=/opt/ids)

	"${make[@]}" install
	same "$(ls "$scratch/a root")" opt
	grep -x 'ExecStart=/opt/ids/sbin/snowflaked' "$scratch/a root"/opt/ids/lib/systemd/system/*
	grep -x 'libdir=/opt/ids/lib' "$scratch/a root/opt/ids/lib/pkgconfig/snowflake.pc"
	ls "$scratch/a root"/opt/ids/src/snowflake-*/dkms.conf
	"${make[@]}" uninstall
	same "$(find "$scratch" ! -type d)" ''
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
	dpkg-deb --control "$BUILD"/deb/snowflake-tools_*.deb "$scratch/control"
	grep 'deb-systemd-invoke.*snowflaked.service' "$scratch/control/postinst"
	fails grep -r 'deb-systemd-invoke.*snowflake-ready' "$scratch/control"
	rm -r "$scratch/control"
}

# Where the alerts of 0.2.0 link to. People have deployed copies of those rules.
RELEASED_LINKS=(
	docs/runbook.md#states-of-the-module
	docs/runbook.md#the-daemon-does-not-run
	docs/runbook.md#the-daemon-runs-and-warns
	docs/runbook.md#the-layout-is-about-to-end
	docs/runbook.md#the-metrics-are-stale-or-missing
	docs/runbook.md#two-hosts-have-one-machine-id
)

released_links()
{
	local link root anchor

	dpkg-deb --extract "$BUILD"/deb/snowflake-tools_*.deb "$scratch/deb"
	rpm2cpio "$BUILD"/rpm/snowflake-tools-*.rpm | cpio --quiet -id -D "$scratch/rpm"
	for root in "$scratch"/{deb,rpm}/usr/share/doc/snowflake-tools; do
		for link in "${RELEASED_LINKS[@]}"; do
			anchor=${link#*#}
			grep -ix "## ${anchor//-/,* }" "$root/${link%#*}"
		done
	done
	rm -r "$scratch"/{deb,rpm}
}

same_set()
{
	local deb

	same "$(rpm --dbpath "$scratch/db" -qp --qf '%{NAME}\n' "$BUILD"/rpm/*.rpm | sort)" "$(
		for deb in "$BUILD"/deb/*.deb; do
			dpkg-deb --field "$deb" Package
		done | sed -E 's/-dev$/-devel/; s/-?[0-9]+//' | sort)"
	rm -rf "$scratch/db"
}

check 'make rpm and make deb build the same set' same_set
check 'rpmlint finds nothing that its settings do not explain' rpmlint --strict \
	--config "$TOP/userspace/deploy/rpm/rpmlint.toml" "$BUILD"/rpm/{,source/}*.rpm
check 'the Debian packages install only under /usr' nothing_in_lib
check "the library's package dates its symbols" symbols
check 'an upgrade restarts the daemon alone' ready_is_not_restarted
check "the last release's alerts still find the runbook" released_links
check 'lintian finds no error and no warning' lintian --fail-on error,warning "$BUILD"/deb/*.changes
check 'install and uninstall honour PREFIX and DESTDIR' staged
finish
