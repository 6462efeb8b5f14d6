#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# images.sh DIRECTORY: build the shipped Containerfile, and a busybox for the sample
# pod, as archives there. No registry is asked: their bases come from Debian's mirror.

. "$(dirname "$0")/../../rig/lib.sh"
. "$RIG/debian.sh"

SHIPPED=$TOP/userspace/deploy/kubernetes
out=$1
store=$(mktemp -d)
trap 'buildah rm --all >/dev/null; buildah rmi --all >/dev/null; rm -rf "$store"' EXIT

buildah()
{
	BUILDAH_ISOLATION=chroot command buildah --storage-driver vfs \
		--root "$store/root" --runroot "$store/run" "$@"
}

make_base()
{
	step "Building a Debian image" mmdebstrap --variant=minbase bookworm "$1/root.tar" \
		"$(sources bookworm | sed 's/\[.*\] //')"
}

# import NAME TAR OPTION...: the options are those of "buildah config".
import()
{
	local container

	container=$(buildah from scratch)
	buildah add --quiet "$container" "$2" /
	buildah config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin "${@:3}" "$container"
	buildah commit --quiet --rm "$container" "$1" >/dev/null
}

# export_as NAME TAG
export_as()
{
	rm -f "$out/$1.tar"
	buildah push --quiet "$1" "docker-archive:$out/$1.tar:$2"
}

mkdir -p "$out" "$store/busybox/bin"

# It is each pod's sandbox too, which only has to stay alive.
cp /bin/busybox "$store/busybox/bin"
for applet in cat sh sleep; do
	ln -s busybox "$store/busybox/bin/$applet"
done
tar -C "$store/busybox" -cf "$store/busybox.tar" --owner=0 --group=0 --mode=a+rX .
import busybox "$store/busybox.tar" --cmd 'sleep 1d'
export_as busybox "$(sed -n 's/^ *image: //p' "$SHIPPED/sample-pod.yaml")"

# Go's modules come through this machine, which knows how to reach them.
(cd "$SHIPPED/plugin" && go mod download)
import base "$(cached image-base make_base)/root.tar" --env GOPROXY=file:///modules
step "Building the Containerfile" buildah build --pull-never --build-arg BASE=base \
	--volume "$(go env GOMODCACHE)/cache/download:/modules:ro" \
	--file "$SHIPPED/Containerfile" --tag snowflake "$TOP"
export_as snowflake registry.invalid/snowflake:1
