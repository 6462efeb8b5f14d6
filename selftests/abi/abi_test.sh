#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Compares what programs depend on with released.txt. A line there may never
# change or go. To add some, run: abi_test.sh --print >released.txt

. "$(dirname "$0")/../rig/lib.sh"
. "$TOP/selftests/rig/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$TOP"
headers=(uapi/linux/snowflake.h userspace/lib/snowflake.h)
cc=(cc -Iuapi -Iuserspace/lib)

# Statements that print every constant, enumerator, structure and field.
statements()
{
	awk '
	$1 == "#define" && $2 ~ /^SNOWFLAKE_[A-Z0-9_]+$/ && NF > 2 { print "VALUE(" $2 ");" }
	/^\tSNOWFLAKE_/ { sub(/,/, ""); print "VALUE(" $1 ");" }
	/^struct [a-z_0-9]+ \{/ { type = $2; print "SIZE(" type ");"; next }
	/^}/ { type = "" }
	type && /^\t[^\t \/].*;/ {
		sub(/(\[.*)?;.*/, ""); sub(/\*/, ""); print "FIELD(" type ", " $NF ");"
	}' "${headers[@]}"
}

describe()
{
	"${cc[@]}" -aux-info "$scratch/prototypes" -o "$scratch/print" -xc - <<-EOF
	#define SNOWFLAKE_INLINE
	#include <linux/snowflake_layout.h>
	#include <snowflake.h>
	#include <stdio.h>
	#define VALUE(name) printf("%s = %#llx\n", #name, (unsigned long long)(name))
	#define SIZE(type) printf("struct %s: %zu bytes\n", #type, sizeof(struct type))
	#define FIELD(type, name) printf("%s.%s: %zu bytes at %zu\n", #type, #name, \
		sizeof(((struct type *)0)->name), offsetof(struct type, name))
	int main(void)
	{
		const struct snowflake_layout *l;

		$(statements)
		for (int i = 0; (l = snowflake_preset(i)); i++)
			printf("preset %s: %llu %u %#x %u/%u/%u/%u\n", l->name, l->epoch_ms, l->tick_ms,
			       l->flags, l->time_bits, l->machine_bits, l->sequence_bits, l->worker_bits);
	}
	EOF
	"$scratch/print"
	sed -n 's|^/\* userspace/lib/snowflake.h:[^ ]* \*/ extern ||p' "$scratch/prototypes"
	objdump -p "$BUILD"/lib/libsnowflake.so.* | awk '$1 == "SONAME" { print $1, $2 }'
	nm -D --defined-only "$BUILD"/lib/libsnowflake.so.* | awk '$2 != "A" { print "symbol", $3 }' |
		LC_ALL=C sort
	sed -n 's/^PARAM(\([a-z_]*\),.*/parameter \1/p' kmod/params.c
	sysfs_files | sed 's/^/sysfs /'
}

sysfs_files()
{
	sed -n 's/^\t&dev_attr_\([a-z_]*\)\.attr,/\1/p' kmod/sysfs.c
}

unchanged()
{
	describe >"$scratch/now"
	diff selftests/abi/released.txt "$scratch/now"
}

documented()
{
	diff <(sysfs_files | sort) \
		<(sed -n 's|^What:\t*/sys/class/misc/snowflake/||p' kmod/sysfs-class-misc-snowflake | sort)
}

if [[ ${1:-} == --print ]]; then
	describe
	exit
fi
check 'ioctls, structures, presets, symbols, parameters and sysfs are as released' unchanged
check 'each sysfs file is described for Documentation/ABI' documented
finish
