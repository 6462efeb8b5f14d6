// SPDX-License-Identifier: MIT

package devsnowflake;

import devsnowflake.SnowflakeException.Reason;
import java.nio.ByteBuffer;

/** The C half. A handle is a struct source, and calls that take one must not overlap. */
final class Native {
  static final long TICK_FULL = -1;
  static final long NO_GRANT = -2;
  static final String HINT = "; tests can call Snowflake.standIn()";

  private Native() {}

  /** How C throws. */
  private static void fail(String name, String message) {
    Reason reason = Reason.valueOf(name);
    throw new SnowflakeException(reason, message + (reason == Reason.NO_DEVICE ? HINT : ""));
  }

  /** Returns a handle that lasts while its owner is reachable. The layout's text may be empty. */
  static native long open(Object owner, String stated);

  /** Returns the kernel's page and then the page of struct source_run. */
  static native ByteBuffer pages(long handle);

  /** Returns the text of the ids' layout. */
  static native String layout(long handle);

  /**
   * Replaces the run, and returns its first id. It waits a few milliseconds for a tick, and then
   * returns TICK_FULL. Without a grant it returns NO_GRANT until the caller has waited too long.
   */
  static native long refill(long handle, int unused, int need, long waitedMs);

  /** Returns a count that changes if the machine was cloned since the page showed generation. */
  static native int copies(long handle, long generation);

  static native void close(long handle);
}
