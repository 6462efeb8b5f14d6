// SPDX-License-Identifier: GPL-2.0-only

const { Layout, configure, nextId, nextIds } = require('devsnowflake');

configure({ layout: 'twitter' });
const first = nextId();
console.log([first, ...nextIds(2), Layout.preset('twitter').decode(first).machine].join('\n'));
