# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The last release, built from the history, for scripts that have read lib.sh and tap.sh.

LAST_RELEASE=1a62799fb84e

# Ends the script in a copy that lacks it, such as a shallow clone.
need_release()
{
	git -C "$TOP" cat-file -e $LAST_RELEASE 2>/dev/null && return
	skip 'the last release' 'it is not in the history of this checkout'
	finish
	exit
}

# build_released_debs DIRECTORY
build_released_debs()
(
	DEBFULLNAME=$(git -C "$TOP" log -1 --format=%cn)
	DEBEMAIL=$(git -C "$TOP" log -1 --format=%ce)
	export DEBFULLNAME DEBEMAIL
	unset BUILD MAKEFLAGS MAKELEVEL WERROR

	git -C "$TOP" archive --prefix=tree/ $LAST_RELEASE | tar -x -C "$1"
	step "Building release $LAST_RELEASE" make -C "$1/tree" -j"$(nproc)" deb
	mv "$1"/tree/.build/deb/*.deb "$1"
	rm -r "$1/tree"
)
