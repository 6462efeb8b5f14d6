#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each package installs outside the checkout as the manual says, and runs its example.

. "$(dirname "$0")/probes.sh"

unset PYTHONPATH CLASSPATH
dist=$BUILD/dist examples=$TOP/userspace/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# publish NAME: makes a repository of that directory in $scratch.
publish()
{
	git init -q -b main "$scratch/$1"
	git -C "$scratch/$1" add .
	git -C "$scratch/$1" -c user.name=test -c user.email=test@localhost commit -qm test
	git -C "$scratch/$1" tag v1.0.0
}

# The tree as it stands, which may not be committed.
make_repository()
{
	mkdir "$scratch/snowflake"
	git -C "$TOP" ls-files -z --cached --others --exclude-standard |
		tar -C "$TOP" -c --null -T - | tar -x -C "$scratch/snowflake"
	publish snowflake
}

pip_install()
{
	"$PYTHON" -m pip install --no-index --no-build-isolation --no-cache-dir --target . "$@"
	export PYTHONPATH=$PWD
}

python_from()
{
	pip_install "$@"
	test -e devsnowflake/py.typed
	prints_ids "$RIG/with-module" "$PYTHON" "$examples/ids.py"
}

python_without_compiler()
{
	CC=/no/such/compiler pip_install "$dist"/devsnowflake-[0-9]*.tar.gz
	same "$("$PYTHON" -c 'import devsnowflake.testing
devsnowflake.testing.install(machine=3)
print(devsnowflake.layout().decode(devsnowflake.next_id()).machine)')" 3
	contains "$(fails "$RIG/with-module" "$PYTHON" "$examples/ids.py" 2>&1)" 'with a C compiler'
}

python_elsewhere()
{
	tar -xf "$dist"/devsnowflake-[0-9]*.tar.gz --strip-components=1
	CC=false "$PYTHON" -c 'import setuptools.build_meta, sys
sys.platform = "freebsd14"
setuptools.build_meta.build_wheel(".")'
	test -e devsnowflake-*-py3-none-any.whl
}

go_builds_and_draws()
{
	go mod tidy
	CGO_ENABLED=0 go build -buildvcs=false
	prints_ids "$RIG/with-module" ./app
}

# go_from REPLACEMENT
go_from()
{
	cp "$examples/ids.go" .
	go mod init app
	go mod edit -replace "devsnowflake=$1"
	go_builds_and_draws
}

go_from_archive()
{
	tar -xf "$dist"/devsnowflake-go-*.tar.gz
	GOPROXY=off go_from ./devsnowflake
}

# Go takes only addresses with a host, and git turns this one into the local repositories.
use_local_git()
{
	export GOPRIVATE=git.invalid GOMODCACHE=$PWD/_modules GOFLAGS=-modcacherw
	export GIT_ALLOW_PROTOCOL=https:file GIT_CONFIG_COUNT=1
	export GIT_CONFIG_KEY_0=url.file://$scratch/.insteadOf GIT_CONFIG_VALUE_0=https://git.invalid/
}

go_from_git()
{
	use_local_git
	go_from git.invalid/snowflake.git/userspace/bindings/go@main
}

# The program requires only a team's library, which requires us. Neither has a replace.
go_through_a_library()
{
	local ours=git.invalid/devsnowflake.git team=git.invalid/team.git

	use_local_git
	contains "$(fails make -C "$TOP" bindings-go "BUILD=$PWD/_build" 'GO_MODULE=https://a.b/c' 2>&1)" \
		'GO_MODULE must be a path'
	make -C "$TOP" bindings-go "BUILD=$PWD/_build" GO_MODULE=$ours
	tar -C "$scratch" -xf _build/dist/devsnowflake-go-*.tar.gz
	publish devsnowflake

	mkdir "$scratch/team"
	sed "s|\"devsnowflake\"|\"$ours\"|; s/^package main/package team/; s/^func main/func Print/" \
		"$examples/ids.go" >"$scratch/team/team.go"
	(cd "$scratch/team" && go mod init $team && go mod tidy)
	publish team

	go mod init app
	echo "package main; import team \"$team\"; func main() { team.Print() }" >app.go
	go_builds_and_draws
	same "$(go list -m all | xargs)" "app $ours v1.0.0 $team v1.0.0"
}

java_from_jar()
{
	cp "$dist"/*.jar devsnowflake.jar
	prints_ids "$RIG/with-module" "${JAVA[@]}" -p devsnowflake.jar --add-modules devsnowflake "$examples/Ids.java"
}

java_without_tmp()
{
	jar -xf "$dist"/*.jar devsnowflake
	javac -cp . -d . "$examples/Ids.java"
	contains "$(fails "${JAVA[@]}" -Djava.io.tmpdir=none Ids 2>&1)" -Ddevsnowflake.library
	prints_ids "$RIG/with-module" "${JAVA[@]}" -Djava.io.tmpdir=none -Ddevsnowflake.library=devsnowflake/linux-amd64.so Ids
}

node_from_tarball()
{
	npm install --prefix . --offline --no-audit --ignore-scripts "$dist"/*.tgz
	cp "$examples/ids.js" .
	prints_ids "$RIG/with-module" node ids.js
}

# Debian 12's is too old to follow a require() of a template.
fetch_esbuild()
{
	npm install --prefix "$1" --no-save --loglevel=error esbuild@0.25.10
}

bundle()
{
	"$(cached esbuild-0.25.10 fetch_esbuild)/node_modules/.bin/esbuild" --bundle --platform=node \
		--outdir=out "$@"
}

node_bundled()
{
	npm install --prefix . --offline --no-audit "$dist"/*.tgz
	cp "$examples/ids.js" .
	echo "import { Layout } from 'devsnowflake';
	      console.log(Layout.parse('twitter').decode(4096n * 7n).machine);" >decode.js

	bundle --external:devsnowflake ids.js
	prints_ids "$RIG/with-module" node out/ids.js
	bundle decode.js ids.js
	contains "$(fails "$RIG/with-module" node out/ids.js 2>&1)" --external:devsnowflake
	rm -r node_modules
	same "$(node out/decode.js)" 7
}

make_repository
scenario 'python: the wheel' python_from --only-binary :all: --find-links "$dist" devsnowflake
scenario 'python: the source package' python_from "$dist"/devsnowflake-[0-9]*.tar.gz
scenario 'python: a git URL' python_from "git+file://$scratch/snowflake#subdirectory=userspace/bindings/python"
scenario 'python: without a compiler, only the device is missing' python_without_compiler
scenario 'python: on another system it needs no compiler' python_elsewhere
scenario 'go: the archive' go_from_archive
scenario 'go: a git URL' go_from_git
scenario 'go: under a path of its own, through a library' go_through_a_library
scenario 'java: the jar, as a module' java_from_jar
scenario 'java: without a directory to unpack into' java_without_tmp
scenario 'node: the tarball' node_from_tarball
scenario 'node: in a bundle it decodes, and outside one it draws' node_bundled
scenario 'perl: no package' prints_ids "$RIG/with-module" "$examples/ids.pl"
finish
