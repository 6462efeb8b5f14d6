// SPDX-License-Identifier: MIT
// Taking ids apart, which needs no device.
'use strict';

const { isDeepStrictEqual } = require('node:util');
const { isDate } = require('node:util').types;

/** @typedef {import('../index.d.ts').LayoutFields} LayoutFields */

/** @type {Map<string, [number, number, number, number, number, number, boolean]>} */
const PRESETS = new Map([
  // presets: ['@name@', [@epoch_ms@, @tick_ms@, @time_bits@, @machine_bits@, @sequence_bits@, @worker_bits@, @low@]],
  ['twitter', [1288834974657, 1, 41, 10, 12, 5, false]],
  ['discord', [1420070400000, 1, 42, 10, 12, 5, false]],
  ['instagram', [1314220021721, 1, 41, 13, 10, 0, false]],
  ['sonyflake', [1409529600000, 10, 39, 16, 8, 0, true]],
  ['sonyflake2', [1735689600000, 10, 39, 16, 8, 0, true]],
  ['js53', [1767225600000, 1, 41, 5, 7, 0, false]],
  ['mastodon', [0, 1, 48, 0, 16, 0, false]],
  ['tsid', [1577836800000, 1, 42, 10, 12, 0, false]],
  ['pgedge', [1672531200000, 1, 41, 10, 12, 0, false]],
  ['yitter', [1582136402000, 1, 41, 6, 6, 0, false]],
  // end of presets
]);

/** The words of a layout's text that take a number, and the field that each sets. */
const PARAMETERS = new Map([
  ['epoch_ms', 'epochMs'],
  ['tick_ms', 'tickMs'],
  ['time_bits', 'timeBits'],
  ['machine_bits', 'machineBits'],
  ['sequence_bits', 'sequenceBits'],
  ['worker_bits', 'workerBits'],
  ['machine_low', 'machineLow'],
  ['not_before_ms', 'notBeforeMs'],
]);

const DATE_MAX = 8.64e15;

/**
 * @param {string} name
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number} the value
 */
function checkRange(name, value, low, high) {
  if (typeof value !== 'number') {
    throw new TypeError(`${name} must be a number, not ${typeof value}`);
  }
  if (!Number.isInteger(value) || value < low || value > high) {
    throw new RangeError(`${name} must be an integer from ${low} to ${high}, not ${value}`);
  }
  return value;
}

/**
 * @param {Date | number} time
 * @returns {number}
 */
function toUnixMs(time) {
  return checkRange('a time', isDate(time) ? time.getTime() : time, -DATE_MAX, DATE_MAX);
}

/**
 * @param {bigint | string | number} id
 * @returns {bigint}
 */
function toId(id) {
  if (typeof id === 'number' && !Number.isSafeInteger(id)) {
    throw new RangeError(`${id} is not exact as a number; pass an id as a BigInt or a string`);
  }
  // BigInt() alone would take '', '0x10' and true.
  if (/^\d{1,20}$/.test(String(id)) && BigInt(id) < 2n ** 64n) return BigInt(id);
  throw new RangeError(`an id must be a decimal number from 0 to 2^64 - 1, not '${id}'`);
}

/**
 * @param {Layout} layout
 * @returns {Record<'time' | 'machine' | 'sequence', bigint>} the lowest bit of each field
 */
function shifts({ machineBits, sequenceBits, machineLow }) {
  return {
    time: BigInt(machineBits + sequenceBits),
    machine: BigInt(machineLow ? 0 : sequenceBits),
    sequence: BigInt(machineLow ? machineBits : 0),
  };
}

/**
 * @param {Layout} layout
 * @returns {bigint} the last tick that can be issued: no id has bit 63 set
 */
function lastTick({ timeBits, machineBits, sequenceBits }) {
  return 2n ** BigInt(Math.min(timeBits, 63 - machineBits - sequenceBits)) - 1n;
}

/**
 * @param {Layout} layout
 * @param {number} unixMs
 * @returns {bigint} the tick that holds a time, or -1 before the epoch
 */
function tickAt({ epochMs, tickMs }, unixMs) {
  return unixMs < epochMs ? -1n : BigInt(unixMs - epochMs) / BigInt(tickMs);
}

/**
 * @param {string} word of a layout's text
 * @returns {[string, string | number | boolean]} a field, or 'name', and its value
 */
function readWord(word) {
  if (word === 'machine_low') return ['machineLow', true];
  const [, key = 'layout', value] = /^(?:([^=]*)=)?(.*)$/s.exec(word) ?? [];
  if (key === 'layout') return ['name', value];

  const field = PARAMETERS.get(key);
  if (!field) {
    throw new RangeError(`'${word}' is not one of layout, ${[...PARAMETERS.keys()].join(', ')}`);
  }
  if (!/^\d{1,18}$/.test(value)) {
    throw new RangeError(`'${word}' needs a decimal number of up to 18 digits`);
  }
  return [field, field === 'machineLow' ? checkRange(key, +value, 0, 1) === 1 : +value];
}

