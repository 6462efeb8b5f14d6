#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# fuzz.sh TARGET: a short, seeded run. FUZZ_RUNS and FUZZ_SEED make another.

. "$(dirname "$0")/../rig/tap.sh"

corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

printf '\xef\xbb\xbf"18446744073709551615",\r\n1.75929E+17\n-5' >"$corpus/ids"
printf '0xffffffffffffffff\nFZZZZZZZZZZZZ\nLygHa16AHYF\n' >"$corpus/encoded"
printf '\xff\xfe1\0\x1c\x20\r\0\n\0' >"$corpus/utf-16"
printf '2016-02-29T23:59:59.7961+05:30\n20160430 1118z\n2016-04\n@1462015105796\n' >"$corpus/dates"
printf '%s\n' 'urn:uuid:{C232AB00-9414-11EC-B3C8-9F6BDECED846}' 0123456789ab7def8123456789abcdef \
	7ZZZZZZZZZZZZZZZZZZZZZZZZZ 'ObjectId("0123456789abcdef01234567")' >"$corpus/wide"
printf 'Title\nid;at\n"1\n2";today Europe/Berlin\n3L;2026-3-3 9:00\n' >"$corpus/csv"
printf '+--+\n| id | url |\n| 1 | https://x.com/a/status/20 |\n1 row in set\n' >"$corpus/drawn"
# shellcheck disable=SC2016 # no variable
printf '{"a":{"id":1},"b":{"$oid":"x"},"c":1.5}\n[1,"2"]\n' >"$corpus/json"
printf '{"n":1,\n"data":[{"id":"2","a":[3]},[4,{"b":5}],6]}' >"$corpus/page"
printf 'window.YTD.a.part0 = [\n{"at":"Wed Oct 10 20:19:24 +0000 2018"},\n]' >"$corpus/archive"

check 'the parsers survive fuzzing' "$1" -seed="${FUZZ_SEED:-1}" -runs="${FUZZ_RUNS:-4000}" \
	-max_len=400 -close_fd_mask=2 -artifact_prefix="$1-" "$corpus"
finish
