// SPDX-License-Identifier: MIT
// index.d.ts documents the interface.
'use strict';

const { SnowflakeError } = require('./lib/error.js');
const { Layout, checkRange } = require('./lib/layout.js');
const { close, configure, current, layout } = require('./lib/source.js');

const COUNT_MAX = 2 ** 24;

/** @typedef {typeof import('./index.d.ts')} Declared */

/** @type {Declared['nextId']} */
function nextId() {
  return current().nextId();
}

/** @type {Declared['nextIds']} */
function nextIds(count) {
  checkRange('count', count, 0, COUNT_MAX);
  return current().nextIds(count);
}

/** @type {Declared['nextIdAsync']} */
async function nextIdAsync(options) {
  options?.signal?.throwIfAborted();
  return current().nextIdAsync(options?.signal);
}

/** @type {Declared['nextIdsAsync']} */
async function nextIdsAsync(count, options) {
  checkRange('count', count, 0, COUNT_MAX);
  options?.signal?.throwIfAborted();
  return current().nextIdsAsync(count, options?.signal);
}

module.exports = {
  Layout,
  SnowflakeError,
  close,
  configure,
  layout,
  nextId,
  nextIdAsync,
  nextIds,
  nextIdsAsync,
};
