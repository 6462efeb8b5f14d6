// SPDX-License-Identifier: GPL-2.0-only
// The client of snowflake-serve, against mock servers on loopback. It needs no device.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { beforeEach, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Layout, close, configure, layout, nextId, nextIdAsync, nextIdsAsync } from 'devsnowflake';

const require = createRequire(import.meta.url);
const entry = require.resolve('devsnowflake');
const { parseAnswer } = require(entry.replace(/index.js$/, 'lib/servers.js'));

// Only a test's own steps of the clocks make an id this old.
const AGE = 400_000;
const steps = { wall: 0, monotonic: 0 };
const [wall, monotonic] = [Date.now, performance.now.bind(performance)];
Date.now = () => wall() + steps.wall;
performance.now = () => monotonic() + steps.monotonic;
beforeEach(() => close());

let first = 0;

async function mock(behave = (request) => request.give(), tls) {
  const state = { behave, requests: [], counts: [], ports: new Set() };
  const server = (tls ? https : http).createServer(tls ?? {}, (request, response) => {
    request.query = new URL(request.url, state.url).searchParams;
    const count = Number(request.query.get('count'));
    request.say = (status, text) => response.writeHead(status, { Location: '/b' }).end(text);
    request.give = (layout = 'twitter', most = count) =>
      request.say(200, `${layout}\n${(first += 2 ** 20)} ${most} 1\n`);
    state.requests.push(request);
    state.counts.push(count);
    state.ports.add(request.socket.remotePort);
    state.behave(request, response);
  });
  server.keepAliveTimeout = 0;
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  state.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return state;
}

function use(servers, options) {
  configure({ url: [servers].flat().map(({ url }) => url), maxAgeMs: AGE, ...options });
  return servers;
}

/** Returns a server, and the last id drawn from a batch of 800. */
async function stocked() {
  const server = use(await mock());
  await nextIdsAsync(100);
  const last = await nextIdAsync();
  assert.deepEqual(server.counts, [100, 800]);
  return [server, last];
}

async function failure(code = 'EHOSTUNREACH') {
  const error = await nextIdAsync().catch((error) => error);
  assert.equal(error.code, code);
  return error.message;
}

async function until(condition) {
  for (let i = 0; !condition(); i++) {
    assert(i < 2000);
    await setTimeout(5);
  }
}

async function node(code, { url }, env) {
  const start = `const d = require('${entry}'); d.configure({ url: '${url}', maxAgeMs: ${AGE} });`;
  const options = { env: { ...process.env, ...env }, timeout: 60_000 };
  return (await promisify(execFile)(process.execPath, ['-e', start + code], options)).stdout;
}

test('either clock ages an id', async () => {
  for (const step of [{ wall: 0.6 }, { wall: -0.6 }, { monotonic: 0.6 }]) {
    const [[clock, share]] = Object.entries(step);
    const [, last] = await stocked();
    steps[clock] += share * AGE;
    assert.equal(nextId(), last + 1n);
    steps[clock] += share * AGE;
    assert.throws(nextId, { code: 'EAGAIN', message: /await nextIdAsync/ });
    await nextIdAsync();
    const [, again] = await stocked();
    steps[clock] += 2 * share * AGE;
    assert((await nextIdAsync()) > again + 800n);
  }
});

test('age counts from the request, and a late answer is a failure', async () => {
  let delay = AGE * 0.6;
  const slow = (request) => {
    steps.wall += delay;
    request.give();
  };
  use(await mock(slow));
  await nextIdsAsync(100);
  await nextIdAsync();
  steps.wall += delay;
  delay = AGE + 1;
  assert.match(await failure(), /longer than maxAgeMs/);
});

test('a large order drops its old start, and still ends', async () => {
  const [server, last] = await stocked();
  server.behave = (request) => {
    steps.wall += AGE * 0.6;
    request.give('twitter', Math.min(500, server.counts.at(-1)));
  };
  const ids = await nextIdsAsync(3000);
  assert(new Set(ids).size === 3000 && ids[0] > last + 800n);
});

