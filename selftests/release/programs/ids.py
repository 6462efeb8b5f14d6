# SPDX-License-Identifier: GPL-2.0-only

from devsnowflake import Layout, configure, next_id, next_ids

configure(layout="twitter")
first = next_id()
print(first, *next_ids(2), Layout.preset("twitter").decode(first).machine, sep="\n")
