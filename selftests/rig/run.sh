#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh [--keep DIRECTORY [--passed NAME]...] [NAME COMMAND]... [--alone [NAME COMMAND]...]
#
# Runs suites that print TAP, and adds up their results. JOBS of them run side by side,
# until --alone. The results of those that pass are kept in DIRECTORY, which is named after
# the commit, and --passed takes a suite's results from there.

. "$(dirname "$0")/lib.sh"

# Most suites spend much of their time asleep.
jobs=${JOBS:-$(($(nproc) + 1))}
names=() kept=

# suite NAME COMMAND: a suite that runs beside others is shown when it ends.
suite()
{
	local log=$BUILD/logs/$1.tap start=$SECONDS command=$2 p f s

	[[ ! -e $BUILD/logs/$1.unbuilt ]] ||
		command="echo 1..1; echo 'not ok 1 it could not be built: see make suite-$1'"
	((jobs > 1)) || echo "== $1"
	{
		timeout --foreground 7200 bash -c "$command" </dev/null 2>&1 ||
			printf '\nBail out! %s exited with status %d\n' "$1" $?
	} | if ((jobs > 1)); then cat >"$log"; else tee "$log"; fi

	{
		flock 9
		((jobs == 1)) || { echo "== $1"; cat "$log"; }
		read -r p f s < <(awk -f "$RIG/verdict.awk" "$log")
		echo "$p $f $s $((SECONDS - start))" >"$log.counts"
		echo "== $1: ok $p, not ok $f, in $((SECONDS - start)) s"
	} 9<"$BUILD/logs"

	# The tree may have been edited since the run began.
	[[ $kept && ${kept##*/} == "$(clean_commit)" ]] || return 0
	rm -f "$kept/$1.tap.counts"
	((p == 0 || f > 0)) || install -D -m 644 -t "$kept" "$log" "$log.counts"
}

mkdir -p "$BUILD/logs"
if [[ ${1:-} == --keep ]]; then
	kept=$2
	shift 2
fi
while [[ ${1:-} == --passed ]]; do
	echo "== $2: has passed on this commit"
	names+=("$2")
	cp "$kept/$2".tap{,.counts} "$BUILD/logs"
	shift 2
done
(($# > 3)) || jobs=1
while (($#)); do
	if [[ $1 == --alone ]]; then
		wait
		jobs=1
		shift
		continue
	fi
	names+=("$1")
	rm -f "$BUILD/logs/$1.tap.counts"
	if ((jobs == 1)); then
		suite "$1" "$2"
	else
		while (($(jobs -pr | wc -l) >= jobs)); do wait -n || true; done
		# A background job would ignore these signals, and its tests with it.
		(trap - INT QUIT; suite "$1" "$2") &
	fi
	shift 2
done
wait

row()
{
	printf '%-24s %7s %7s %7s %7s\n' "$@"
}

passed=0 failed=0 skipped=0 seconds=0 bad=()
echo
row suite passed failed skipped seconds
for name in "${names[@]}"; do
	read -r p f s t <"$BUILD/logs/$name.tap.counts"
	row "$name" "$p" "$f" "$s" "$t"
	((f == 0)) || bad+=("$name")
	passed=$((passed + p)) failed=$((failed + f)) skipped=$((skipped + s)) seconds=$((seconds + t))
done
row total $passed $failed $skipped $seconds
echo

# A long run's reader may see only its end, so each failure is shown again with its cause.
for name in "${bad[@]}"; do
	echo "== $name"
	grep -aE -m 3 -B 25 '^ *(not ok [0-9]|Bail out!)' "$BUILD/logs/$name.tap" |
		grep -avE '^ *ok [0-9]' || true
done
((failed == 0)) || echo "Failed: ${bad[*]}. The logs are in $BUILD/logs."
((skipped == 0)) || echo "$skipped skipped, each marked SKIP in $BUILD/logs."
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
