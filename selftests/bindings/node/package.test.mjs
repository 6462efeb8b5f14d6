// SPDX-License-Identifier: GPL-2.0-only
// What is particular to the Node package. It runs in a guest, with machine_id=7.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import {
  Layout,
  SnowflakeError,
  close,
  configure,
  layout,
  nextId,
  nextIdAsync,
  nextIds,
  nextIdsAsync,
} from 'devsnowflake';
import { install, uninstall } from 'devsnowflake/testing';

const require = createRequire(import.meta.url);
const twitter = Layout.preset('twitter');
const march = new Date('2026-03-03');
const grant = () => execFileSync('snowflake', ['grant', '--machine-id=7']);

function revoke(t) {
  execFileSync('revoke');
  t.after(grant);
}

function worker(code) {
  const entry = (name) => `require(${JSON.stringify(require.resolve(name))})`;
  const prelude = `const { nextId, nextIdAsync } = ${entry('devsnowflake')};
    const { install } = ${entry('devsnowflake/testing')};
    const { parentPort } = require('node:worker_threads');`;
  return new Worker(prelude + code, { eval: true });
}

test('import and require share one cache', () => {
  assert.equal(require('devsnowflake').nextId, nextId);
});

test('without a grant, nextId throws at once', (t) => {
  revoke(t);
  const start = performance.now();
  assert.throws(nextId, SnowflakeError);
  assert.throws(() => nextIds(2), { name: 'SnowflakeError', code: 'ENODATA' });
  assert.ok(performance.now() - start < 5000);
});

test('the event loop runs during a wait, and a signal ends only its own', async (t) => {
  revoke(t);
  const patient = Array.from({ length: 100 }, () => nextIdAsync());
  await assert.rejects(nextIdsAsync(2, { signal: AbortSignal.timeout(50) }), {
    name: 'TimeoutError',
  });
  grant();
  assert.equal(new Set(await Promise.all(patient)).size, 100);
});

test('close ends a wait, and a later call opens again', async (t) => {
  revoke(t);
  const waiter = nextIdAsync();
  close();
  await assert.rejects(waiter, { code: 'EBADF' });
  grant();
  assert.equal(layout().decode(nextId()).machine, 7);
});

test('a wait that races close polls no other file', async (t) => {
  revoke(t);
  t.after(() => ['/run/polled', '/run/closed'].forEach((path) => rmSync(path)));
  writeFileSync('/run/polled', '');
  const waiter = nextIdAsync();
  while (!readFileSync('/run/polled').length) await setTimeout(10);
  close();
  const others = Array.from({ length: 8 }, () => openSync('/dev/null'));
  writeFileSync('/run/closed', '');
  await assert.rejects(waiter, { code: 'EBADF' });
  others.forEach((fd) => closeSync(fd));
  assert.equal(readFileSync('/run/polled', 'utf8'), 'begun\n/dev/snowflake\n');
});

test('a worker can be ended while it waits', async (t) => {
  revoke(t);
  const waiter = worker('nextIdAsync(); parentPort.postMessage(0)');
  await once(waiter, 'message');
  await setTimeout(5);
  assert.equal(await waiter.terminate(), 1);
});

const age = (name, id) => Math.abs(Date.now() - Layout.preset(name).decode(id).time);

function restate(t) {
  close();
  t.after(() => (uninstall(), close(), configure()));
}

test('stating a layout opens nothing, and the stand-in follows it', (t) => {
  restate(t);
  configure({ layout: 'js53' });
  assert.deepEqual(layout(), Layout.preset('js53'));
  assert.throws(nextId, { code: 'EPROTO' });
  install();
  configure({ layout: Layout.preset('sonyflake') });
  assert.ok(age('sonyflake', nextId()) < 60000);
  for (const typo of ['tsid', { epoch: 5 }]) assert.throws(() => configure(typo), TypeError);
});

test('a change of layout after the first id needs a close', (t) => {
  restate(t);
  layout();
  configure({ layout: 'discord' });
  assert.ok(age('discord', nextId()) < 60000);
  configure({ layout: 'discord worker_bits=7' });
  assert.throws(() => configure({ layout: 'tsid' }), { code: 'EBUSY' });
  assert.ok(age('discord', nextId()) < 60000);
  close();
  configure({ layout: 'tsid' });
  assert.ok(age('tsid', nextId()) < 60000);
});

test('after the first id, servers need the layout stated', (t) => {
  restate(t);
  configure({ layout: 'twitter' });
  nextId();
  assert.throws(() => configure({ url: 'http://127.0.0.1:1' }), { code: 'EBUSY' });
  configure({ layout: 'twitter', url: 'http://127.0.0.1:1' });
});

test('a worker inherits the stated layout', async (t) => {
  restate(t);
  configure({ layout: 'discord' });
  const [id] = await once(worker('parentPort.postMessage(nextId())'), 'message');
  assert.ok(age('discord', id) < 60000);
});

test('counts', async () => {
  assert.deepEqual(nextIds(0), []);
  for (const count of [-1, 1.5, 1e12]) assert.throws(() => nextIds(count), /from 0 to 16777216/);
  await assert.rejects(nextIdsAsync('3'), TypeError);
});

test('the stand-in replaces the device until it is undone', async (t) => {
  t.after(uninstall);
  install({ layout: 'sonyflake', machine: 4, clock: march });
  assert.deepEqual(layout(), Layout.preset('sonyflake'));
  const parts = { time: march, machine: 4, sequence: 0, datacenter: 0, worker: 4 };
  assert.deepEqual(layout().decode(await nextIdAsync()), parts);
  uninstall();
  assert.equal(layout().decode(nextId()).machine, 7);
});

test('stand-ins repeat nothing of each other, nor of a worker', async (t) => {
  t.after(uninstall);
  const slow = { layout: 'epoch_ms=0 tick_ms=60000 time_bits=27 machine_bits=24' };
  const other = worker(`install(${JSON.stringify(slow)}); parentPort.postMessage(nextId())`);
  const ids = [
    (install(slow), nextId()),
    (install(slow), nextId()),
    ...(await once(other, 'message')),
  ];
  assert.equal(new Set(ids).size, 3);
  assert.equal(new Set(ids.map((id) => layout().decode(id).machine)).size, 2);
});

test('frozen time ends with its test', (t) => {
  const { now } = Date;
  t.after(() => (uninstall(), (Date.now = now)));
  install();
  const frozen = () => Date.UTC(2040, 0);
  const ids = [now, frozen, now, frozen].map((clock) => ((Date.now = clock), nextId()));
  assert.ok(ids[0] < ids[2] && ids[2] < ids[1] && ids[1] < ids[3], ids.join());
});

test('another system has only the stand-in', (t) => {
  close();
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  t.after(() => Object.defineProperty(process, 'platform', { value: 'linux' }));
  assert.throws(nextId, /only on Linux; tests can call install/);
  install({ clock: twitter.epochMs + 1 });
  t.after(uninstall);
  assert.equal(nextId(), 1n << 22n);
});

test('an override must name a field', () => {
  assert.throws(() => Layout.preset('twitter', { epoch: 0 }), /no field 'epoch'/);
});

test('only an exact id is decoded', () => {
  assert.deepEqual(twitter.decode(4097), twitter.decode('4097'));
  assert.throws(() => twitter.decode(2e18), /not exact/);
  for (const id of ['', '0x10', ' 1', -1n, 2n ** 64n, true, null]) {
    assert.throws(() => twitter.decode(id), /an id must be a decimal number/);
  }
  assert.throws(() => twitter.bounds(new Date('soon'), march), /a time must be/);
});
