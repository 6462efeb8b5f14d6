// SPDX-License-Identifier: MIT

export interface Options {
  /** The layout that ids must have, or its text. The default is the host's. */
  layout?: Layout | string;
  /** Fetches ids from one or several snowflake-serve, ahead of need, and not from the device. */
  url?: string | readonly string[];
  /** The servers' password. Call {@link configure} again to replace it. */
  token?: string;
  /** A fetched id is dropped after this long. The default is 1000. */
  maxAgeMs?: number;
  /** How long one request may take. The default is 2000. */
  timeoutMs?: number;
}

/**
 * Replaces all the options of this thread, and of the worker threads that it starts from now on. It
 * opens nothing. Ids are translated from the host's layout, and a draw throws where they cannot be.
 *
 * @throws {SnowflakeError} `EBUSY` for a change of layout between the first id and {@link close}
 */
export function configure(options?: Options): void;

/**
 * Returns a new id, above all that this thread has drawn. The first call opens the device.
 *
 * It blocks for the rest of a full tick, and never for a grant. With a `url` and no prefetched id,
 * it blocks for a fetch, until a server answers or each has timed out.
 *
 * @throws {SnowflakeError}
 */
export function nextId(): bigint;

/** Returns `count` new, rising ids, at most 16,777,216. It blocks and throws as {@link nextId}. */
export function nextIds(count: number): bigint[];

export interface WaitOptions {
  /** Ends a wait, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Like {@link nextId}, but waits off the event loop: for a tick, and up to 5 s for a grant. */
export function nextIdAsync(options?: WaitOptions): Promise<bigint>;

/** Like {@link nextIds}, but waits as {@link nextIdAsync} does. */
export function nextIdsAsync(count: number, options?: WaitOptions): Promise<bigint[]>;

/** Returns the layout of the ids that {@link nextId} gives. A stated one needs no device. */
export function layout(): Layout;

/**
 * Lets go of this thread's hold on the device, so that the module can be unloaded. Calls that
 * are waiting reject with `EBADF`. A later call opens the device again.
 */
export function close(): void;

/** The device could not be opened, or gave no id. The message says how to mend that. */
export class SnowflakeError extends Error {
  private constructor();
  /**
   * The system's name for the error: `ENOENT` or `ENODEV` without the module, `EACCES` or `EPERM`
   * without permission, `ENODATA` without a grant, `EOVERFLOW` after the layout's last tick,
   * `ETIME` when the wall clock went back further than the module allows, `EPROTO` when the stated
   * layout cannot be made from the host's, and `EDOM` when the time is outside its years. With a
   * `url`, `EHOSTUNREACH` when no server gave ids. `ENOEXEC` when a bundler has moved the package.
   */
  readonly code: string;
}

export interface LayoutFields {
  /** The Unix time of tick 0. */
  epochMs: number;
  tickMs: number;
  timeBits: number;
  machineBits: number;
  sequenceBits: number;
  /** The lower part of a machine id that is a pair, such as datacenter and worker. */
  workerBits?: number;
  /** Whether the machine id lies below the sequence. */
  machineLow?: boolean;
}

/** The fields of an id. */
export interface Parts {
  /** When the id's tick began. */
  time: Date;
  machine: number;
  sequence: number;
  /** The upper half of a machine id that is a pair, else 0. */
  datacenter: number;
  /** The lower half of a machine id that is a pair, else all of it. */
  worker: number;
}

/** How an id is cut into fields: time, then machine id, then sequence. It needs no device. */
export class Layout {
  /** @throws {RangeError} if the module would refuse these fields */
  constructor(fields: LayoutFields);

  /** Returns a preset, such as `'twitter'`, with any fields overridden as the module's can be. */
  static preset(name: string, overrides?: Partial<LayoutFields>): Layout;

  /**
   * Reads a preset's name, the module's parameters, or a line from `snowflake match`, such as
   * `'discord epoch_ms=1577836800000'`. The default preset is `twitter`.
   *
   * @throws {RangeError}
   */
  static parse(text: string): Layout;

  readonly epochMs: number;
  readonly tickMs: number;
  readonly timeBits: number;
  readonly machineBits: number;
  readonly sequenceBits: number;
  readonly workerBits: number;
  readonly machineLow: boolean;

  /**
   * Takes apart any unsigned 64-bit number, also as a decimal string. Bits above the time field
   * count as time.
   *
   * @throws {RangeError} for a `number` that may have been rounded, or a field that would be
   */
  decode(id: bigint | string | number): Parts;

  /**
   * Returns the lowest and the highest id of a range of time, both ends included. A number is
   * Unix milliseconds. The range is clamped to the ticks that the layout can issue.
   *
   * @throws {RangeError} if it is backwards, or holds no such tick
   */
  bounds(from: Date | number, to: Date | number): [low: bigint, high: bigint];
}
