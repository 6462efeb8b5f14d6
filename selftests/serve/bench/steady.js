// SPDX-License-Identifier: GPL-2.0-only
// The steady caller of bench.sh.
'use strict';

const { setImmediate, setTimeout } = require('node:timers/promises');
const { configure, nextIdAsync } = require('devsnowflake');

async function main() {
  configure({ url: process.argv[2] });
  const start = performance.now();
  let [waits, waited] = [0, 0];
  for (let ms = 0; ms < 5000; ms++) {
    await (performance.now() < start + ms ? setTimeout(1) : setImmediate());
    for (let i = 0; i < 50; i++) {
      const before = performance.now();
      await nextIdAsync();
      const took = performance.now() - before;
      if (ms >= 1000 && took > 1) [waits, waited] = [waits + 1, waited + took];
    }
  }
  console.log(waits, Math.round(waited * 1e6));
}

main();
