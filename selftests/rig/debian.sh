# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian packages that are unpacked and never installed: installing a kernel's
# headers would also change what this machine boots. apt runs with a sources
# list and state of its own, against the mirrors that the machine already uses.

# mirror LABEL: the address of the archive with that label.
mirror()
{
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# sources SUITE: the lines of a sources list.
sources()
{
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local main security

	command -v apt-get >/dev/null && main=$(mirror Debian)
	[[ ${main:-} ]] || die "no Debian mirror is set up (try apt-get update)." \
		"Without apt, give KDIR, KIMAGE and KSRC: see docs/developing/testing.md"
	security=$(mirror Debian-Security)

	echo "deb $key $main $1 main"
	if [[ $security && $1 != *-* && $1 != sid ]]; then
		echo "deb $key $security $1-security main"
	fi
}

# apt_open SUITE ARCH DIR: point the functions below at a suite.
apt_open()
{
	local state=$3/.apt

	mkdir -p "$state/lists/partial" "$state/archives/partial"
	sources "$1" >"$state/sources.list"
	: >"$state/status"
	APT=(-o "Dir::Etc::SourceList=$state/sources.list"
	     -o Dir::Etc::SourceParts=/dev/null
	     -o "Dir::State=$state" -o "Dir::State::Status=$state/status"
	     -o "Dir::Cache=$state" -o Acquire::Languages=none
	     -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
	     -o "APT::Architecture=$2" -o "APT::Architectures=$2")
	step "Reading the $1 package list" apt-get "${APT[@]}" update --error-on=any
}

# apt_depends PACKAGE PATTERN: its direct dependencies that match.
apt_depends()
{
	apt-cache "${APT[@]}" depends "$1" | sed -n 's/^ *|\?Depends: //p' |
		grep -E "$2"
}

# apt_closure PACKAGE...: all that an empty machine would install for them.
apt_closure()
{
	apt-get "${APT[@]}" install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }'
}

# apt_unpack DIR PACKAGE...
apt_unpack()
{
	local dir=$1 deb
	shift

	(cd "$dir/.apt" && step "Downloading ${*:1:8}" apt-get "${APT[@]}" download "$@")
	for deb in "$dir"/.apt/*.deb; do
		dpkg -x "$deb" "$dir"
	done
	rm -rf "$dir/.apt"
}
