#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The four clients of snowflake-serve, against mock servers. It needs no device.

. "$(dirname "$0")/../bindings/probes.sh"

probes=()
for language in "${LANGUAGES[@]}"; do
	probes+=("$language $(probe "$language" printf '%q ')")
done
exec "${PYTHON:-python3}" "$(dirname "$0")/run.py" "${probes[@]}"
