// SPDX-License-Identifier: GPL-2.0-only

import devsnowflake.Snowflake;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The steady caller of bench.sh. */
final class Steady {
  private static final long MS = 1_000_000;

  public static void main(String[] args) {
    Snowflake ids = Snowflake.remote(null, List.of(args[0]), null);
    long start = System.nanoTime();
    long waits = 0;
    long waited = 0;
    for (int ms = 0; ms < 5000; ms++) {
      LockSupport.parkNanos(start + ms * MS - System.nanoTime());
      for (int i = 0; i < 50; i++) {
        long before = System.nanoTime();
        ids.nextId();
        long took = System.nanoTime() - before;
        if (ms >= 1000 && took > MS) {
          waits++;
          waited += took;
        }
      }
    }
    System.out.println(waits + " " + waited);
  }
}
