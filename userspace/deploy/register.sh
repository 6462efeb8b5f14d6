#!/bin/sh
# SPDX-License-Identifier: MIT
#
# register.sh prepare VERSION FILE... | add SOURCE VERSION | remove | refresh
#
# From the top of the tree, tells DKMS and the running system about files that
# "make install" has copied. It never loads or unloads the module.

set -eu
PATH=$PATH:/usr/sbin:/sbin
supported=$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' dkms.conf)

die()
{
	echo "$*" >&2
	exit 1
}

# need WHAT DEBIAN-PACKAGE RPM-PACKAGE
need()
{
	command -v apt-get >/dev/null || die "$1: sudo dnf install $3"
	die "$1: sudo apt-get install $2"
}

# The kernels that have headers. The next one to boot may be installed already.
all_kernels()
{
	for build in /lib/modules/*/build; do
		[ ! -d "$build" ] || basename "${build%/build}"
	done
}

kernels()
{
	all_kernels | grep -E "$supported" || true
}

registered_versions()
{
	dkms status -m snowflake | sed -n 's|^snowflake[/,] *\([^,:]*\).*|\1|p' | sort -u
}

check_ours()
{
	[ "$(id -u)" = 0 ] || die "This needs root: use sudo, or set DESTDIR."
	! dpkg -S '/usr/src/snowflake-*/dkms.conf' >/dev/null 2>&1 ||
		die "The snowflake-dkms package is installed: use apt, or purge it first."
	! rpm -q snowflake-dkms >/dev/null 2>&1 ||
		die "The snowflake-dkms package is installed: use dnf, or remove it first."
}

check_kernels()
{
	[ -n "$(all_kernels)" ] ||
		need "No kernel headers" "linux-headers-$(uname -r)" "kernel-devel-$(uname -r)"
	for kernel in $(all_kernels | grep -vE "$supported"); do
		echo "Skipping $kernel: the module needs Linux 5.10 or later." >&2
	done
	[ -n "$(kernels)" ] || die "No kernel with headers is new enough. Nothing was changed."
}

# trial VERSION FILE...: build in a DKMS tree of our own, which stays if that fails.
trial()
{
	version=$1 scratch=$(mktemp -d)
	shift

	mkdir "$scratch/tree" "$scratch/snowflake-$version"
	cp --parents "$@" "$scratch/snowflake-$version"
	for kernel in $(kernels); do
		dkms build --dkmstree "$scratch/tree" --sourcetree "$scratch" \
			-m snowflake -v "$version" -k "$kernel" ||
			die "The new module does not build for $kernel. The installed one stays."
	done
	rm -rf "$scratch"
}

remove()
{
	for version in $(registered_versions); do
		dkms remove -m snowflake -v "$version" --all
		rm -rf "/usr/src/snowflake-$version"
	done
}

action=$1
shift
case $action in
prepare)
	# Before the old module goes, see that a new one can be built.
	check_ours
	command -v dkms >/dev/null || need "DKMS is missing" dkms dkms
	check_kernels
	[ -z "$(registered_versions)" ] || trial "$@"
	remove
	;;
add)
	dkms add "$1"
	failed=
	for kernel in $(kernels); do
		dkms install -m snowflake -v "$2" -k "$kernel" || failed="$failed $kernel"
	done
	[ -z "$failed" ] || die "The module is not installed for:$failed"
	;;
remove)
	check_ours
	! command -v dkms >/dev/null || remove
	;;
refresh)
	ldconfig
	if [ -d /run/systemd/system ]; then
		systemctl daemon-reload
		udevadm control --reload || true
	fi
	;;
esac
