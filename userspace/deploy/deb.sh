#!/bin/sh
# SPDX-License-Identifier: MIT
#
# deb.sh VERSION TARBALL DIR [PART...]: build the Debian packages in DIR, without those parts.

set -eu
version=$1 tarball=$2 dir=$3
shift 3

# Whoever builds the packages maintains them, or else the latest committer.
maintainer="${DEBFULLNAME:-$(git log -1 --format=%cn)} <${DEBEMAIL:-$(git log -1 --format=%ce)}>"
for part; do
	export DEB_BUILD_PROFILES="${DEB_BUILD_PROFILES:-} pkg.dev-snowflake.no$part"
done
# The extension's package is named after the series that it is built for.
series=$(pg_config --version 2>/dev/null | sed 's/[^0-9]*\([0-9]*\).*/\1/')
: "${series:=all}"

rm -rf "$dir"
mkdir -p "$dir"
tar -C "$dir" -xf "$tarball"
cd "$dir/dev-snowflake-$version"
cp -r userspace/deploy/debian .
mv debian/postgresql-devsnowflake.install "debian/postgresql-$series-devsnowflake.install"
{
	printf 'Source: dev-snowflake\nMaintainer: %s\n' "$maintainer"
	sed "s/@PG@/$series/" userspace/deploy/debian/control
} >debian/control
printf 'dev-snowflake (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
	"$version" "$version" "$maintainer" "$(date -R)" >debian/changelog

env -u BUILD -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
ls "$dir"/*.deb
