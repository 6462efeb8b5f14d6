# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The start of a host test of the command, whose directory is the first argument.
# The test runs in a scratch directory.

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$(cd "$1" && pwd):$PATH

. "$TOP/selftests/rig/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# refused STATUS WORDS COMMAND...: what it printed is left in out and err.
refused()
{
	local status=0

	"${@:3}" >out 2>err || status=$?
	contains "$(<err)" "$2"
	same "$status" "$1"
}

# quiet COMMAND...: it succeeds, and prints nothing at all.
quiet()
{
	refused 0 '' "$@"
	same "$(cat out err)" ''
}

decode()
{
	snowflake decode --layout twitter "$@"
}

# documents PROGRAM DIRECTORY: each option in its --help is completed, and is in its manual page.
documents()
{
	local word

	# shellcheck source=/dev/null
	. "$TOP/userspace/$2/completion.bash"
	"_${1//-/_}" "$1" -- "$1"
	same "$(printf '%s\n' "${COMPREPLY[@]}" | sort)" "$("$1" --help | grep -oE -- '--[a-z-]+' | sort -u)"
	for word in "${COMPREPLY[@]}"; do
		grep -qF -- "${word//-/\\-}" "$TOP/userspace/man/$1.1"
	done
	same "$("$1" --version)" "$1 $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"
}
