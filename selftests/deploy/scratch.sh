# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A scratch root: the native guest, with DKMS and two kernels' headers, and nothing of ours.
# One kernel is the guest's own, so what DKMS builds can be loaded. The other is too old.

. "$(dirname "${BASH_SOURCE[0]}")/../rig/scenario.sh"
. "$RIG/debian.sh"

OLD_KERNEL=4.18.0-553.el8_10.x86_64

# Only unpacked: installed, it would hook into this machine's own kernel updates.
unpack_dkms()
{
	apt_open bookworm amd64 "$1"
	apt_unpack "$1" dkms
}

# Runs the calling script again in the guest, and returns only there.
enter_scratch_root()
{
	local file

	if [[ ! ${SCRATCH_DKMS:-} ]]; then
		SCRATCH_DKMS=$(cached dkms unpack_dkms)
		SCRATCH_HEADERS=$("$RIG/kernel.sh" native)/build
		export SCRATCH_DKMS SCRATCH_HEADERS
		KERNEL=native LIMIT=2400 exec "$RIG/boot.sh" "${0@Q}"
	fi
	disposable || die "this would change a real system"

	# The guest comes with the product installed.
	while read -r file; do
		rm "$file"
	done < <(find "$BUILD/guest/product" ! -type d -printf '/%P\n')
	rm -rf /usr/src/snowflake-* /var/lib/dkms /usr/share/snowflake /etc/modprobe.d/*
	cp -a "$SCRATCH_DKMS"/{etc,usr,var} /

	mount -t tmpfs none /usr/lib/modules
	mkdir -p "/lib/modules/$(uname -r)" "/lib/modules/$OLD_KERNEL/build/include"
	ln -s "$SCRATCH_HEADERS" "/lib/modules/$(uname -r)/build"
	touch "/lib/modules/$(uname -r)"/modules.{order,builtin,builtin.modinfo}
	export ARCH=um PATH=/usr/local/bin:/usr/bin:/usr/sbin
	unset MAKEFLAGS MAKELEVEL
}

# The module that is installed loads, and the command draws from it.
gives_ids()
{
	same "$(dkms status snowflake | cut -d, -f2-)" " $(uname -r), $(uname -m): installed"
	modprobe snowflake machine_id=7 minor=243
	same $(($(snowflake gen) >> 12 & 1023)) 7
	snowflake status --check
	snowflake status | grep -x 'guarded *yes'
	rmmod snowflake
}

is_gone()
{
	same "$(dkms status)" ''
	same "$(find /lib/modules /usr/src -iname '*snowflake*')" ''
	fails type -P snowflake
}
