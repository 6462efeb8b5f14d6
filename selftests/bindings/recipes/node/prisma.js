// SPDX-License-Identifier: GPL-2.0-only
// Creates three orders, and prints the table as JSON.
'use strict';

const { readFileSync } = require('node:fs');
const { PrismaMariaDb } = require('@prisma/adapter-mariadb');
const { PrismaClient } = require('./client');
const { newId } = require('./ids');

const read = (file) => readFileSync(file, 'utf8');
const toJson = new Function(`${read('json.js')} return toJson;`)();
const AsyncFunction = main.constructor;
const create = new AsyncFunction('prisma', 'newId', read('create.js'));

async function main() {
  const server = { socketPath: process.env.MYSQL_UNIX_PORT, user: 'root', database: 'shop' };
  const prisma = new PrismaClient({ adapter: new PrismaMariaDb(server) });

  await prisma.$executeRawUnsafe('CREATE OR REPLACE TABLE `Order` (id BIGINT PRIMARY KEY)');
  for (let i = 0; i < 3; i++) await create(prisma, newId);
  console.log(toJson(await prisma.order.findMany({ orderBy: { id: 'asc' } })));
  await prisma.$disconnect();
}

main();
