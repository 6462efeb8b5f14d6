// SPDX-License-Identifier: MIT
// A prefetch buffer of ids from snowflake-serve, which is refilled ahead of need.
'use strict';

const { SnowflakeError } = require('./error.js');
const { Fetcher } = require('./fetcher.js');
const { FETCH_MAX, now, since } = require('./servers.js');

// A fetch is at most this many times the ids that showed the demand for it.
const GROWTH_MAX = 8;

class Client {
  #servers;
  #life = new AbortController();
  /** @type {(import('./servers.js').Run & { sent: import('./servers.js').Moment })[]} */
  #buffer = [];
  #left = 0;
  /** A draw that leaves fewer ids starts a fetch. */
  #low = 0;
  #arrived = now();
  /** The ids drawn since the last batch arrived. */
  #drawn = 0;
  #fetching = false;
  /** @type {Set<(error?: unknown) => void>} */
  #waiters = new Set();
  hasDrawn = false;

  /**
   * @param {import('../index.d.ts').Options} options
   * @param {import('./layout.js').Layout} [layout]
   */
  constructor(options, layout) {
    this.#servers = new Fetcher(options);
    this.layout = layout;
  }

  /** @returns {bigint} */
  nextId() {
    return this.nextIds(1)[0];
  }

  /**
   * @param {number} count
   * @returns {bigint[]}
   */
  nextIds(count) {
    /** @type {bigint[]} */
    const ids = [];
    for (const batch = this.#batch(ids, count); !batch.next().done; ) this.#servers.block();
    return ids;
  }

  /** @returns {import('./layout.js').Layout} */
  fetchLayout() {
    while (!this.layout) {
      this.#refill(1);
      this.#servers.block();
    }
    return this.layout;
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {Promise<bigint>}
   */
  async nextIdAsync(signal) {
    return (await this.nextIdsAsync(1, signal))[0];
  }

  /**
   * @param {number} count
   * @param {AbortSignal} [signal]
   * @returns {Promise<bigint[]>}
   */
  async nextIdsAsync(count, signal) {
    /** @type {bigint[]} */
    const ids = [];
    for (const batch = this.#batch(ids, count); !batch.next().done; ) {
      await this.#wait(signal);
      this.#life.signal.throwIfAborted();
    }
    return ids;
  }

  /**
   * Fills `ids`, and yields whenever the caller must wait for the fetch in flight.
   *
   * @param {bigint[]} ids
   * @param {number} count
   */
  *#batch(ids, count) {
    // It starts again if the first ids grow too old while it waits for the rest. A large order
    // must still end, so from then on only one wait of that length starts it again.
    for (let start, restarted = false; ; ) {
      this.#dropOld();
      if (!ids.length) start = this.#buffer[0]?.sent;
      if (this.#take(ids, count).length === count) return;
      if (restarted) start = now();
      yield;
      if (ids.length && start && since(start) > this.#servers.maxAgeMs) {
        ids.length = 0;
        restarted = true;
      }
    }
  }

  close() {
    this.#life.abort(new SnowflakeError('EBADF', 'the client was closed'));
    this.#servers.close();
    this.#wake(this.#life.signal.reason);
  }

  /** Closes it, but first lets those who are waiting have their ids. */
  retire() {
    if (!this.#waiters.size) this.close();
    else this.#waiters.add(() => setImmediate(() => this.retire()));
  }

  #dropOld() {
    const buffer = this.#buffer;
    while (buffer.length && since(buffer[0].sent) > this.#servers.maxAgeMs) {
      this.#left -= buffer[0].count;
      buffer.shift();
    }
  }

  /**
   * Adds to `ids` until there are `count`, or the buffer is empty.
   *
   * @param {bigint[]} ids
   * @param {number} count
   * @returns {bigint[]} ids
   */
  #take(ids, count) {
    while (ids.length < count && this.#left) {
      const run = this.#buffer[0];
      ids.push(run.first);
      run.first += run.step;
      this.#left--;
      this.#drawn++;
      if (!--run.count) this.#buffer.shift();
    }
    if (ids.length < count || this.#left < this.#low) this.#refill(count - ids.length);
    return ids;
  }

  /**
   * Asks for what a quarter of the longest age needs. The rate counts from the last arrival, so
   * that a wait does not pass for a lack of demand.
   *
   * @param {number} need
   */
  #refill(need) {
    if (this.#fetching) return;
    const growth = Math.min(this.#servers.maxAgeMs / 4 / since(this.#arrived), GROWTH_MAX);
    const demand = Math.floor(this.#drawn * growth);
    const size = Math.min(Math.max(need, demand, 1), FETCH_MAX);
    this.#fetching = true;
    this.#low = 0;
    /** @param {import('./fetcher.js').Outcome} outcome */
    const done = ({ answer, error }) => {
      this.#fetching = false;
      this.#wake(error);
      if (!answer) return;
      for (const run of answer.runs) this.#buffer.push({ ...run, sent: answer.sent });
      this.#left += answer.count;
      // A caller that comes seldom gets what it needs, and nothing ahead.
      if (demand > need) this.#low = (answer.count >> 1) + 1;
      this.#arrived = now();
      this.#drawn = 0;
      this.layout = answer.layout;
      this.hasDrawn = true;
    };
    this.#servers.start({ layout: this.layout, count: size, done });
  }

  /**
   * Waits for the fetch in flight, and replaces it if its timer has stopped. Cloudflare's workerd
   * drops a fetch, and its timers, when the request that began it ends.
   *
   * @param {AbortSignal} [signal]
   * @returns {Promise<void>}
   */
  #wait(signal) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      let seen = this.#servers.steps;
      const timer = setInterval(() => {
        if (seen === this.#servers.steps) {
          this.#fetching = false;
          this.#refill(1);
        }
        seen = this.#servers.steps;
      }, 2 * this.#servers.stepMs);
      const abort = () => wake(signal?.reason);
      /** @param {unknown} [error] */
      const wake = (error) => {
        clearInterval(timer);
        this.#waiters.delete(wake);
        signal?.removeEventListener('abort', abort);
        if (error || signal?.aborted) reject(error);
        else resolve();
      };
      this.#waiters.add(wake);
      signal?.addEventListener('abort', abort);
    });
  }

  /** @param {unknown} [error] */
  #wake(error) {
    for (const wake of this.#waiters) wake(error);
    this.#waiters.clear();
  }
}

module.exports = { Client };
