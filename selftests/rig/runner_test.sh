#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every way for a suite to go wrong fails the run, and only a real pass spares it the next.

. "$(dirname "$0")/lib.sh"
. "$RIG/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$BUILD/guest" "$scratch/guest"

# ends LAST_LINE CAUSE COMMAND [NAME COMMAND]...
ends()
{
	local output status=0

	output=$(BUILD=$scratch "$RIG/run.sh" suite "${@:3}" 2>&1) || status=$?
	same "${output##*$'\n'}" "$1"
	contains "$output" "$2"
	if [[ $1 == *' 0 failed' && $1 != '0 '* ]]; then
		same "$status" 0
	else
		same "$status" 1
	fi
}

passes_on()
{
	local output status=0

	cd "$scratch"
	mkdir 'kept, too'
	# shellcheck disable=SC2016 # the guest expands these
	output=$("$RIG/with-module" -p 'machine_id=9 layout=js53' -w 'kept, too' bash -c \
		'echo "$1"; cat /dev/snowflake | tee lost >"kept, too/id"; echo oh >&2; exit 3' - 'a  $b' \
		2>errors) || status=$?
	same "$status $output $(<errors)" "3 a  \$b oh"
	same $(($(<'kept, too/id') >> 7 & 31)) 9
	[[ ! -e lost ]]
}

# verdict RESULT COMMANDS: what tap.sh makes of a check.
verdict()
{
	local output

	output=$(bash -uc ". $RIG/tap.sh; crash() { sh -c 'kill -SEGV \$\$'; }; try() { $2; }; check it try")
	same "${output##*$'\n'}: $2" "$1 1 it: $2"
}

# shellcheck disable=SC2016 # the inner shell expands these
wrong_reasons()
{
	local commands

	for commands in 'fails true' 'fails crash' 'fails no-such-program' 'fails /etc/passwd' \
		'fails sh -c "exit ${ASAN_OPTIONS#*=}"' 'fails env timeout 0.01 sleep 9' \
		'fails grep word /no/such/file' 'contains "$(fails echo no)" no' \
		'same "$(false)" ""' 'same "$(crash)" ""' 'same "$(false)$(true)" ""' \
		'same "$(false)" "$(false)"' 'same "$(false | sort)" ""' 'same "$(false | grep a)" ""' \
		'same "$(crash | wc -l)" 0' 'contains "$(echo no; crash)" no' \
		'sleep 0 & same "$(false)" ""' 'cmp <(crash) /dev/null; wait $! || true'; do
		verdict 'not ok' "$commands"
	done
}

# shellcheck disable=SC2016
right_reasons()
{
	local commands

	for commands in 'fails false' 'fails timeout 0.01 sleep 9' 'fails grep word /dev/null' \
		'same "$(echo a | grep b)" ""' 'same "$(yes | head -n 1)" y' \
		'contains "$(echo no; false)" no; same "$(true)" ""' \
		'out=$(crash) || true; same "$out" ""' 'false || same "$(true)" ""' \
		'{ false; true; } & wait; same "$(true)" ""'; do
		verdict ok "$commands"
	done
}

# A QEMU whose first TIMES guests show an int3 oops with MODULES loaded, and end.
# flaky_qemu TIMES MODULES
flaky_qemu()
{
	mkdir -p "$scratch/bin"
	: >"$scratch/boots"
	install /dev/stdin "$scratch/bin/qemu-system-x86_64" <<-EOF
	#!/bin/bash
	echo >>$scratch/boots
	((\$(wc -l <$scratch/boots) <= $1)) || exec $(command -v qemu-system-x86_64) "\$@"
	printf '[    1.2] %s\r\n' 'Oops: int3: 0000 [#1] PREEMPT SMP NOPTI' 'Modules linked in:$2'
	EOF
	export PATH=$scratch/bin:$PATH KERNEL=stock CPUS=1
}

# boots TIMES MODULES JOB COUNT LAST_LINE CAUSE
boots()
{
	flaky_qemu "$1" "$2"
	ends "$5" "$6" "$RIG/boot.sh ${3@Q}"
	same "$(wc -l <"$scratch/boots")" "$4"
}

driven_guest()
{
	. "$RIG/guest.sh"
	GUESTS=$scratch/guests
	trap guests_clean EXIT
	flaky_qemu 1 ''
	guest_start a
	same "$(guest_run a 'echo here')" here
}

# A repository with our rules and two suites. Each notes in $diary when it is built and run,
# and fails to build or to pass while there is a file such as $diary.build-a or $diary.run-a.
small_project()
{
	cd "$(mktemp -d -p "$scratch")"
	diary=$PWD.diary
	(cd "$TOP" && cp -r --parents Makefile dkms.conf .gitignore selftests/{build.mk,rig} "$OLDPWD")
	install -D /bin/true userspace/deploy/apt-install.sh
	touch userspace/build.mk
	sed -i '/call suite/d' selftests/rig/build.mk
	cat >>selftests/rig/build.mk <<-EOF
	\$(call suite,TESTS,a,build-a,./note run-a)
	\$(call suite,SLOW_TESTS,b,build-b,./note run-b)
	build-a build-b: ; @./note \$@ >/dev/null
	EOF
	install /dev/stdin note <<-EOF
	#!/bin/bash -e
	echo \$1 >>$diary; printf '1..2\nok 1\nok 2 # SKIP\n'
	[[ \$1 != "\$EDIT_IN" ]] || touch edited
	[[ ! -e $diary.\$1 ]]
	EOF
	git init -q
	commit
}

