// SPDX-License-Identifier: GPL-2.0-only
// Saves three orders, each of them twice, and prints the table as JSON.
'use strict';

const { DataSource } = require('typeorm');
const { Order } = require('./order');

async function main() {
  const source = await new DataSource({
    type: 'mariadb',
    socketPath: process.env.MYSQL_UNIX_PORT,
    username: 'root',
    database: 'shop',
    entities: [Order],
    synchronize: true,
  }).initialize();
  const orders = source.getRepository(Order);

  for (const order of [new Order(), new Order(), orders.create({})]) {
    await orders.save(order);
    await orders.save(order);
  }
  console.log(JSON.stringify(await orders.find({ order: { id: 'ASC' } })));
  await source.destroy();
}

main();
