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

/** The fault may not be the server's. */
class WorthRepeating extends Error {}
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
  static timeoutMs = 2000;
  #urls;
  #token;
  #current = 0;
  // An agent does not let its idle connections keep the process alive.
  #plain = new http.Agent({ keepAlive: true });
  #secure = new https.Agent({ keepAlive: true });

  /** @param {import('../index.d.ts').Options} options */
  constructor({ url = [], token = '', maxAgeMs = 1000 }) {
    this.#urls = [url].flat().map(parseUrl);
    this.#token = token.trim();
    this.maxAgeMs = checkRange('maxAgeMs', maxAgeMs, 1, Number.MAX_SAFE_INTEGER);
    if (!this.#urls.length) throw new RangeError('url is an empty list');
    if (/[^!-~]/.test(this.#token)) {
      throw new RangeError('token must be one word of printable ASCII');
    }
  }

  /**
   * @param {Layout | undefined} wanted
   * @param {number} count the most ids that the answer may have
   * @param {AbortSignal} signal
   * @returns {Promise<Answer & { sent: Moment }>}
   */
  async fetch(wanted, count, signal) {
    const causes = [];
    let wrongLayout = true;
    while (causes.length < this.#urls.length) {
      const url = this.#urls[this.#current];
      try {
        return await this.#try(url, wanted, count, signal);
      } catch (error) {
        signal.throwIfAborted();
        wrongLayout &&= error instanceof WrongLayout;
        causes.push(`${url}: ${this.#printable(/** @type {Error} */ (error))}`);
        this.#current = (this.#current + 1) % this.#urls.length;
      }
    }
    const message = `no server gave ids: ${causes.join('; ')}`;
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
   * Gives one server its time.
   *
   * @param {string} url
   * @param {Layout | undefined} wanted
   * @param {number} count
   * @param {AbortSignal} signal
   * @returns {Promise<Answer & { sent: Moment }>}
   */
  async #try(url, wanted, count, signal) {
    const layout = wanted ? `&layout=${encodeURIComponent(toText(wanted))}` : '';
    /** @param {number} timeoutMs */
    const ask = async (timeoutMs) => {
      const sent = now();
      const text = await this.#post(`${url}/v1/runs?count=${count}${layout}`, timeoutMs, signal);
      // The time may have gone into connecting.
      if (since(sent) > this.maxAgeMs) {
        throw new WorthRepeating('its answer took longer than maxAgeMs');
      }
      return { ...parseAnswer(text, wanted, count), sent };
    };

    const start = now();
    try {
      return await ask(Servers.timeoutMs);
    } catch (error) {
      // This process was frozen, or its event loop was busy.
      if (since(start) > Servers.timeoutMs * 1.25) return ask(Servers.timeoutMs);
      if (error instanceof WorthRepeating) return ask(Servers.timeoutMs - since(start));
      throw error;
    }
  }

  /**
   * @param {string} url
   * @param {number} timeoutMs
   * @param {AbortSignal} signal
   * @returns {Promise<string>}
   */
  #post(url, timeoutMs, signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const [scheme, agent] = url.startsWith('https') ? [https, this.#secure] : [http, this.#plain];
      const headers = this.#token ? { Authorization: `Bearer ${this.#token}` } : {};
      const request = scheme.request(url, { method: 'POST', agent, headers });
      /** @param {Error} error */
      const fail = (error) => {
        clearTimeout(timer);
        reject(error);
        request.destroy();
      };
      const timer = setTimeout(
        () => fail(new Error(`no answer in ${Servers.timeoutMs / 1000}s`)),
        Math.max(timeoutMs, 1),
      );

      // The server may have closed an idle connection.
      request.on('error', (error) => {
        fail(request.reusedSocket ? new WorthRepeating(error.message) : error);
      });
      request.on('response', (response) => {
        let text = '';
        response.setEncoding('latin1');
        response.on('error', () => fail(new Error('its answer is not whole')));
        response.on('data', (part) => {
          if ((text += part).length > ANSWER_MAX) fail(new Error('its answer is too long'));
        });
        response.on('end', () => {
          clearTimeout(timer);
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
