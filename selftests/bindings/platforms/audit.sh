#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each package holds code for both architectures, which needs no more of a C library than
# musl and glibc 2.17 both have. No linker checks that: see native/any_libc.h.

. "$(dirname "$0")/../probes.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
declare -A machine=([x86_64]=X86-64 [aarch64]=AArch64)

# symbols FILE: the address, the section and the name of each.
symbols()
{
	readelf -W --dyn-syms "$1" | awk '$1 ~ /^[0-9]+:$/ && $8 { print $2, $7, $8 }'
}

# A call that names no version gets the oldest, so that must be today's function too. The old
# memcpy() differs only in that it allows an overlap.
old_glibc_has()
{
	symbols "$("$1-linux-gnu-gcc" -print-file-name=libc.so.6)" | awk '
		{ split($3, part, /@+GLIBC_2\./) }
		/@@/ { today[part[1]] = $1 }
		/@GLIBC_2/ && int(part[2]) <= 17 { old[part[1], $1] }
		END {
			for (key in old) {
				split(key, part, SUBSEP)
				fit[part[1]]
				if (today[part[1]] != part[2] && part[1] != "memcpy")
					changed[part[1]]
			}
			for (name in fit)
				if (!(name in changed))
					print name
		}'
}

# portable ARCH FILE
portable()
{
	contains "$(readelf -h "$2")" "${machine[$1]}"
	same "$(readelf -d "$2" | grep NEEDED)" ''
	symbols "$2" | awk '$2 == "UND" && $3 !~ /^(_?Py|napi_)/ { print $3 }' >calls
	grep -qx ioctl calls
	same "$(grep -vxFf <(old_glibc_has "$1") calls)" ''
	same "$(grep -vxFf <(symbols /lib/ld-musl-x86_64.so.1 | cut -d ' ' -f 3) calls)" ''
}

fetch_auditwheel()
{
	"$PYTHON" -m pip install -q --target "$1" auditwheel==6.4.2
}

# audited ARCH POLICY: auditwheel would give that tag to the wheel, which has it.
audited()
{
	local wheel=("$BUILD"/dist/*"$2_$1"*.whl) tools

	tools=$(cached auditwheel-6.4.2 fetch_auditwheel)
	# It takes a wheel for one C library at a time, and learns which from the name.
	cp "${wheel[0]}" "devsnowflake-0-cp39-abi3-$2_$1.whl"
	PYTHONPATH=$tools "$PYTHON" -m auditwheel show "devsnowflake-0-cp39-abi3-$2_$1.whl" |
		tr '\n' ' ' | tee /dev/stderr | grep -qE "following +platform +tag: +\"($2|$3)_$1\""
}

# The second build is that of a machine which has gained the other compiler.
built_again()
{
	local build=(make -s -C "$TOP" "BUILD=$scratch/build" CFLAGS=-O0 bindings-java bindings-node)

	"${build[@]}" "ARCHES=$(uname -m)"
	same "$(jar -tf build/dist/*.jar | grep -c '\.so$')" 1
	"${build[@]}"
	same "$(jar -tf build/dist/*.jar | grep -c '\.so$')" 2
	same "$(tar -tf build/dist/*.tgz | grep -c '\.node$')" 2
}

jar -xf "$BUILD"/dist/*.jar
tar -xf "$BUILD"/dist/*.tgz
while read -r arch java node; do
	"$PYTHON" -m zipfile -e "$BUILD"/dist/*"_$arch.whl" "$arch"
	check "$arch: the wheel" portable "$arch" "$arch/devsnowflake/_native.abi3.so"
	check "$arch: the jar" portable "$arch" "devsnowflake/linux-$java.so"
	check "$arch: the npm tarball" portable "$arch" "package/linux-$node.node"
	check "$arch: auditwheel agrees to manylinux" audited "$arch" manylinux_2_17 manylinux_2_5
	check "$arch: auditwheel agrees to musllinux" audited "$arch" musllinux_1_2 musllinux_1_1
done <<<$'x86_64 amd64 x64\naarch64 aarch64 arm64'
check 'a compiler that comes later is used' built_again
finish