test('an idle client makes no request', async () => {
  const unused = use(await mock());
  await setTimeout(50);
  const [server] = await stocked();
  steps.wall += 2 * AGE;
  await setTimeout(200);
  assert.deepEqual([unused.counts.length, server.counts.length], [0, 2]);
});

test('batches follow demand, on one connection', async () => {
  const server = use(await mock());
  const ids = await Promise.all(Array.from({ length: 3000 }, () => nextIdAsync()));
  const all = ids.concat(await nextIdsAsync(200_000));
  assert(all.every((id, i) => i === 0 || id > all[i - 1]));
  assert(server.counts.length < 20);
  assert.deepEqual([Math.max(...server.counts), server.ports.size], [65536, 1]);
  for (let i = 0; i < 6; i++) {
    steps.monotonic += 2 * AGE;
    await nextIdAsync();
  }
  assert.deepEqual(server.counts.slice(-3), [1, 1, 1]);
});

test('it fetches once ahead, and nobody waits', async () => {
  const [server, last] = await stocked();
  server.behave = () => {};
  await nextIdsAsync(400);
  await until(() => server.counts.length === 3);
  assert.equal(Array.from({ length: 399 }, nextId).pop(), last + 799n);
  server.requests[2].give();
  await nextIdAsync();
  assert.equal(server.counts.length, 3);
});

test('a signal ends one wait, and close() all, but configure() none', async () => {
  const server = use(await mock(() => {}));
  const controller = new AbortController();
  const [cancelled, patient] = [nextIdAsync(controller), nextIdAsync()];
  controller.abort();
  await assert.rejects(cancelled, { name: 'AbortError' });
  await until(() => server.requests.length);
  use(server, { token: 'new' });
  server.requests[0].give();
  await patient;
  const closed = failure('EBADF');
  close();
  await closed;
  await stocked();
  close();
  assert.throws(nextId, { code: 'EAGAIN' });
});

test('every cause is named, and the next draw tries again', async () => {
  const spare = http.createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const trickle = (_, response) => {
    const timer = setInterval(() => response.write('t'), 50);
    response.on('close', () => clearInterval(timer));
  };
  const cut = (request) =>
    request.socket.end('HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\ntwitter\n5 1 1\n');
  const causes = [
    [{ url: `http://127.0.0.1:${spare.address().port}` }, 'ECONNREFUSED'],
    [await mock(trickle), 'no answer in 2s'],
    [await mock((request) => request.say(401, 'Not\x1b s3cret.\n')), '401 Not [token].'],
    [await mock((request) => request.say(307, 'Moved')), '307 Moved'],
    [await mock(cut), 'not whole'],
    [await mock((request) => request.say(200, '<html>\n')), 'not a layout and runs'],
  ];
  spare.close();
  const servers = causes.map(([server]) => server);
  use(servers, { token: 's3cret' });
  const said = (await failure()).split('; ');
  causes.forEach(([{ url }, cause], i) => {
    assert(said[i].includes(`${url}: `) && said[i].includes(cause), said[i]);
  });
  servers[1].behave = (request) => request.give();
  await nextIdAsync();
});

test('it moves on and stays, even if an idle connection was closed', async () => {
  const bad = await mock((request) => request.say(503, 'No grant.'));
  const good = await mock((request) => {
    if (good.counts.length === 3) request.socket.destroy();
    else request.give('twitter', 1);
  });
  use([bad, good]);
  await nextIdsAsync(5);
  assert.equal(bad.counts.length, 1);
});

test('a request has the prefix, the token and the layout', async () => {
  const server = await mock((request) => request.give('discord'));
  use({ url: ` ${server.url}/a/` }, { layout: 'discord', token: 't\n' });
  await nextIdAsync();
  const [{ url, headers, query }] = server.requests;
  assert.match(url, /^\/a\/v1\/runs\?/);
  assert.equal(headers.authorization, 'Bearer t');
  assert.deepEqual(Layout.parse(query.get('layout')), Layout.preset('discord'));
});

