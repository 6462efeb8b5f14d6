#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs page.sh in the native guest. That has no network, so etcd is fetched here.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "$0")/../../rig/lib.sh"
# shellcheck source=selftests/snowflaked/server.sh
. "$TOP/selftests/snowflaked/server.sh"

KERNEL=native exec "$RIG/boot.sh" "$TOP/selftests/docs/guide/page.sh"
