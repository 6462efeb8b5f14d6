#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lint.sh LANGUAGE: the usual linter of a language that has only an example.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "$0")/../rig/lib.sh"
# shellcheck source=selftests/examples/dotnet.sh
. "$(dirname "$0")/dotnet.sh"
# The packaged linters.
PATH=/usr/bin:$PATH

examples=$TOP/userspace/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

say "  LINT    $1"
case $1 in
php)
	phpcs -q --standard=PSR12 "$examples"/*.php
	;;
ruby)
	rubocop --cache false --enable-pending-cops --format quiet "$examples"/*.rb
	;;
rust)
	rustfmt --edition 2021 --check "$examples/ids.rs"
	clippy-driver --sysroot /usr --edition 2021 --emit metadata -D warnings "$examples/ids.rs"
	;;
csharp)
	command -v micromamba >/dev/null || { say 'Skipped: it needs micromamba.'; exit 0; }
	build_csharp
	;;
esac
