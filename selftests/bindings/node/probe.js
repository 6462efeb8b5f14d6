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
  const names = Object.keys(Layout.preset('twitter'));
  return new Layout(Object.fromEntries(text.split(',').map((n, i) => [names[i], Number(n)])));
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
  next: (count) => Array.from({ length: count }, nextId),
  fill: (count) => nextIds(Number(count)),
  threads(rounds) {
    const workerData = [rounds];
    const start = () => once(new Worker(__filename, { workerData }), 'message');
    return Promise.all([start(), start(), start(), mixed(...workerData)]);
  },
  close: () => snowflake.close() ?? ['closed'],
  layout: () => show(snowflake.layout()),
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
    (begun = commands.ids(1)).catch(() => {});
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
  standin(layout, count, machine, ...times) {
    const clock = () => Number(times.length > 1 ? times.shift() : times[0]);
    testing.install({
      layout: parse(layout),
      machine: machine === 'none' ? undefined : Number(machine),
      clock: times.length ? clock : undefined,
    });
    const ids = [nextId(), ...nextIds(count - 1)];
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
