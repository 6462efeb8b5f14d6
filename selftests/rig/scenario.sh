# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests in shell that start servers and other programs in the background.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
. "$RIG/tap.sh"

# Seconds to wait for what should take a moment, on the slowest of machines.
PATIENCE=${PATIENCE:-90}

in_scratch()
{
	SCRATCH=$(mktemp -d)
	trap clean_scratch EXIT
	export XDG_STATE_HOME=$SCRATCH
	cd "$SCRATCH" || return
	"$@"
}

clean_scratch()
{
	local status=$? file

	set +e
	((status == 0)) || tail -n 8 "$SCRATCH"/*/log
	for file in "$SCRATCH"/*/pid; do
		[[ ! -s $file ]] || halt "${file%/pid}" KILL
	done
	rm -rf "$SCRATCH"
}

# scenario NAME COMMAND...: a check in a directory of its own. Whatever has a
# */pid there is killed afterwards. CASE, if set, picks checks by their command.
scenario()
{
	[[ $2 == "${CASE:-$2}" ]] || return 0
	check "$1" in_scratch "${@:2}"
}

# launch DIRECTORY COMMAND...: run it there in the background.
launch()
{
	mkdir -p "$1"
	: >"$1/log"
	(cd "$1" && exec "${@:2}" >>log 2>&1 </dev/null) &
	echo $! >"$1/pid"
}

# halt DIRECTORY [SIGNAL]: returns the status of what was launched there.
halt()
{
	local pid

	pid=$(<"$1/pid")
	rm "$1/pid"
	kill "-${2:-TERM}" "$pid" 2>/dev/null || true
	wait "$pid" 2>/dev/null
}

soon()
{
	eventually "$PATIENCE" "$@"
}

# frozen PID
frozen()
{
	[[ $(grep -h ^State: "/proc/$1"/task/*/status | sort -u | cut -f 2) == 'T (stopped)' ]]
}

# freeze PID: a server's other threads go on answering until one has taken the signal.
freeze()
{
	kill -STOP "$1"
	soon frozen "$1"
}

# logged DIRECTORY TEXT
logged()
{
	soon grep -qF -- "$2" "$1/log"
}

# Sets PORT to the first of ten in a row that are free, below the ephemeral ones.
find_ports()
{
	local taken

	while :; do
		PORT=$((20000 + SRANDOM % 1200 * 10))
		taken=$(printf ':%04X \n' $(seq "$PORT" $((PORT + 9))))
		grep -qsF "$taken" /proc/net/tcp /proc/net/tcp6 || return 0
	done
}

now_ms()
{
	date +%s%3N
}
