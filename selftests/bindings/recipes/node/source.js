// SPDX-License-Identifier: GPL-2.0-only
// Preloaded, it has a recipe draw from SOURCE: "device", "stand-in" or a server's URL.
'use strict';

const snowflake = require('devsnowflake');

const { configure } = snowflake;
const { SOURCE } = process.env;

if (SOURCE === 'stand-in') require('devsnowflake/testing').install({ machine: 5 });
else if (SOURCE !== 'device') snowflake.configure = (given) => configure({ ...given, url: SOURCE });
