#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The packages draw from the module under each C library and on each architecture.
# PLATFORMS="aarch64-musl" narrows it.

. "$(dirname "$0")/../probes.sh"
command -v micromamba >/dev/null || skip_all 'it needs micromamba'

unset PYTHONPATH CLASSPATH
examples=$TOP/userspace/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
declare -A tag=([glibc]=manylinux_2_17 [musl]=musllinux_1_2)

# draws RUNTIME ARGUMENT...
draws()
{
	local relay=()

	[[ $arch == x86_64 ]] || relay=(env "QEMU_SET_ENV=LD_PRELOAD=$TRIAL/relayed-$arch.so" relay)
	prints_ids "$RIG/with-module" "${relay[@]}" "$runtimes/run/$1" "${@:2}"
}

python_draws()
{
	"$PYTHON" -m pip install --no-index --find-links "$BUILD/dist" --only-binary :all: \
		--platform "${tag[$libc]}_$arch" --target "$platform" devsnowflake
	PYTHONPATH=$PWD/$platform draws python "$examples/ids.py"
}

java_draws()
{
	draws java "${JAVA[@]:1}" -cp devsnowflake.jar:. Ids
}

node_draws()
{
	draws node ids.js
}

cp "$BUILD"/dist/*.jar devsnowflake.jar
javac --release 11 -cp devsnowflake.jar -d . "$examples/Ids.java"
npm install --prefix . --offline --no-audit --loglevel=error "$BUILD"/dist/*.tgz >/dev/null
cp "$examples/ids.js" .

for platform in ${PLATFORMS:-x86_64-glibc x86_64-musl aarch64-glibc aarch64-musl}; do
	arch=${platform%-*} libc=${platform#*-}
	runtimes=$("$HERE/platforms/runtimes.sh" "$arch" "$libc")
	for language in python java node; do
		if [[ -e $runtimes/run/$language ]]; then
			check "$platform: $language" "${language}_draws"
		else
			skip "$platform: $language" 'we have no such runtime'
		fi
	done
done
finish
