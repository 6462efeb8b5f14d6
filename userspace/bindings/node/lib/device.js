// SPDX-License-Identifier: MIT
// The open device. The addon keeps a run of ids in memory that JavaScript can read, and is
// called only to replace it.
'use strict';

const { createRequire } = require('node:module');
const { errno } = require('node:os').constants;
const { SnowflakeError, UNBUNDLE } = require('./error.js');
const { Layout, toText } = require('./layout.js');

// Where struct source_run has its fields: as 64-bit words, and as a 32-bit one.
const NEXT = 1;
const STRIDE = 2;
const LEFT = 6;

/**
 * A negative number from the addon is an errno value.
 *
 * @typedef {object} Handle
 * @property {string} host the text of the module's layout
 * @property {number} grantWaitMs how long a caller goes on without a grant
 * @property {ArrayBuffer} pages the kernel's page, which is read-only, and then the run's
 * @property {(need: number) => bigint | number} refill replaces the run, and takes its first id
 * @property {() => void} waitHere blocks until a full tick ends, for 20 ms at most
 * @property {(error: number) => Promise<void>} waitInPool waits as long for an error to pass
 * @property {(generation: bigint) => number} copies a count that a clone changes
 * @property {(error: number) => string} explain
 * @property {() => void} close
 *
 * @typedef {{ open(stated: string): Handle | { error: number, message: string } }} Addon
 */

/** @returns {Addon} */
function addon() {
  if (process.platform !== 'linux') {
    throw new SnowflakeError('ENOENT', 'the device exists only on Linux');
  }
  try {
    // A bundler would follow a plain require(), and fail on a file that it cannot bundle.
    return createRequire(__filename)(`../linux-${process.arch}.node`);
  } catch (cause) {
    const message = `cannot load the addon; ${UNBUNDLE}; or else build it for ${process.arch}`;
    throw new SnowflakeError('ENOEXEC', message, { cause });
  }
}

/**
 * @param {number} error
 * @param {string} message
 * @returns {SnowflakeError}
 */
function failure(error, message) {
  const [code] = Object.entries(errno).find(([, value]) => value === -error) ?? ['UNKNOWN'];
  return new SnowflakeError(code, message);
}

class Device {
  #handle;
  #page;
  #run;
  #pageHalves;
  #runHalves;
  #copies = 0;
  #closed = false;
  /** @type {Promise<void> | undefined} */
  #waiting;

  /** @param {Layout} [stated] */
  constructor(stated) {
    const handle = addon().open(stated ? toText(stated) : '');
    if ('error' in handle) throw failure(handle.error, handle.message);

    const { pages } = handle;
    this.#handle = handle;
    this.#page = new BigUint64Array(pages, 0, 1);
    this.#run = new BigUint64Array(pages, pages.byteLength / 2, 4);
    this.#pageHalves = new Int32Array(pages, 0, 2);
    this.#runHalves = new Int32Array(pages, pages.byteLength / 2, 8);
    this.host = Layout.parse(handle.host);
  }

  get hasDrawn() {
    return this.#run[NEXT] !== 0n;
  }

  /** @returns {bigint} */
  nextId() {
    for (;;) {
      const id = this.#draw(1);
      if (typeof id === 'bigint') return id;
      this.#block(id);
    }
  }

  /**
   * @param {number} count
   * @returns {bigint[]}
   */
  nextIds(count) {
    const batch = this.#batch(count);
    for (let step = batch.next(); ; step = batch.next()) {
      if (step.done) return step.value;
      this.#block(step.value);
    }
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {Promise<bigint>}
   */
  async nextIdAsync(signal) {
    const id = this.#draw(1);
    return typeof id === 'bigint' ? id : (await this.nextIdsAsync(1, signal))[0];
  }

  /**
   * @param {number} count
   * @param {AbortSignal} [signal]
   * @returns {Promise<bigint[]>}
   */
  async nextIdsAsync(count, signal) {
    const batch = this.#batch(count);
    let withoutGrant = 0;
    for (let step = batch.next(); ; step = batch.next()) {
      if (step.done) return step.value;
      const error = step.value;
      const patient = error === -errno.ENODATA && withoutGrant < this.#handle.grantWaitMs;
      if (error !== -errno.EAGAIN && !patient) throw this.#failure(error);

      const start = performance.now();
      // All callers share one wait, so that they hold one thread of the pool.
      await (this.#waiting ??= this.#handle.waitInPool(error).finally(() => {
        this.#waiting = undefined;
      }));
      withoutGrant = error === -errno.ENODATA ? withoutGrant + performance.now() - start : 0;
      signal?.throwIfAborted();
      if (this.#closed) throw new SnowflakeError('EBADF', 'the device was closed');
    }
  }

  close() {
    this.#closed = true;
    this.#handle.close();
  }

  /**
   * @param {number} need how many ids the caller is about to use
   * @returns {bigint | number} an id, or an error
   */
  #draw(need) {
    const page = this.#pageHalves;
    const halves = this.#runHalves;
    // The kernel changes the generation when the run's tick or grant ends. It is compared in
    // halves, which need no BigInt.
    if (halves[LEFT] === 0 || page[0] !== halves[0] || page[1] !== halves[1]) {
      return this.#handle.refill(need);
    }
    const run = this.#run;
    const id = run[NEXT];
    run[NEXT] = BigInt.asUintN(64, id + run[STRIDE]);
    halves[LEFT]--;
    return id;
  }

  /**
   * Yields each error that it meets, and tries again.
   *
   * @param {number} count
   * @returns {Generator<number, bigint[]>}
   */
  *#batch(count) {
    /** @type {bigint[]} */
    const ids = new Array(count);
    for (;;) {
      const generation = this.#page[0];
      const before = this.#copies;
      for (let i = 0; i < count; ) {
        const id = this.#draw(count - i);
        if (typeof id === 'bigint') ids[i++] = id;
        else yield id;
      }

      // If the machine was cloned on the way, the original has the first ids too.
      const after = this.#handle.copies(generation);
      if (after < 0) throw this.#failure(after);
      this.#copies = after;
      if (after === before) return ids;
    }
  }

  /** @param {number} error */
  #block(error) {
    if (error !== -errno.EAGAIN) throw this.#failure(error);
    this.#handle.waitHere();
  }

  /**
   * @param {number} error
   * @returns {SnowflakeError}
   */
  #failure(error) {
    return failure(error, this.#handle.explain(error));
  }
}

module.exports = { Device };
