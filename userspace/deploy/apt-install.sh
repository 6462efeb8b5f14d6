#!/bin/bash
# SPDX-License-Identifier: MIT
#
# apt-install.sh PACKAGE...: install those of these Debian packages that are missing.

set -euo pipefail

say()
{
	printf '%s\n' "$*" >&2
}

mapfile -t wanted < <(printf '%s\n' "$@" | sort -u)
if ! command -v apt-get >/dev/null; then
	say "Without apt, nothing is installed for you. This needs what Debian calls:"
	say "  ${wanted[*]}"
	exit 0
fi

missing=()
for package in "${wanted[@]}"; do
	[[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] ||
		missing+=("$package")
done
((${#missing[@]})) || exit 0

say "Installing with apt: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600)
if ((EUID)); then
	command -v sudo >/dev/null || { say "That needs root, and there is no sudo."; exit 1; }
	sudo -v
	apt=(sudo "${apt[@]}")
fi
# One broken third-party source need not stop us.
"${apt[@]}" -qq update || true
"${apt[@]}" -qq install --no-install-recommends "${missing[@]}" </dev/null >/dev/null
