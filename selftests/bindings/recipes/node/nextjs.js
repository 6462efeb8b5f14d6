// SPDX-License-Identifier: GPL-2.0-only
// Serves the built application, and prints its answer to one request.
'use strict';

const { once } = require('node:events');
const { createServer } = require('node:http');
const next = require('next');

async function main() {
  const app = next({ dev: false });
  await app.prepare();
  const server = createServer(app.getRequestHandler()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const answer = await fetch(`http://127.0.0.1:${server.address().port}`, { method: 'POST' });
  console.log(await answer.text());
  process.exit();
}

main();
