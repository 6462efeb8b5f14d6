#!/bin/sh
# SPDX-License-Identifier: MIT
#
# rpm.sh VERSION TARBALL DIR [PART...]: build the RPM packages in DIR, without those parts.

set -eu
version=$1 tarball=$2 dir=$3 here=$(dirname "$0")/rpm
shift 3

for part; do
	shift
	set -- "$@" --without "${part#snowflake-}"
done
# Where rpm is a guest, it has neither a list of packages nor Fedora's macros.
rpm -q rpm >/dev/null 2>&1 || set -- "$@" --nodeps --load "$here/debian.macros"

packager=$(rpm --eval '%{?packager}')
: "${packager:=$(git log -1 --format='%cn <%ce>')}"
packager=$(printf %s "$packager" | sed 's/%/%%/g')

rm -rf "$dir"
mkdir -p "$dir/work"
{
	sed "s/@VERSION@/$version/" "$here/dev-snowflake.spec.in"
	printf '* %s %s - %s-1\n- Version %s\n' "$(LC_ALL=C date -u '+%a %b %d %Y')" \
		"$packager" "$version" "$version"
} >"$dir/dev-snowflake.spec"

env -u BUILD -u MAKEFLAGS -u MAKELEVEL rpmbuild -ba "$@" --define "packager $packager" \
	--define "_topdir $dir/work" --define "_sourcedir $(dirname "$tarball")" \
	--define "_rpmdir $dir" --define '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
	--define "_srcrpmdir $dir/source" "$dir/dev-snowflake.spec"
ls "$dir"/*.rpm