class Layout {
  /** @param {LayoutFields} fields */
  constructor(fields) {
    const { epochMs, tickMs, timeBits, machineBits, sequenceBits, workerBits = 0 } = fields;
    checkRange('sequenceBits', sequenceBits, 1, 62);
    checkRange('machineBits', machineBits, 0, 62 - sequenceBits);
    this.epochMs = checkRange('epochMs', epochMs, 0, 9e12);
    this.tickMs = checkRange('tickMs', tickMs, 1, 60000);
    this.timeBits = checkRange('timeBits', timeBits, 1, 64 - machineBits - sequenceBits);
    this.machineBits = machineBits;
    this.sequenceBits = sequenceBits;
    this.workerBits = checkRange('workerBits', workerBits, 0, machineBits);
    this.machineLow = Boolean(fields.machineLow);
    Object.freeze(this);
  }

  /**
   * @param {string} name
   * @param {Partial<LayoutFields>} [overrides]
   * @returns {Layout}
   */
  static preset(name, overrides = {}) {
    const preset = PRESETS.get(name.toLowerCase());
    if (!preset) {
      const names = [...PRESETS.keys()].join(', ');
      throw new RangeError(`no layout is called '${name}'; choose from ${names}`);
    }
    const [epochMs, tickMs, timeBits, machineBits, sequenceBits, split, machineLow] = preset;
    const workerBits = (overrides.machineBits ?? machineBits) === machineBits ? split : 0;
    const fields = { epochMs, tickMs, timeBits, machineBits, sequenceBits, workerBits, machineLow };
    const stray = Object.keys(overrides).find((key) => !Object.hasOwn(fields, key));
    if (stray !== undefined) throw new TypeError(`a layout has no field '${stray}'`);
    return new Layout({ ...fields, ...overrides });
  }

  /**
   * @param {string} text
   * @returns {Layout}
   */
  static parse(text) {
    const words = new Map();
    try {
      for (const word of text.match(/[^ \t-\r\xa0]+/g) ?? []) {
        const [field, value] = readWord(word);
        if (words.has(field)) throw new RangeError(`'${word}' repeats an earlier word`);
        words.set(field, value);
      }
      if (!words.size) throw new RangeError('it is empty');
      words.delete('notBeforeMs');
      const { name = 'twitter', ...overrides } = Object.fromEntries(words);
      return Layout.preset(name, overrides);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new RangeError(`'${text}' is not a layout: ${error.message}`);
    }
  }

  /**
   * @param {bigint | string | number} id
   * @returns {import('../index.d.ts').Parts}
   */
  decode(id) {
    const bits = toId(id);
    const shift = shifts(this);
    const unixMs = this.epochMs + Number(bits >> shift.time) * this.tickMs;
    const machine = Number(BigInt.asUintN(this.machineBits, bits >> shift.machine));
    const sequence = Number(BigInt.asUintN(this.sequenceBits, bits >> shift.sequence));
    if (unixMs > DATE_MAX || !Number.isSafeInteger(Math.max(machine, sequence))) {
      throw new RangeError(`a field of ${id} does not fit in a Date or a number`);
    }
    const workers = 2 ** (this.workerBits || this.machineBits);
    const datacenter = Math.floor(machine / workers);
    return { time: new Date(unixMs), machine, sequence, datacenter, worker: machine % workers };
  }

  /**
   * @param {Date | number} from
   * @param {Date | number} to
   * @returns {[bigint, bigint]}
   */
  bounds(from, to) {
    const [fromMs, toMs] = [toUnixMs(from), toUnixMs(to)];
    if (toMs < fromMs) throw new RangeError('the range ends before it starts');

    const first = tickAt(this, Math.max(fromMs, this.epochMs));
    const wanted = tickAt(this, toMs);
    const last = wanted < lastTick(this) ? wanted : lastTick(this);
    if (last < first) throw new RangeError("the range is outside the layout's time");
    const shift = shifts(this).time;
    return [first << shift, ((last + 1n) << shift) - 1n];
  }
}

/**
 * @param {LayoutFields | string} [layout]
 * @returns {Layout | undefined}
 */
function toLayout(layout) {
  if (layout === undefined) return undefined;
  return typeof layout === 'string' ? Layout.parse(layout) : new Layout(layout);
}

/**
 * @param {Layout} a
 * @param {Layout} b
 * @returns {boolean}
 */
function giveSameIds(a, b) {
  return isDeepStrictEqual({ ...a, workerBits: 0 }, { ...b, workerBits: 0 });
}

/**
 * @param {Layout} layout
 * @returns {string} what Layout.parse() reads
 */
function toText(layout) {
  const fields = new Map(Object.entries(layout));
  const known = [...PARAMETERS].filter(([, field]) => fields.has(field));
  return known.map(([key, field]) => `${key}=${Number(fields.get(field))}`).join(' ');
}

module.exports = {
  Layout,
  checkRange,
  giveSameIds,
  lastTick,
  shifts,
  tickAt,
  toLayout,
  toText,
  toUnixMs,
};
