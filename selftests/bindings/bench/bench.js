// SPDX-License-Identifier: GPL-2.0-only
// bench.js ours|peer|floor BITS ROUNDS COUNT: see bench.sh.
'use strict';

const ROUND_NS = 200_000_000n;
const [rounds, count] = process.argv.slice(4).map(Number);
// Ids are kept, or the compiler could leave out their allocation.
const kept = new Array(16).fill(0n);

const sources = {
  ours() {
    return require('devsnowflake').nextId;
  },
  peer() {
    const { TwitterSnowflake } = require('@sapphire/snowflake');
    return () => TwitterSnowflake.generate();
  },
  floor() {
    const id = new BigUint64Array([1n << 60n]);
    return () => id[0];
  },
};
const next = sources[process.argv[2]]();

function draw() {
  for (let i = 0; i < count; i++) kept[i & 15] = next();
}

for (let round = 0; round < rounds; round++) {
  const start = process.hrtime.bigint();
  let took = 0n;
  let drawn = 0;
  for (; took < ROUND_NS; took = process.hrtime.bigint() - start) {
    draw();
    drawn += count;
  }
  console.log(`${took} ${drawn}`);
}
