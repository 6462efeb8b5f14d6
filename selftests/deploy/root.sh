#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Prints a directory with "disk", a Debian system that has nothing of ours
# installed, and the images of its two kernels. The second kernel lies ready in
# /root/kernel.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/debian.sh"

packages=(systemd-sysv udev dbus dkms linux-image-cloud-amd64 linux-headers-cloud-amd64
	  g++ make git pkg-config libcurl4-openssl-dev libjansson-dev libssl-dev libjson-c-dev
	  libcsv-dev libevent-dev libmicrohttpd-dev libpq-dev libzookeeper-st-dev
	  postgresql podman crun busybox-static socat)

# mmdebstrap runs this with the new root as $1.
# shellcheck disable=SC2016
customise='set -e
	chroot "$1" useradd -m user
	printf "%s\n" "[Service]" ExecStart=/serve.sh StandardInput=tty TTYPath=/dev/ttyS0 \
		"[Unit]" After=multi-user.target "[Install]" WantedBy=multi-user.target \
		>"$1/etc/systemd/system/serve.service"
	chroot "$1" systemctl enable serve.service
	chroot "$1" systemctl disable postgresql.service
	chroot "$1" systemctl mask serial-getty@ttyS0.service apt-daily.timer apt-daily-upgrade.timer
	chmod +x "$1/serve.sh"
	echo guest >"$1/etc/hostname"
	printf "127.0.0.1 localhost guest\n" >"$1/etc/hosts"
	# The kernels have the drivers of their root built in.
	chroot "$1" dpkg-divert --rename --divert /initramfs-hook /etc/kernel/postinst.d/initramfs-tools
	mkdir "$1/root/kernel"
	chroot "$1" apt-get -y -o Dir::Cache::archives=/root/kernel install --download-only \
		linux-image-6.12-cloud-amd64 linux-headers-6.12-cloud-amd64
	cp "$1"/boot/vmlinuz-* "$1/root/first"
	dpkg-deb --fsys-tarfile "$1"/root/kernel/linux-image-6.12.*.deb |
		tar -xO --wildcards "./boot/vmlinuz-*" >"$1/root/second"'

make_root()
{
	local list

	list=$(sources bookworm | sed 's/\[.*\] //')
	cd "$1"
	step "Building a Debian system, once, for some minutes" \
		mmdebstrap --variant=apt --include="${packages[*]}" \
		--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
		--customize-hook="upload '$RIG/serve.sh' /serve.sh" --customize-hook="$customise" \
		--customize-hook='copy-out /root/first /root/second .' \
		bookworm root.tar "$list"
	step "Writing its disk" fakeroot sh -ec \
		'mkdir root; tar -C root --numeric-owner -xpf root.tar; mke2fs -q -t ext4 -d root disk 8G'
	chmod -R u+w root
	rm -rf root root.tar
}

cached "system-$(digest "$0" "$RIG/serve.sh")" make_root
