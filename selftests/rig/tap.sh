# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP for tests in shell, on the host or in a guest. The plan comes last, so a
# script that dies early has none and fails.

tap_count=0 tap_failed=0

# A sanitizer's finding must not look like a refusal.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

# crashed STATUS: is it that of a sanitizer, a missing program or a signal? SIGPIPE
# is how many a pipeline ends.
crashed()
{
	(($1 == 99 || ($1 >= 126 && $1 <= 192 && $1 != 141)))
}

# tap_error COMMAND LINE STATUS...: a check's trap for errors. The shell drops the status
# of a $(...) in an argument, so an error in a subshell is noted in a file. The note
# holds $!, in which a background job differs from its parent.
tap_error()
{
	local statuses=("${@:3}") status

	echo "failed: $1 (line $2)" >&2
	((BASH_SUBSHELL > tap_level)) || return 0
	# To find nothing is an answer.
	[[ $1 != grep\ * || ${statuses[-1]} != 1 ]] || unset 'statuses[-1]'
	for status in "${statuses[@]}"; do
		if crashed "$status"; then
			echo "status $status from: $1 (line $2)" >>"$tap_log.crashes"
		elif ((status)); then
			echo "<${!:-0}>" >>"$tap_log.errors"
		fi
	done
}

# Was there an error in a $(...) since this was last asked?
tap_lost_error()
{
	local errors

	[[ ${tap_log:-} && -s $tap_log.errors ]] || return 1
	errors=$(<"$tap_log.errors")
	: >"$tap_log.errors"
	[[ $errors == *"<${!:-0}>"* ]]
}

# check NAME COMMAND...: passes if the command does, in a subshell that stops at
# the first error, and if nothing crashed in a $(...) or a background job. Lines of its
# output that begin with "# " are always shown, the rest only on failure.
check()
{
	local name=$1 tap_log tap_level=$((BASH_SUBSHELL + 1)) status options=$-
	shift

	tap_log=$(mktemp)
	set +e
	(
		set -eE -o pipefail
		trap 'tap_error "$BASH_COMMAND" $LINENO "${PIPESTATUS[@]}"' ERR
		"$@"
	) >"$tap_log" 2>&1
	status=$?
	[[ $options != *e* ]] || set -e
	if [[ -e $tap_log.crashes ]]; then
		cat "$tap_log.crashes" >>"$tap_log"
		status=1
	fi

	tap_count=$((tap_count + 1))
	if ((status == 0)); then
		grep -a '^# ' "$tap_log" || true
		echo "ok $tap_count $name"
	else
		tail -n 60 "$tap_log" | awk '{ print "# " $0 }'
		echo "not ok $tap_count $name"
		tap_failed=$((tap_failed + 1))
	fi
	rm -f "$tap_log"{,.crashes,.errors}
}

# skip NAME REASON
skip()
{
	tap_count=$((tap_count + 1))
	echo "ok $tap_count $1 # SKIP $2"
}

# A script's last command: its status says whether every check passed.
finish()
{
	echo "1..$tap_count"
	((tap_failed == 0))
}

# skip_all REASON: ends the script with kselftest's status for a skip.
skip_all()
{
	skip "${0##*/}" "$1"
	finish
	exit 4
}

# May a test reload the module, step the clock or change a grant here? Only our
# guests say yes.
disposable()
{
	[[ ${SNOWFLAKE_TEST_DISPOSABLE:-} == 1 ]]
}

unload()
{
	[[ ! -d /sys/module/snowflake ]] || eventually 90 rmmod snowflake
}

# load PARAMETER...
load()
{
	unload
	modprobe snowflake "$@"
}

# same GOT WANTED: no output counts only from commands that succeeded.
same()
{
	if tap_lost_error && [[ -z $2 ]]; then
		echo 'there is no output because a command failed' >&2
		return 1
	fi
	[[ $1 == "$2" ]] && return
	printf 'got:    %s\nwanted: %s\n' "$1" "$2" >&2
	return 1
}

# contains TEXT PART
contains()
{
	tap_lost_error || true
	[[ $1 == *"$2"* ]] && return
	printf 'got:     %s\nwithout: %s\n' "$1" "$2" >&2
	return 1
}

# fails COMMAND...: the command ends with an error of its own choosing. Anything else
# gets the status of a crash, which fails the check even from inside a $(...).
fails()
{
	local status=0

	"$@" || status=$?
	case $1:$status in
	timeout:124 | timeout:143) return 0 ;;
	*:0 | *:124 | *:141 | grep:2) ;;
	*)	crashed $status || return 0 ;;
	esac
	echo "should have failed, but its status is $status: $*" >&2
	return 99
}

# eventually SECONDS COMMAND...
eventually()
{
	local deadline=$((SECONDS + $1))
	shift

	until "$@"; do
		((SECONDS < deadline)) || { echo "timed out: $*" >&2; return 1; }
		sleep 0.1
	done
}

# prints_ids COMMAND...: four rising ids of machine 7. If the device is here, they are new.
prints_ids()
{
	local each ids before=0

	[[ ! -e /dev/snowflake ]] || before=$(</dev/snowflake)
	ids=$("$@")
	printf '%s\n' "$before" "$ids" | sort -cnu
	((before == 0)) || ((${ids##*$'\n'} < $(</dev/snowflake)))
	same "$(for each in $ids; do echo $((each >> 12 & 1023)); done | xargs)" '7 7 7 7'
}
