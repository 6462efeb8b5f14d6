// SPDX-License-Identifier: MIT
// Asking snowflake-serve for ids.
'use strict';

const http = require('node:http');
const https = require('node:https');
const { SnowflakeError } = require('./error.js');
const { Layout, checkRange, toText } = require('./layout.js');

const FETCH_MAX = 2 ** 16;
// There is room for a run for each id.
const ANSWER_MAX = 64 * FETCH_MAX;
// A timeout is counted in steps. A pause of this process uses up only one, however long it is.
const STEPS = 10;

/**
 * The wall clock may be set back, and the monotonic one may stand still in a frozen machine.
 *
 * @typedef {{ wall: number, monotonic: number }} Moment
 * @typedef {{ first: bigint, count: number, step: bigint }} Run
 * @typedef {{ layout: Layout, runs: Run[], count: number }} Answer
 */

/** @returns {Moment} */
function now() {
  return { wall: Date.now(), monotonic: performance.now() };
}

/**
 * @param {Moment} then
 * @returns {number} milliseconds
 */
function since(then) {
  return Math.max(Math.abs(Date.now() - then.wall), performance.now() - then.monotonic);
}

class NoAnswer extends Error {}
class WrongLayout extends Error {}

/**
 * @param {string} text
 * @param {Layout | undefined} wanted
 * @param {number} most
 * @returns {Answer}
 */
function parseAnswer(text, wanted, most) {
  const garbled = () => new Error('its answer is not a layout and runs of ids');
  const [head, ...lines] = text.split('\n');
  if (lines.pop() !== '' || !lines.length) throw garbled();
  /** @type {Answer} */
  let answer;
  try {
    answer = { layout: Layout.parse(head), runs: [], count: 0 };
  } catch {
    throw garbled();
  }
  if (wanted && toText(answer.layout) !== toText(wanted)) {
    throw new Error(`its ids have ${toText(answer.layout)}, not ${toText(wanted)}`);
  }
  let last = -1n;
  for (const line of lines) {
    if (!/^\d{1,19} \d{1,5} \d{1,19}$/.test(line)) throw garbled();
    const [first, count, step] = line.split(' ').map(BigInt);
    if (first <= last || count < 1n || step < 1n) throw garbled();
    last = first + (count - 1n) * step;
    answer.count += Number(count);
    if (answer.count > most || last >= 2n ** 63n) throw garbled();
    answer.runs.push({ first, count: Number(count), step });
  }
  return answer;
}

/**
 * @param {string} text
 * @returns {string}
 */
