#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# boot.sh [COMMANDS]: run shell commands in a fresh guest, or open a prompt
# there. It fails if they do, if the kernel complains, or if the guest hangs.
# guest.sh lists the variables that shape the guest.

. "$(dirname "$0")/lib.sh"
. "$RIG/guest.sh"

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

if [[ ${KERNEL:-} == native* ]]; then
	. "$RIG/native.sh"
	(($#)) || die "the native guest has no prompt: give it commands"
	native_run "$*" "$dir"
	exit
fi

if (($# == 0)); then
	say "Try: modprobe snowflake machine_id=7; cat /dev/snowflake"
	say "Leave with exit. The guest is stopped after an hour."
	LIMIT=3600 INTERRUPT=off qemu_command "PS1='guest# ' setsid cttyhack bash --norc" "$dir"
	"${QEMU[@]}"
	exit
fi

# QEMU's alarm clock cannot end every suspend. So a guest asks to be woken,
# and after a while gets a key press every second until it speaks again.
attend()
{
	local line waker=

	while IFS= read -r line; do
		[[ -z $waker ]] || kill "$waker"
		waker=
		echo "${line%$'\r'}"
		if [[ $line == *'# wake me'* ]]; then
			{
				sleep 4
				while sleep 1 && [[ -p $dir/keys ]]; do echo; done
			} 1<>"$dir/keys" 2>&1 &
			waker=$!
		fi
	done
}

qemu_command "$*" "$dir"
mkfifo "$dir/keys"
for try in 1 2 3; do
	status=0
	"${QEMU[@]}" <>"$dir/keys" | attend | tee "$dir/console" |
		sed -u '0,/# guest is up/d; /^# guest status: /,$d' || status=$?
	boot_again "$dir/console" $try || break
done
grep -aq '# guest is up' "$dir/console" || cat "$dir/console" >&2
result=$(sed -n 's/^# guest status: //p' "$dir/console")
((status != 124)) || die "the guest hung, and was stopped after ${LIMIT:-600} s"
[[ $result ]] || die "the guest died before it had finished"
[[ $result == 0 ]] || die "the guest ended with status $result"
