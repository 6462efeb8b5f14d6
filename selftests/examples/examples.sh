#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The examples in PHP, Rust, Ruby and C#, on the real module.
# shellcheck disable=SC2016 # PHP has dollars of its own

. "$(dirname "$0")/../bindings/recipes/page.sh"
. "$(dirname "$0")/dotnet.sh"

examples=$TOP/userspace/examples
unloaded=(sh -c 'rmmod snowflake && exec "$@"' sh)

# refuses PARAMETERS MESSAGE COMMAND...: on that module it fails, says why, and prints no id.
refuses()
{
	fails "$RIG/with-module" -p "$1" "${@:3}" >ids.txt 2>errors
	same "$(<ids.txt)" ''
	contains "$(<errors)" "$2"
}

# wraps_library COMMAND...
wraps_library()
{
	on_module "$@" | recent_ids 4
	refuses 'machine_id=7 layout=sonyflake' sonyflake "$@"
	refuses managed=1 'no valid grant' "$@"
	refuses machine_id=7 'load the module' "${unloaded[@]}" "$@"
}

in_rust()
{
	rustc --edition 2021 -L "$BUILD/guest/product/usr/lib" "$examples/ids.rs"
	wraps_library ./ids
}

in_ruby()
{
	wraps_library "$examples/ids.rb"
	on_module ruby -r "$examples/ids.rb" -e 'ids = Snowflake.new("twitter")
		ids.next_id
		child = fork
		threads = Array.new(2) { Thread.new { Array.new(250) { ids.next_id } } }
		Process.wait if child
		puts threads.map(&:value)' | sort -n | recent_ids 1000
}

in_csharp()
{
	build_csharp
	wraps_library dotnet out/Ids.dll
}

php=(php -d display_errors=stderr -r)
require="require '$examples/snowflake.php';"

php_kept()
{
	"$RIG/with-module" -p machine_id=1000 "${php[@]}" "$require"'
		snowflake_id();
		$child = pcntl_fork();
		for ($ids = "", $i = 0; $i < 500; $i++) $ids .= snowflake_id() . "\n";
		if ($child) pcntl_wait($status);
		echo $ids;' | sort -n | recent_ids 1000

	same "$("$RIG/with-module" "${php[@]}" '
		$device = fopen("/dev/snowflake", "r");
		for ($zeros = $i = 0; $i < 1000; $i++) {
			@rewind($device);
			$zeros += (int) fread($device, 20) === 0;
		}
		echo $zeros;')" 999
}

php_refuses()
{
	local draw=$require'echo snowflake_id();'

	refuses managed=1 'it gave no id' "${php[@]}" "$draw"
	same "$("$RIG/with-module" -p managed=1 "${php[@]}" 'echo (int) file_get_contents("/dev/snowflake");')" 0

	refuses 'machine_id=7 epoch_ms=1577836800000' "is 'custom', not 'twitter'" "${php[@]}" "$draw"
	refuses machine_id=7 "is 'discord', not 'twitter'" "${php[@]}" "$require"'snowflake_id();
		system("rmmod snowflake && modprobe snowflake machine_id=7 layout=discord");
		echo snowflake_id();'
	refuses machine_id=7 'cannot open it' "${unloaded[@]}" "${php[@]}" "$draw"
}

php_confined()
{
	local allowed=/dev/snowflake:/sys/class/misc/snowflake/ draw=$require'echo snowflake_id();'

	refuses machine_id=7 "must list $allowed" "${php[@]}" "$draw" -d "open_basedir=$examples"
	refuses machine_id=7 "must list $allowed" "${php[@]}" "$draw" -d "open_basedir=$examples:/dev"
	"$RIG/with-module" "${php[@]}" "$draw" -d "open_basedir=$examples:$allowed" | recent_ids 1 7
}

scenario 'PHP: a process that lives on, and forks' php_kept
scenario 'PHP: no grant, another layout, a reload and no module' php_refuses
scenario 'PHP: under open_basedir' php_confined
scenario Rust in_rust
scenario 'Ruby, also with threads and a fork' in_ruby
if command -v micromamba >/dev/null; then
	scenario 'C#' in_csharp
else
	skip 'C#' 'it needs micromamba'
fi
finish
