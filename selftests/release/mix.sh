# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Part of release.sh. MIX is a tree with today's product and guests, and the second
# release's tests and manual. Those tests run there unchanged, except as exceptions.sh says.

# What its tests of the packages expect in their build directory. Its Java classes stay as
# they were compiled, against its own jar.
mix_packages()
{
	local trial=$MIX/.build/bindings/trial
	local old=$SECOND/.build/bindings/trial new=$BUILD/bindings/trial

	mkdir -p "$trial/node"
	cp -r "$old"/{java,revoke} "$new/preload.so" "$trial"
	# Answers must be those of the release's library, but an error may have new words.
	install /dev/stdin "$trial/oracle" <<-EOF
	#!/bin/bash
	[[ \$1 == E* ]] && exec ${new@Q}/oracle "\$@"
	exec ${old@Q}/oracle "\$@"
	EOF
	rm "$trial"/java/devsnowflake-*.jar
	cp "$new"/java/devsnowflake-*.jar "$trial/java"
	ln -s "$new/python" "$trial"
	cp "$MIX"/selftests/bindings/node/* "$trial/node"
	ln -s "$new/node/node_modules" "$trial/node"

	javac -cp "$old/java/*" -d "$MIX/classes" "$SECOND/userspace/examples/Ids.java"
	mix_go "$MIX" "$trial/go"
	mix_go "$SECOND" "$MIX/released-go"
}

# mix_go TREE DIRECTORY: the release's programs in Go, built with that tree's package.
mix_go()
(
	mkdir -p "$2/src"
	cd "$2" || exit
	cp "$SECOND"/selftests/bindings/go/* .
	cp "$SECOND"/userspace/{examples/ids.go,bindings/go/example_test.go} src
	export CGO_ENABLED=0 GOFLAGS=-buildvcs=false
	go mod edit -replace "devsnowflake=$1/userspace/bindings/go"
	go build -o probe
	go build -o ids src/ids.go
	go test -c -o tests src/example_test.go
)

make_mix()
{
	rm -rf "$MIX"
	mkdir -p "$MIX/selftests"
	ln -s "$TOP"/{dkms.conf,uapi,userspace} "$SECOND/docs" "$MIX"
	# shellcheck disable=SC2016 # make expands these
	printf '%%:\n\t@$(MAKE) -C %s $@\n' "$TOP" >"$MIX/Makefile"
	cp -r "$RIG" "$SECOND"/selftests/{kernel,userspace} "$MIX/selftests"
	cat "$SECOND/selftests/rig/tap.sh" "$TOP/selftests/release/exceptions.sh" >"$MIX/selftests/rig/tap.sh"
	mix_packages
}
