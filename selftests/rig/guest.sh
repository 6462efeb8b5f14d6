# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Starting QEMU, for scripts that have read lib.sh. These variables shape a guest:
#
#   KERNEL    a name that kernel.sh knows       CPUS      virtual CPUs
#   LIMIT     seconds until it is killed        ICOUNT    1: time counts instructions
#   APPEND    more kernel arguments             PROGRAMS  their machine, if not this one
#   SYSTEM    a kernel image that boots from a disk of its own, with no initramfs

# part NAME: that piece of the initramfs, built for PROGRAMS if there is one.
part()
{
	local foreign=$BUILD/guest/$1-${PROGRAMS:-}.cpio

	[[ -e $foreign ]] && echo "$foreign" || echo "$BUILD/guest/$1.cpio"
}

# qemu_command JOB DIR: set the array QEMU to a guest that runs the shell
# commands JOB, with its console on standard input and output.
qemu_command()
{
	local name=${KERNEL:-stock} kernel append
	# QEMU 7.2's cmpxchg16b can leave garbage in EFLAGS, which crashes a kernel
	# while it brings CPUs up after a suspend. The other two only slow it down.
	local accel=(-accel "tcg,thread=multi" -cpu "max,cx16=off,erms=off,la57=off")
	local system=(qemu-system-x86_64)

	# Messages stay in the log, where they cannot tear a line of results.
	append='loglevel=1 log_buf_len=4M panic=-1 oops=panic panic_on_warn=1 panic_print=0x20'
	# QEMU translates a library again for each address that it is mapped at.
	append+=' norandmaps'
	if [[ $name == arm64 ]]; then
		system=(qemu-system-aarch64 -machine virt)
		accel=(-accel "tcg,thread=multi" -cpu cortex-a57)
		append+=' console=ttyAMA0'
	else
		# An emulated timer can be late for the kernel's check of it at boot.
		append+=' console=ttyS0 no_timer_check'
		# A key press ends a suspend to RAM.
		system+=(-global serial.wakeup=on)
		# With or without the module, a KCSAN kernel resets on resume from RAM,
		# and in a guest with 16 emulated CPUs one of them often runs wild.
		if [[ $name == kcsan ]] || ((${CPUS:-4} > 4)); then
			system+=(-global PIIX4_PM.disable_s3=1)
		fi
		if [[ ${ICOUNT:-} ]]; then
			accel=(-accel tcg -cpu max -icount "shift=0,sleep=off")
		elif [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
			# /dev/kvm alone is no proof: nested, it can hang the guest.
			accel=(-accel kvm -cpu host)
		fi
	fi

	QEMU=(timeout --foreground -k 5 "${LIMIT:-600}" "${system[@]}" "${accel[@]}"
	      -smp "${CPUS:-4}" -m 1024 -nodefaults -nic none -display none -no-reboot
	      -chardev "stdio,id=console,signal=${INTERRUPT:-on}" -serial chardev:console
	      -append "$append ${APPEND:-}")
	if [[ ${SYSTEM:-} ]]; then
		QEMU+=(-kernel "$SYSTEM")
		return
	fi

	kernel=$("$RIG/kernel.sh" "$name")
	printf '%s\n' "$1" >"$2/job"
	{
		cat "$(part root)"
		[[ $name == builtin ]] || cat "$BUILD/guest/modules-$name.cpio"
		[[ ! -e $(part tests) ]] || cat "$(part tests)"
		echo job | cpio -D "$2" -o -H newc --quiet
	} >"$2/initrd"
	QEMU+=(-kernel "$kernel/image" -initrd "$2/initrd")
}

# boot_again CONSOLE TRY: QEMU 7.2 with several threads can run a breakpoint that the
# booting kernel has already patched away, and the kernel then panics. That is worth
# up to three tries, but only if no job had begun and no module was loaded.
boot_again()
{
	(($2 < 3)) && ! grep -aq '# guest is up' "$1" && grep -aq 'int3: 0000' "$1" &&
		grep -aqE 'Modules linked in:\s*$' "$1" &&
		say "# QEMU's int3 fault ended the boot: trying again"
}

# The rest is for tests that drive guests from outside. GUESTS names a scratch
# directory, in which each guest has its own.

# guest_start NAME [QEMU ARGUMENT...]: boot or restore a guest, and wait until it
# takes commands.
guest_start()
{
	local name=$1 dir=$GUESTS/$1
	shift

	rm -rf "$dir"
	mkdir -p "$dir"
	mkfifo "$dir/input" "$dir/monitor.in"
	touch "$dir/monitor.out" "$dir/console"
	qemu_command "$(<"$RIG/serve.sh")" "$dir"
	"${QEMU[@]}" -pidfile "$dir/pid" -monitor "pipe:$dir/monitor" "$@" \
		<>"$dir/input" >"$dir/console" 2>&1 &
	echo $! >"$dir/parent"
	disown
	if [[ " $* " != *" -incoming "* ]]; then
		guest_await "$name" 0 '@ready' 2>"$dir/errors" && return
		boot_again "$dir/console" "${boot_try:-1}" || { cat "$dir/errors" >&2; return 1; }
		boot_try=$((${boot_try:-1} + 1)) guest_start "$name" "$@"
		return
	fi
	# What is typed before the restore has finished is lost.
	until grep -aq 'VM status: running' "$dir/monitor.out"; do
		kill -0 $! || { cat "$dir/console" >&2; return 1; }
		guest_monitor "$name" 'info status'
		sleep 0.2
	done
}

# guest_await NAME OFFSET PATTERN: wait for it on the console, past OFFSET bytes.
guest_await()
{
	local dir=$GUESTS/$1 alive=1

	until grep -aq "$3" <(tail -c "+$(($2 + 1))" "$dir/console"); do
		if ((!alive)); then
			tail -n 40 "$dir/console" >&2
			say "guest $1 is gone"
			return 1
		fi
		kill -0 "$(<"$dir/parent")" 2>/dev/null || alive=0
		sleep 0.05
	done
}

# guest_run NAME COMMANDS: run them in the guest's one shell, with their output
# and their status.
guest_run()
{
	local dir=$GUESTS/$1 token=$RANDOM$RANDOM$BASHPID offset

	offset=$(stat -c %s "$dir/console")
	echo "$token $(base64 -w0 <<<"$2")" 1<>"$dir/input"
	guest_await "$1" "$offset" "^@$token [0-9]" || return
	tail -c "+$((offset + 1))" "$dir/console" |
		awk -v end="@$token" '$1 == end { status = $2; done = 1 }
				      !done && $0 != "" { print }
				      END { exit status }'
}

# guest_monitor NAME COMMAND: send it to QEMU's monitor.
guest_monitor()
{
	echo "$2" 1<>"$GUESTS/$1/monitor.in"
}

# guest_snapshot NAME FILE: save the running guest and let it go on. Restore it
# with guest_start OTHER -incoming "exec:cat FILE" and the same devices.
guest_snapshot()
{
	local replies=$GUESTS/$1/monitor.out before deadline=$((SECONDS + 120))

	before=$(stat -c %s "$replies")
	guest_monitor "$1" 'migrate_set_parameter max-bandwidth 10G'
	guest_monitor "$1" 'migrate_set_parameter downtime-limit 60000'
	guest_monitor "$1" "migrate \"exec:cat >'$2.part' && mv '$2.part' '$2'\""
	guest_monitor "$1" 'info migrate'
	until [[ -e $2 ]] && grep -aq 'status:.*completed' <(tail -c "+$((before + 1))" "$replies"); do
		((SECONDS < deadline)) || { say "no snapshot of $1"; return 1; }
		sleep 0.1
	done
	guest_monitor "$1" cont
}

# guest_kill NAME: pull the plug.
guest_kill()
{
	local dir=$GUESTS/$1

	[[ -s $dir/pid ]] || return 0
	kill -KILL "$(<"$dir/pid")" 2>/dev/null || true
	tail --pid="$(<"$dir/pid")" -s 0.05 -f /dev/null
	rm -f "$dir/pid"
}

# guest_stop NAME: power off, and fail if its kernel has complained.
guest_stop()
{
	echo "stop $(base64 <<<'exit 0')" 1<>"$GUESTS/$1/input"
	guest_await "$1" 0 '^# guest status: 0' && guest_kill "$1"
}

# For a trap on EXIT.
guests_clean()
{
	local dir

	for dir in "$GUESTS"/*/; do
		guest_kill "$(basename "$dir")"
	done
	rm -rf "$GUESTS"
}
