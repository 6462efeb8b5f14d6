#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
set -e

snowflake status --check >/dev/null
read -r id </dev/snowflake
echo "$id"
snowflake gen --layout twitter --strict -n 2
snowflake decode --json "$id" | jq .machine
