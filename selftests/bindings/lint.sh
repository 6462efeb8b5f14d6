#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lint.sh LANGUAGE [COMPILER FLAG...]: the usual linter and type checker of one language,
# on the packages, their tests and the examples.

. "$(dirname "$0")/../rig/lib.sh"
cd "$TOP"

here=selftests/bindings examples=$TOP/userspace/examples
node_tools=(eslint@9.39.1 @eslint/js@9.39.1 globals@16.5.0 prettier@3.6.2 typescript@5.9.3
	    @types/node@18.19.130)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# files PATTERN
files()
{
	git ls-files --cached --others --exclude-standard -- $here $here/../{client,docs/guide,serve/bench} \
		userspace/examples userspace/bindings/{native,python,go,java,node} | grep -E "$1"
}

fetch_node_tools()
{
	npm install --prefix "$1" --no-save --loglevel=error "${node_tools[@]}"
}

say "  LINT    $1"
if [[ $1 == @(bench-rust|csharp) ]] && ! command -v micromamba >/dev/null; then
	say 'Skipped: it needs micromamba.'
	exit 0
fi
# The packaged linters, and the runtimes that have their modules.
[[ $1 != @(python|php|ruby|rust) ]] || PATH=/usr/bin:$PATH
case $1 in
c)
	files '^userspace/bindings/.*\.c$|/floor\.c$' |
		xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- "${@:2}" 2>&1 |
		sed '/warnings* generated\.$/d'
	;;
python)
	files '\.py$' | xargs flake8 --max-line-length 100
	for platform in linux darwin; do
		MYPYPATH=userspace/bindings/python/src mypy --strict --no-error-summary \
			--python-version 3.9 --platform $platform --cache-dir "$BUILD/bindings/mypy" \
			userspace/bindings/python/src userspace/examples/ids.py
	done
	;;
go)
	files '\.go$' | xargs gofmt -d | diff /dev/null -
	for module in userspace/bindings/go $here/go $here/bench/go $here/../serve/bench/go; do
		(cd "$module" && go vet)
	done
	(cd $here/go && go vet "$examples/ids.go")
	for system in windows/amd64 darwin/arm64 linux/arm; do
		(cd userspace/bindings/go && GOOS=${system%/*} GOARCH=${system#*/} go vet)
	done
	;;
java)
	javac -Xlint:all -Werror -cp "$BUILD/dist/*" -d "$scratch" userspace/examples/Ids.java
	# It cannot parse a module's declaration, nor be told to allow the presets' long template.
	# Its warnings do not change its status.
	files '\.java$' | grep -Ev 'module-info|Presets' | xargs checkstyle -c /google_checks.xml 2>&1 |
		sed '/^log4j:/d' | diff <(printf 'Starting audit...\nAudit done.\n') -
	;;
bench-rust)
	. $here/bench/cargo.sh
	cargo_bench fmt --check
	cargo_bench clippy -- -D warnings
	;;
node)
	tools=$(cached "node-tools-$(digest <(echo "${node_tools[@]}"))" fetch_node_tools)/node_modules
	export PATH=$tools/.bin:$PATH NODE_PATH=$tools
	files '\.m?[jt]s$' | xargs prettier --check --log-level warn --single-quote --print-width 100
	files '\.m?js$' | xargs eslint --config $here/eslint.config.js
	tsc --noEmit --strict --checkJs --skipLibCheck --target es2022 --lib es2022 --module node16 \
		--types node --typeRoots "$tools/@types" userspace/bindings/node/{index,testing}.js \
		"$BUILD/bindings/trial/node/types.mts"
	;;
php)
	phpcs -q --standard=PSR12 "$examples"/*.php
	;;
ruby)
	rubocop --cache false --enable-pending-cops --format quiet "$examples"/*.rb
	;;
rust)
	rustfmt --edition 2021 --check "$examples/ids.rs"
	cd "$scratch"
	clippy-driver --sysroot /usr --edition 2021 --emit metadata -D warnings "$examples/ids.rs"
	;;
csharp)
	. selftests/examples/dotnet.sh
	cd "$scratch"
	build_csharp
	;;
esac
