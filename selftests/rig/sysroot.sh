#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Prints a directory with the arm64 programs that pack.sh puts in a guest.

. "$(dirname "$0")/lib.sh"
. "$RIG/debian.sh"

unpack()
{
	apt_open bookworm arm64 "$1"
	apt_unpack "$1" bash busybox-static coreutils dash kmod \
		libc6 liblzma5 libssl3 libtinfo6 libzstd1
}

cached sysroot-arm64 unpack
