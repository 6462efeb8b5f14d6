#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# module.sh KERNEL CPIO [MAKE ARGUMENT...]: build the module for a guest kernel,
# with its KUnit suites if that kernel can run them, and pack /lib/modules.

. "$(dirname "$0")/lib.sh"

name=$1 out=$2
shift 2
kernel=$("$RIG/kernel.sh" "$name")
dir=$BUILD/kmod/${kernel##*/}
args=(W=1 KCFLAGS=-Werror CONFIG_DEBUG_INFO_BTF_MODULES= "$@")
! grep -qsx CONFIG_KUNIT=y "$kernel/build/.config" || args+=(CONFIG_SNOWFLAKE_KUNIT_TEST=m)
case $name in
arm64)	args+=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-) ;;
native*) args+=(ARCH=um) ;;
# Debian 11 built it with a compiler that Debian 12 does not have.
stock-5.10) args+=(CC=gcc-12) ;;
i386)	args+=(ARCH=i386) ;;
esac

# kbuild writes beside the sources, so each kernel gets a tree of links to them.
mkdir -p "$dir"
find "$dir" -type l -delete
(cd "$TOP" && find Kbuild dkms.conf kmod uapi -type f ! -name '*.o' ! -name '.*') |
	while read -r file; do
		mkdir -p "$dir/$(dirname "$file")"
		ln -s "$TOP/$file" "$dir/$file"
	done
[[ ${QUIET:-} ]] || say "  MODULE  $name"
make -s -C "$kernel/build/" M="$dir" "${args[@]}" modules

release=$(modinfo -F vermagic "$dir/snowflake.ko" | cut -d' ' -f1)
rm -rf "$out.tree"
modules=$out.tree/lib/modules/$release
install -D -m 644 -t "$modules" "$dir"/*.ko
if [[ -d $kernel/lib/modules ]]; then
	modprobe -C /dev/null -d "$kernel" -S "$release" -a --show-depends \
		virtio_pci virtio_blk virtio_net |
		awk '$1 == "insmod" { print $2 }' | sort -u | xargs -r cp -t "$modules"
fi
# What is built in decides how modprobe treats a soft dependency.
[[ ! -d $kernel/lib/modules ]] || cp -t "$modules" "$kernel/lib/modules/$release"/modules.builtin{,.modinfo}
touch "$modules"/modules.{order,builtin,builtin.modinfo}
depmod -b "$out.tree" "$release"
"$RIG/pack.sh" plain "$out"
