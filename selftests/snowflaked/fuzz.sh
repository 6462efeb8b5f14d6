#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A seeded run, from a good input of each sort. FUZZ_RUNS and FUZZ_SEED make another.

. "$(dirname "$0")/lib.sh"

fuzz()
{
	mkdir corpus
	record_body 7 1800000000000 >corpus/body
	record_body 7 1800000000000 | as_value 'snowflake-record 1' >corpus/record
	printf '%s\n' '# A fleet' 'etcd = "http://127.0.0.1:1" # one' 'pool=0-9' >corpus/config
	"$TOOLS/fuzz" -seed="${FUZZ_SEED:-1}" -runs="$1" -max_len=1100 corpus 2>log || { tail -n 40 log; false; }
	contains "$(<log)" "Done $1 runs"
}

scenario "records and configuration files survive fuzzing" fuzz "${FUZZ_RUNS:-100000}"
finish