commit()
{
	git add .
	git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m test
}

# makes ARGUMENTS WORK LAST_LINE: WORK is all that make builds and runs.
makes()
{
	local status=0

	: >"$diary"
	# shellcheck disable=SC2086 # several arguments
	output=$(env -i PATH="$PATH" HOME="$scratch" make $1) || status=$?
	same "$(sort "$diary" | xargs), ${output##*$'\n'}" "$2, $3"
	same $status "$([[ $3 == *' 0 failed' ]] && echo 0 || echo 2)"
}

resumes()
{
	small_project
	makes test 'build-a run-a' '1 passed, 0 failed'
	makes test-all 'build-b run-b' '2 passed, 0 failed'
	makes test-all '' '2 passed, 0 failed'
	same "$(grep -A 3 '^suite' <<<"$output" | sed 's/ [0-9]*$//' | xargs)" \
		'suite passed failed skipped seconds a 1 0 1 b 1 0 1 total 2 0 2'
	makes 'test-ci ONLY=b' 'build-b run-b' '1 passed, 0 failed'
	touch "$diary.run-a"
	makes test 'build-a run-a' '1 passed, 1 failed'
	makes test-all 'build-a run-a' '2 passed, 1 failed'
}

other_passes()
{
	local all=('build-a build-b run-a run-b' '2 passed, 0 failed')

	small_project
	makes 'test-all CASE=one' "${all[@]}"
	makes 'test-all EDIT_IN=build-a' "${all[@]}"
	makes test-all "${all[@]}"
	rm edited
	makes test-all "${all[@]}"
	touch edited
	makes test-all "${all[@]}"
	commit
	makes test-all "${all[@]}"
}

fails_alone()
{
	small_project
	touch "$diary.build-a"
	makes test-all 'build-a build-b run-b' '1 passed, 1 failed'
	contains "$output" 'could not be built: see make suite-a'
	rm "$diary.build-a"
	makes test-all 'build-a run-a' '2 passed, 0 failed'
}

good='echo 1..1; echo ok 1'

check 'nested results count once' ends '2 passed, 0 failed' '' \
	'printf "1..1\n    1..2\n    ok 1\n    ok 2\nok 1\n"'
check 'a not ok' ends '0 passed, 1 failed' 'not ok' 'printf "1..1\n    1..1\n    not ok 1\nok 1\n"'
check 'a missing result' ends '1 passed, 1 failed' '2 were planned' 'printf "1..2\nok 1\n"'
check 'a missing inner result' ends '1 passed, 1 failed' '2 were planned' \
	'printf "1..1\n    1..2\n    ok 1\nok 1\n"'
check 'no output' ends '0 passed, 1 failed' 'no plan' true
check 'nothing but skips' ends '0 passed, 0 failed' skipped 'printf "1..1\nok 1 # SKIP\n"'
check 'a bad exit status' ends '1 passed, 1 failed' 'status 3' "$good; exit 3"
check 'one bad suite among those side by side' ends '2 passed, 1 failed' 'Failed: third' \
	"$good" second "$good" third 'echo 1..1; echo not ok 1'
check 'a failure and its cause are shown again after the table' ends '1 passed, 1 failed' \
	$'== suite\n# why\nnot ok 2\nFailed' 'printf "ok 1\n# why\nnot ok 2\n1..2\n"'
check 'test-all does only what has not passed, and its table has it all' resumes
check 'a pass with other settings, an edited tree or another commit does not count' other_passes
check 'a suite that cannot be built fails alone' fails_alone
for kernel in native stock; do
	guest="KERNEL=$kernel CPUS=1 $RIG/boot.sh"
	check "a hang, $kernel" ends '1 passed, 1 failed' 'the guest hung' "$good; LIMIT=1 $guest 'sleep 1000'"
	check "a kernel warning, $kernel" ends '1 passed, 1 failed' kernel-warning \
		"$guest '$good; echo \"WARNING: CPU: 0\" >/dev/kmsg'"
done
check "QEMU's int3 during the boot is tried again" boots 1 '' "$good" 2 '1 passed, 0 failed' again
check 'so it is for a guest that is driven from outside' driven_guest
check 'but not for ever' boots 9 '' "$good" 3 '0 passed, 2 failed' 'Oops: int3'
check 'nor with a module loaded' boots 1 ' snowflake(O)' "$good" 1 '0 passed, 2 failed' 'Oops: int3'
check 'a panic after the load fails, whatever it says' boots 0 '' "modprobe snowflake machine_id=7; $good
	echo 'Oops: int3: 0000'; echo 'Modules linked in:'; stty sane; echo c >/proc/sysrq-trigger" \
	1 '1 passed, 1 failed' 'Kernel panic'
check 'a crash, a missing program or a silent failure passes no check' wrong_reasons
check 'a refusal or an empty answer does' right_reasons
check "a script's own status tells of a failed check" \
	fails bash -c ". $RIG/tap.sh; check bad false; check good true; finish"
check "so does that of a guest's list of tests" fails env KERNEL=native "$RIG/boot.sh" run-tests.sh missing
check 'with-module passes on arguments, output and status, and only the writes asked for' passes_on
finish
