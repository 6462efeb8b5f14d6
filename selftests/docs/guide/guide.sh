#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs page.sh in the native guest. That has no network, so cloud-init's schema is fetched here.

. "$(dirname "$0")/../../rig/lib.sh"
. "$RIG/debian.sh"

unpack_cloud_init()
{
	apt_open bookworm "$(dpkg --print-architecture)" "$1"
	apt_unpack "$1" cloud-init
}

schema=$(find "$(cached cloud-init unpack_cloud_init)" -name schema-cloud-config-v1.json)
KERNEL=native exec "$RIG/boot.sh" "$TOP/selftests/docs/guide/page.sh" "$schema"
