// SPDX-License-Identifier: GPL-2.0-only
// The commands of probes.sh, in JavaScript.
'use strict';

const { once } = require('node:events');
const { readlinkSync } = require('node:fs');
const readline = require('node:readline');
const { setImmediate } = require('node:timers/promises');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const snowflake = require('devsnowflake');
const testing = require('devsnowflake/testing');

const { Layout, nextId, nextIds } = snowflake;
const { Servers } = require(require.resolve('devsnowflake').replace(/index.js$/, 'lib/servers.js'));
const options = {};
const real = { fetch: Servers.prototype.fetch, wall: Date.now, monotonic: performance.now };
let begun, fetched;

Servers.prototype.fetch = function (...args) {
  return (fetched = real.fetch.apply(this, args));
};

function rig(clocks) {
  const reader = (index) => () => Number(readlinkSync(clocks).split(' ')[index]);
  Date.now = clocks ? reader(0) : real.wall;
  performance.now = clocks ? reader(1) : real.monotonic;
}

function parse(text) {
  const [epochMs, tickMs, timeBits, machineBits, sequenceBits, workerBits, low] = JSON.parse(
    `[${text}]`,
  );
  const machineLow = low === 1;
  return new Layout({
    epochMs,
    tickMs,
    timeBits,
    machineBits,
    sequenceBits,
    workerBits,
    machineLow,
  });
}

const show = (layout) => [Object.values(layout).map(Number)];

function change(changes) {
  snowflake.close();
  snowflake.configure(Object.assign(options, changes));
}

async function mixed(rounds) {
  const ids = [];
  for (let i = 0; i < rounds; i++) {
    ids.push(...Array.from({ length: 89 }, nextId), await snowflake.nextIdAsync());
    ids.push(...nextIds(5), ...(await snowflake.nextIdsAsync(5)));
  }
  return ids.join();
}

const commands = {
  next: (count) => Array.from({ length: count }, nextId).slice(-1),
  async: async () => [await snowflake.nextIdAsync()],
  fill: (count) => nextIds(Number(count)).filter((_, i) => i === 0 || i === count - 1),
  threads(rounds) {
    const workerData = [rounds];
    const start = () => once(new Worker(__filename, { workerData }), 'message');
    return Promise.all([start(), start(), start(), mixed(...workerData)]);
  },
  close: () => snowflake.close() ?? ['closed'],
  layout: () => show(snowflake.layout()),
  preset: (name) => show(Layout.preset(name)),
  decode: (layout, id) => Object.values(parse(layout).decode(id)).map(Number),
  bounds: (layout, from, to) => parse(layout).bounds(Number(from), new Date(Number(to))),
  state: (...words) => change({ layout: words.join(' ') || undefined }) ?? ['stated'],
  remote(...words) {
    const given = new URLSearchParams(words.join('&'));
    rig(given.get('clocks'));
    change({
      url: given.has('url') ? given.getAll('url') : undefined,
      token: given.get('token') ?? undefined,
      maxAgeMs: given.has('max_age_ms') ? Number(given.get('max_age_ms')) : undefined,
      timeoutMs: given.has('timeout_ms') ? Number(given.get('timeout_ms')) : undefined,
    });
    return ['remote'];
  },
  token: (token) => snowflake.configure({ ...options, token }) ?? ['replaced'],
  settle: () => Promise.allSettled([fetched]).then(() => setImmediate(['settled'])),
  begin() {
    (begun = commands.async()).catch(() => {});
    return ['begun'];
  },
  end: () => begun,
  async impatient() {
    const controller = new AbortController();
    const id = snowflake.nextIdAsync(controller);
    controller.abort();
    return [await id.catch((error) => error.name)];
  },
  batch: (count) => snowflake.nextIdsAsync(Number(count)),
  async ids(count) {
    const ids = [];
    while (ids.length < count) ids.push(await snowflake.nextIdAsync());
    return ids;
  },
  parse: (...words) => show(Layout.parse(words.join(' '))),
  random(layout, count, machine) {
    testing.install({ layout: parse(layout), machine: machine && Number(machine) });
    const ids = nextIds(Number(count));
    testing.uninstall();
    return ids;
  },
  clocked(layout, ...times) {
    testing.install({ layout: parse(layout), clock: () => Number(times.shift()) });
    const ids = nextIds(times.length);
    testing.uninstall();
    return ids;
  },
  standin(layout, machine, now, count) {
    testing.install({ layout: parse(layout), machine: Number(machine), clock: Number(now) });
    const ids = [nextId(), ...nextIds(count - 1).slice(-2)];
    testing.uninstall();
    return ids;
  },
};

async function serve() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [command, ...args] = line.split(' ');
    try {
      console.log((await commands[command](...args)).join(' '));
    } catch (error) {
      if (error instanceof RangeError) console.log('invalid', error.message);
      else console.log(error.code + error.message.replace('/dev/snowflake:', ''));
    }
  }
}

if (isMainThread) serve();
else mixed(...workerData).then((ids) => parentPort.postMessage(ids));
