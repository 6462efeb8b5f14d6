// SPDX-License-Identifier: MIT

package devsnowflake;

import java.lang.ref.WeakReference;

/**
 * Ids that one thread has taken from the shared run, and gives out with no locked instruction and
 * no shared write. It refers to that thread, and only that thread may change it.
 */
final class PrivateRun extends WeakReference<Thread> {
  long next;
  long end;
  /** It is good while the pages still have these two. */
  long generation;

  long life;
  /** How many ids its thread has taken in this generation. */
  long taken;

  // No two of them share a cache line.
  private long pad0;
  private long pad1;
  private long pad2;
  private long pad3;
  private long pad4;

  PrivateRun(Thread owner) {
    super(owner);
  }
}
