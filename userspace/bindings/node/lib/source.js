// SPDX-License-Identifier: MIT
// Where this thread's ids come from.
'use strict';

const { getEnvironmentData, isMainThread, setEnvironmentData } = require('node:worker_threads');
const { Device } = require('./device.js');
const { SnowflakeError } = require('./error.js');
const { giveSameIds, toLayout } = require('./layout.js');

/** @typedef {import('../index.d.ts').Options} Options */
/** @typedef {import('./client.js').Client} Client */
/** @typedef {import('./layout.js').Layout} Layout */
/** @typedef {import('./standin.js').StandIn} StandIn */

// Under this key a worker thread inherits the options, so that it cannot forget to state them.
const INHERITED = 'devsnowflake.options';
const KEYS = ['layout', 'url', 'token', 'maxAgeMs', 'timeoutMs'];

/** @type {Device | undefined} */
let device;
/** @type {Client | undefined} */
let client;
/** @type {StandIn | undefined} */
let standIn;
/** @type {Layout | undefined} */
let stated;
/** @type {Layout | undefined} that of the ids drawn before the last configure(), until close() */
let drawn;
/** @type {Options} */
let settings = {};

/** @returns {Device | Client | StandIn} */
function current() {
  return standIn ?? client ?? (device ??= new Device(stated));
}

/** @returns {Layout} */
function layout() {
  const known = standIn?.layout ?? stated ?? client?.fetchLayout();
  if (known) return known;
  return (device ??= new Device()).host;
}

/** @returns {Layout | undefined} */
function statedLayout() {
  return stated;
}

/**
 * @param {Options} options
 * @param {Layout} [layout]
 * @returns {Client | undefined}
 */
function newClient(options, layout) {
  if (options.url !== undefined) {
    // Only a program that uses a server should pay for loading HTTP and TLS.
    const { Client } = require('./client.js');
    return new Client(options, layout);
  }
  if (options.token !== undefined) throw new RangeError('a token needs a url');
  return undefined;
}

/** @returns {SnowflakeError} */
function tooLate() {
  const cause = 'ids were already drawn, and this could change their layout';
  return new SnowflakeError('EBUSY', `${cause}; state the same one, or close() first`);
}

/** @param {Options} [options] */
function configure(options = {}) {
  if (typeof options !== 'object' || Object.keys(options).some((key) => !KEYS.includes(key))) {
    throw new TypeError("configure() takes an object such as { layout: 'twitter' }");
  }
  const wanted = toLayout(options.layout);
  if (client?.hasDrawn) drawn ??= client.layout;
  if (device?.hasDrawn) drawn ??= stated ?? device.host;
  // Only servers that go on without a stated layout are held to that of their earlier ids.
  const next = newClient(options, wanted ?? (client && !stated ? drawn : undefined));
  const given = wanted ?? (next ? next.layout : device?.host);
  if (drawn && !(given && giveSameIds(drawn, given))) throw tooLate();
  if (device && !giveSameIds(stated ?? device.host, wanted ?? device.host)) {
    device.close();
    device = undefined;
  }
  client?.retire();
  client = next;
  stated = wanted;
  settings = structuredClone({ ...options, layout: stated });
  setEnvironmentData(INHERITED, settings);
}

/** @param {StandIn | undefined} source */
function setStandIn(source) {
  standIn = source;
}

function close() {
  drawn = undefined;
  device?.close();
  device = undefined;
  client?.close();
  client = newClient(settings, stated);
}

if (!isMainThread) configure(/** @type {Options | undefined} */ (getEnvironmentData(INHERITED)));

module.exports = { close, configure, current, layout, setStandIn, statedLayout };