function parseUrl(text) {
  try {
    if (/^\s*https?:\/\/[^\s@?#]+\s*$/i.test(text)) return new URL(text).href.replace(/\/+$/, '');
  } catch {
    // This error would show the text, which may hold a secret.
  }
  throw new RangeError('each url must be http[s]://HOST[:PORT][/PATH]');
}

/** It stays with one server until that fails. */
class Servers {
  /** It changes at least once in each `stepMs`, for as long as a request is alive. */
  steps = 0;
  #timeoutMs;
  #urls;
  #token;
  #current = 0;
  // An agent does not let its idle connections keep the process alive.
  #plain = new http.Agent({ keepAlive: true });
  #secure = new https.Agent({ keepAlive: true });

  /** @param {import('../index.d.ts').Options} options */
  constructor({ url = [], token = '', maxAgeMs = 1000, timeoutMs = 2000 }) {
    this.#urls = [url].flat().map(parseUrl);
    this.#token = token.trim();
    this.maxAgeMs = checkRange('maxAgeMs', maxAgeMs, 1, Number.MAX_SAFE_INTEGER);
    this.#timeoutMs = checkRange('timeoutMs', timeoutMs, 1, 3_600_000);
    this.stepMs = Math.ceil(timeoutMs / STEPS);
    if (!this.#urls.length) throw new RangeError('url is an empty list');
    if (/[^!-~]/.test(this.#token)) {
      throw new RangeError('token must be one word of printable ASCII');
    }
  }

  /**
   * Each server has two tries.
   *
   * @param {Layout | undefined} wanted
   * @param {number} count the most ids that the answer may have
   * @param {AbortSignal} signal
   * @returns {Promise<Answer & { sent: Moment }>}
   */
  async fetch(wanted, count, signal) {
    const turns = this.#urls.map((_, offset) => (this.#current + offset) % this.#urls.length);
    /** @type {Map<number, string>} */
    const causes = new Map();
    let wrongLayout = true;
    for (let index; (index = turns.shift()) !== undefined; ) {
      try {
        const answer = await this.#ask(this.#urls[index], wanted, count, signal);
        this.#current = index;
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        if (causes.has(index)) wrongLayout &&= error instanceof WrongLayout;
        else if (error instanceof NoAnswer) turns.push(index);
        else turns.unshift(index);
        causes.set(index, `${this.#urls[index]}: ${this.#printable(/** @type {Error} */ (error))}`);
      }
    }
    const message = `no server gave ids: ${[...causes.values()].join('; ')}`;
    throw new SnowflakeError(wrongLayout ? 'EPROTO' : 'EHOSTUNREACH', message);
  }

  disconnect() {
    this.#plain.destroy();
    this.#secure.destroy();
  }

  /**
   * @param {Error} error a name with several addresses gives an AggregateError
   * @returns {string} one short line, without the token
   */
  #printable(error) {
    const text = error instanceof AggregateError ? error.errors.join(', ') : error.message;
    const cause = this.#token ? text.replaceAll(this.#token, '[token]') : text;
    return cause
      .slice(0, 700)
      .replace(/[^!-~]+/g, ' ')
      .trim();
  }

  /**
   * @param {string} url
   * @param {Layout | undefined} wanted
   * @param {number} count
   * @param {AbortSignal} signal
   * @returns {Promise<Answer & { sent: Moment }>}
   */
  async #ask(url, wanted, count, signal) {
    const layout = wanted ? `&layout=${encodeURIComponent(toText(wanted))}` : '';
    const sent = now();
    let answer;
    try {
      const text = await this.#post(`${url}/v1/runs?count=${count}${layout}`, signal);
      answer = parseAnswer(text, wanted, count);
    } catch (error) {
      this.disconnect();
      throw error;
    }
    // The time may have gone into connecting, so this connection is kept.
    if (since(sent) > this.maxAgeMs) throw new Error('its answer took longer than maxAgeMs');
    return { ...answer, sent };
  }

  /**
   * @param {string} url
   * @param {AbortSignal} signal
   * @returns {Promise<string>}
   */
  #post(url, signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const [scheme, agent] = url.startsWith('https') ? [https, this.#secure] : [http, this.#plain];
      const headers = this.#token ? { Authorization: `Bearer ${this.#token}` } : {};
      const request = scheme.request(url, { method: 'POST', agent, headers });
      /** @param {Error} error */
      const fail = (error) => {
        clearInterval(timer);
        reject(error);
        request.destroy();
      };
      let left = STEPS;
      this.steps++;
      const timer = setInterval(() => {
        this.steps++;
        if (!--left) fail(new NoAnswer(`no answer in ${this.#timeoutMs / 1000}s`));
      }, this.stepMs);

      request.on('error', fail);
      request.on('response', (response) => {
        let text = '';
        response.setEncoding('latin1');
        response.on('error', () => fail(new Error('its answer is not whole')));
        response.on('data', (part) => {
          if ((text += part).length > ANSWER_MAX) fail(new Error('its answer is too long'));
        });
        response.on('end', () => {
          clearInterval(timer);
          const status = response.statusCode;
          if (status === 200) resolve(text);
          else reject(new (status === 409 ? WrongLayout : Error)(`${status} ${text}`));
        });
      });
      request.end();
    });
  }
}

module.exports = { FETCH_MAX, Servers, now, since };
