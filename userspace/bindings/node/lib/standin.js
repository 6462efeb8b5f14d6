// SPDX-License-Identifier: MIT
// The generator behind devsnowflake/testing.
'use strict';

const { randomBytes } = require('node:crypto');
const { threadId } = require('node:worker_threads');
const { SnowflakeError } = require('./error.js');
const { Layout, checkRange, lastTick, shifts, tickAt, toLayout, toUnixMs } = require('./layout.js');
const { statedLayout } = require('./source.js');

// A position counts ids from the epoch. Each period of this many ticks has a next one of its own,
// so that ids can follow a clock back from the future, and still never repeat.
const PERIOD = 1n << 16n;

/**
 * Stand-ins on the real clock share their positions, so that none repeats another.
 *
 * @type {Map<string, bigint>}
 */
const sharedPositions = new Map();

const DEFAULT = Layout.preset('twitter');

/** @returns {bigint} no more bits than decode() can give as a number */
function random() {
  return BigInt.asUintN(52, randomBytes(8).readBigUInt64LE());
}

// Each worker thread loads this file for itself.
const randomMachine = random();

class StandIn {
  #layout;
  #scatters;
  #machine;
  #clock;
  #positions;

  /** @param {import('../testing.d.ts').StandInOptions} options */
  constructor({ layout, machine, clock }) {
    this.#layout = toLayout(layout);
    this.#scatters = machine === undefined && clock === undefined;
    this.#machine = machine === undefined ? threadId : machine;
    this.#clock = typeof clock === 'function' ? clock : () => clock ?? Date.now();
    this.#positions = clock === undefined ? sharedPositions : new Map();
    this.#machineIn(this.layout);
  }

  /** @returns {Layout} */
  get layout() {
    return this.#layout ?? statedLayout() ?? DEFAULT;
  }

  /**
   * @param {Layout} layout
   * @returns {bigint}
   */
  #machineIn({ machineBits }) {
    if (this.#scatters) return BigInt.asUintN(machineBits, randomMachine);
    const most = Math.min(2 ** machineBits - 1, Number.MAX_SAFE_INTEGER);
    return BigInt(checkRange('machine', this.#machine, 0, most));
  }

  /**
   * @param {Layout} layout
   * @param {bigint} tick
   * @returns {[string, bigint]} a position, after its key. A full period borrows from the next.
   */
  #firstUnused({ epochMs, tickMs, sequenceBits }, tick) {
    const bits = BigInt(sequenceBits);
    for (let period = tick / PERIOD, position = tick << bits; ; period++) {
      // It has no other field of the layout, so two spellings of one layout count together.
      const key = [epochMs, tickMs, sequenceBits, period].join();
      const next = this.#positions.get(key) ?? 0n;
      if (next > position) position = next;
      if ((position >> bits) / PERIOD === period) return [key, position];
    }
  }

  /** @returns {bigint} */
  nextId() {
    const { layout } = this;
    const machine = this.#machineIn(layout);
    const now = tickAt(layout, toUnixMs(this.#clock()));
    if (now < 0n) throw new RangeError("the stand-in's clock is before the layout's epoch");

    const bits = BigInt(layout.sequenceBits);
    const [key, position] = this.#firstUnused(layout, now);
    const tick = position >> bits;
    if (tick > lastTick(layout)) {
      throw new SnowflakeError('EOVERFLOW', "the layout's time field is spent");
    }
    let sequence = position - (tick << bits);
    if (this.#scatters) sequence ||= BigInt.asUintN(layout.sequenceBits, random());
    this.#positions.set(key, (tick << bits) + sequence + 1n);

    const shift = shifts(layout);
    return (tick << shift.time) | (machine << shift.machine) | (sequence << shift.sequence);
  }

  /**
   * @param {number} count
   * @returns {bigint[]}
   */
  nextIds(count) {
    return Array.from({ length: count }, () => this.nextId());
  }

  /** @returns {Promise<bigint>} */
  async nextIdAsync() {
    return this.nextId();
  }

  /**
   * @param {number} count
   * @returns {Promise<bigint[]>}
   */
  async nextIdsAsync(count) {
    return this.nextIds(count);
  }
}

module.exports = { StandIn };
