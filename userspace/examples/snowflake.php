<?php

// SPDX-License-Identifier: MIT

declare(strict_types=1);

// What these files of /sys/class/misc/snowflake must hold. For a layout that is not a preset,
// list epoch_ms, tick_ms, time_bits, machine_bits, sequence_bits and machine_low instead.
const SNOWFLAKE_LAYOUT = ['layout' => 'twitter'];

function snowflake_cannot_open(string $path): RuntimeException
{
    $basedir = 'open_basedir must list /dev/snowflake:/sys/class/misc/snowflake/; if it does, ';
    $remedy = (ini_get('open_basedir') ? $basedir : '') . 'run "snowflake status"';
    return new RuntimeException("$path: cannot open it; $remedy");
}

/** A new id, or an exception. PHP 8 or later. */
function snowflake_id(): int
{
    // PHP cannot seek on a device, so each id needs a new handle.
    $device = fopen('/dev/snowflake', 'r') ?: throw snowflake_cannot_open('/dev/snowflake');

    // While the device is open, the module cannot be reloaded with another layout.
    foreach (SNOWFLAKE_LAYOUT as $name => $wanted) {
        $path = "/sys/class/misc/snowflake/$name";
        $found = trim(file_get_contents($path) ?: throw snowflake_cannot_open($path));
        if ($found !== (string) $wanted) {
            throw new RuntimeException("/dev/snowflake: its $name is '$found', not '$wanted'");
        }
    }

    // A cast would turn a failed read into id 0.
    return filter_var(fgets($device), FILTER_VALIDATE_INT)
        ?: throw new RuntimeException('/dev/snowflake: it gave no id; run "snowflake status"');
}
