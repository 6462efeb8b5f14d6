# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's Rust is too old for ferroid, so it comes from conda-forge. For scripts that have read lib.sh.

fetch_rust()
{
	command -v micromamba >/dev/null || die 'it needs micromamba, to install Rust'
	micromamba create -q -y -r "$CACHE/micromamba" -p "$1/env" --override-channels \
		-c conda-forge rust=1.95
}

# cargo_bench ARGUMENT...: cargo, in a copy of rust/, since it writes beside its sources.
cargo_bench()
{
	local env copy=$BUILD/bindings/trial/bench/cargo

	env=$(cached rust-1.95 fetch_rust)/env
	mkdir -p "$copy"
	cp -p "$TOP"/selftests/bindings/bench/rust/* "$copy"
	(cd "$copy" && PATH=$env/bin:$PATH CARGO_HOME=$CACHE/cargo cargo -q "$@")
}
