#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pack.sh KIND CPIO: pack the directory CPIO.tree as a part of an initramfs.
#
#   plain   as it is
#   extra   with the shared libraries that its programs need
#   root    with those, an init and enough of this machine's programs for a shell
#
# SYSROOT takes the programs and libraries from another machine's tree instead.

. "$(dirname "$0")/lib.sh"

tree=$2.tree

add_programs()
{
	local program path

	mkdir -p "$tree"/{bin,dev,etc,mnt,proc,run,sys,tmp,usr/bin,var/lib}
	mkdir -p "$tree"/{etc/modprobe.d,lib}
	ln -s ../usr/lib/modprobe.d "$tree/lib/modprobe.d"
	# Most tests want each load to start afresh. To remove this file turns the guard on.
	: >"$tree/etc/modprobe.d/snowflake-guard.conf"
	install "$RIG/init" "$tree/init"
	echo "$COMPLAINTS" >"$tree/complaints"
	install "$RIG/demo.sh" "$tree/usr/bin"
	# The real ones, where how they read the device or load it is the point.
	for program in busybox bash dash cat dd kmod; do
		path=$(PATH=${SYSROOT:+$SYSROOT/bin:}$PATH command -v "$program") ||
			die "$program is missing"
		install "$path" "$tree/bin"
	done
	for program in modprobe insmod rmmod modinfo; do
		ln -s kmod "$tree/bin/$program"
	done
	ln -s dash "$tree/bin/sh"
	for program in $(busybox --list); do
		[[ -e $tree/bin/$program ]] || ln -s busybox "$tree/bin/$program"
	done
}

add_libraries()
{
	local library

	if [[ ${SYSROOT:-} ]]; then
		cp -a "$SYSROOT"/lib/{ld-*,*-linux-gnu} "$tree/lib"
		cp -a "$SYSROOT"/usr/lib/*-linux-gnu/lib*.so.* "$tree"/lib/*-linux-gnu/
		return
	fi
	{ find "$tree" -type f -perm -u+x -exec ldd {} + 2>/dev/null || true; } |
		awk '/^\t/ && !/libsnowflake/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' |
		sort -u | while read -r library; do
			install -D "$library" "$tree$library"
		done
}

[[ $1 != root ]] || add_programs
[[ $1 == plain ]] || add_libraries
chmod -R a+rX "$tree"
(cd "$tree" && find . | cpio -o -H newc -R 0:0 --quiet) >"$2"
