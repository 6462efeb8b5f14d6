// SPDX-License-Identifier: GPL-2.0-only

import devsnowflake.Snowflake;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.LongSupplier;
import org.agrona.concurrent.CachedEpochClock;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SnowflakeIdGenerator;

/** Bench ours|peer BITS ROUNDS COUNT THREADS: see bench.sh. */
final class Bench {
  private static final long ROUND_NS = 200_000_000;
  private static volatile long kept;

  private static void draw(LongSupplier ids, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += ids.getAsLong();
    }
    kept = sum;
  }

  private static EpochClock cachedClock() {
    CachedEpochClock clock = new CachedEpochClock();
    TimerTask update =
        new TimerTask() {
          @Override
          public void run() {
            clock.update(System.currentTimeMillis());
          }
        };
    update.run();
    new Timer(true).scheduleAtFixedRate(update, 0, 1);
    return clock;
  }

  private static LongSupplier peer(int bits) {
    // At the ceiling, each late update of a cached clock would cost a tick.
    EpochClock clock = bits > 12 ? cachedClock() : System::currentTimeMillis;
    return new SnowflakeIdGenerator(22 - bits, bits, 0, 1288834974657L, clock)::nextId;
  }

  private static void measure(LongSupplier ids, int rounds, int count) {
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      long took = 0;
      long drawn = 0;
      for (; took < ROUND_NS; took = System.nanoTime() - start) {
        draw(ids, count);
        drawn += count;
      }
      System.out.println(took + " " + drawn);
    }
  }

  public static void main(String[] args) {
    LongSupplier ids =
        args[0].equals("ours") ? Snowflake.open()::nextId : peer(Integer.parseInt(args[1]));
    for (int i = Integer.parseInt(args[4]); i > 0; i--) {
      new Thread(() -> measure(ids, Integer.parseInt(args[2]), Integer.parseInt(args[3]))).start();
    }
  }
}
