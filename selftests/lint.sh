#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lint.sh CHECK [COMPILER FLAG...]: one of the checks of C and shell that
# "make lint" runs. FILES narrows it to some git pathspecs.

. "$(dirname "$0")/rig/lib.sh"
cd "$TOP"
# The packaged linters, and the Python that has their modules.
PATH=/usr/bin:$PATH

# files PATTERN: the project's files whose names match.
files()
{
	local only

	read -ra only <<<"${FILES:-}"
	git ls-files --cached --others --exclude-standard -- "${only[@]}" | { grep -E "$1" || true; }
}

user_c='^(userspace|selftests)/.*\.[ch]$'

say "  LINT    $1"
case $1 in
checkpatch)
	# BIT() is not for uapi headers, and a macro that pastes its argument evaluates none.
	# Its check of licence names works only in a git clone of the kernel: GIT_DIR skips it.
	files '^(kmod|uapi)/.*\.[ch]$' | GIT_DIR=/nonexistent xargs -r -P "$(nproc)" -n 8 \
		"$BUILD/linux/scripts/checkpatch.pl" --root "$BUILD/linux" --quiet --strict \
		--show-types --ignore BIT_MACRO,MACRO_ARG_REUSE --file
	;;
sparse)
	"$RIG/module.sh" stock "$BUILD/guest/sparse.cpio" C=2 CF=-Wsparse-error
	;;
clang-format)
	files "$user_c" | xargs -r clang-format --dry-run --Werror
	;;
clang-tidy)
	# The bindings and the extension need their runtimes' headers, and have checks of their own.
	files "$user_c" | sed -n '\|^userspace/bindings/|d; \|^userspace/postgresql/|d; /floor\.c$/d; /\.c$/p' |
		xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- "${@:2}" 2>&1 |
		sed '/warnings* generated\.$/d'
	;;
shellcheck)
	files . | xargs -r awk 'FNR > 4 { nextfile }
		/^(#!\/bin\/(ba)?sh|# shellcheck shell=)/ { print FILENAME; nextfile }' |
		xargs -r -P "$(nproc)" -n 16 shellcheck -x
	;;
esac