test('layouts never mix', async () => {
  const [one, other] = use([await mock(), await mock((request) => request.give('discord'))]);
  assert.throws(layout, { code: 'EAGAIN' });
  await nextIdAsync();
  assert.deepEqual(layout(), Layout.preset('twitter'));
  one.behave = (request) => request.say(409, 'Cannot.');
  assert.match(await failure(), /its ids have epoch_ms=1420070400000/);
  use(other);
  await failure();
  assert.throws(() => use(other, { layout: 'discord' }), { code: 'EBUSY' });
  use(one);
  await failure('EPROTO');
});

test('a process ends when idle, loads no addon, and has its workers follow it', async () => {
  const draw = `require('${entry}').nextIdAsync().then(console.log)`;
  const code = `process.dlopen = null; ${draw};
    new (require('node:worker_threads').Worker)("${draw}", { eval: true });`;
  assert.match(await node(code, await mock()), /^(\d+)n\n(?!\1)\d+n\n$/);
});

test('the certificate is checked', async (t) => {
  const directory = mkdtempSync(`${tmpdir()}/client`);
  t.after(() => rmSync(directory, { recursive: true }));
  const words = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -out cert -keyout key -addext';
  const options = { cwd: directory, stdio: 'pipe' };
  execFileSync('openssl', [...words.split(' '), 'subjectAltName=IP:127.0.0.1'], options);
  const [cert, key] = ['cert', 'key'].map((name) => readFileSync(`${directory}/${name}`));
  const server = use(await mock(undefined, { cert, key }));
  assert.match(await failure(), /self.signed/);
  const env = { NODE_EXTRA_CA_CERTS: `${directory}/cert` };
  assert.match(await node('d.nextIdAsync().then(console.log)', server, env), /^\d+n/);
});

test('bad options are refused at once', () => {
  const url = 'http://127.0.0.1';
  const urls = ['', [], '127.0.0.1:1', 'ftp://127.0.0.1', 'http://s3cret@127.0.0.1', 'http://'];
  urls.push(`${url}?s3cret`, `${url}:s3cret`, `${url}/a b`);
  const bad = [{ token: 's3cret' }, { url, token: 's3cret\r\nA: b' }, { url, maxAgeMs: 0 }];
  for (const options of [...bad, ...urls.map((url) => ({ url }))]) {
    assert.throws(() => configure(options), { name: 'RangeError', message: /^(?!.*s3cret)/s });
  }
});

test('insane runs are refused', () => {
  const top = 2n ** 63n - 1n;
  assert.equal(parseAnswer(`tsid\n${top} 1 1\n`, undefined, 9).runs[0].first, top);
  const bad = ['5 0 1\n', '5 2 0\n', '5 2 1\n6 1 1\n', '5 5 1\n20 5 1\n', `${top} 2 1\n`];
  for (const runs of [...bad, '', '5 1 1\n7 1 1', '-5 1 1\n', '5 1\n', '5 1 1 1\n', '0x5 1 1\n']) {
    assert.throws(() => parseAnswer(`tsid\n${runs}`, undefined, 9), /not a layout and runs/);
  }
});

test('random and mutated answers', () => {
  let [seed, taken] = [1, 0];
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const letter = () => '0123456789 \n-='[below(15)] ?? String.fromCharCode(below(256));
  for (let round = 0; round < 5000; round++) {
    const text = [...'tsid tick_ms=1\n10 3 2\n20 4 1\n9223372036854775800 2 7\n'];
    for (let edits = [1, 1, 2, 4, 100][below(5)]; edits; edits--) {
      text.splice(below(text.length + 1), below(3), ...Array.from({ length: below(3) }, letter));
    }
    let runs;
    try {
      ({ runs } = parseAnswer(text.join(''), undefined, 12));
    } catch (error) {
      assert.match(error.message, /not a layout and runs/);
      continue;
    }
    const ids = runs.flatMap(({ first, count, step }) =>
      Array.from({ length: count }, (_, i) => first + BigInt(i) * step),
    );
    assert(ids.length > 0 && ids.length <= 12);
    assert(ids.every((id, i) => id > (ids[i - 1] ?? -1n) && id < 2n ** 63n));
    taken++;
  }
  assert(taken > 100);
});
