// SPDX-License-Identifier: MIT

package devsnowflake;

import devsnowflake.SnowflakeException.Reason;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Ids that are sure to be unique in this process only. */
final class StandIn implements Snowflake {
  /**
   * A position counts ids from the epoch, and is unsigned. Each period of this many ticks has a
   * next one of its own, so that ids can follow a clock back from the future, and never repeat.
   */
  private static final long PERIOD = 1 << 16;

  /** Stand-ins on the real clock share their positions, so that none repeats another. */
  private static final Map<List<Long>, AtomicLong> SHARED = new ConcurrentHashMap<>();

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final long RANDOM_MACHINE = RANDOM.nextLong();

  private final Layout layout;
  private final long machine;
  private final Clock clock;
  /** Whether each tick begins at a random sequence. */
  private final boolean scatter;

  private final Map<List<Long>, AtomicLong> positions;

  private volatile boolean closed;

  /** The clock is null for the real one, and the machine id null for one picked at random. */
  StandIn(Layout layout, Long machine, Clock clock) {
    long most = Layout.mask(layout.machineBits());
    long chosen = machine == null ? RANDOM_MACHINE & most : machine;
    Layout.checkRange("machine", chosen, 0, most);
    this.layout = layout;
    this.machine = chosen << layout.machineShift();
    this.clock = clock == null ? Clock.systemUTC() : clock;
    positions = clock == null ? SHARED : new ConcurrentHashMap<>();
    scatter = machine == null;
  }

  /** Its key has no other field of the layout, so two spellings of one layout count together. */
  private AtomicLong position(long period) {
    var key = List.of(layout.epochMs(), layout.tickMs(), (long) layout.sequenceBits(), period);
    return positions.computeIfAbsent(key, unused -> new AtomicLong());
  }

  @Override
  public long nextId() {
    if (closed) {
      throw new IllegalStateException("this Snowflake is closed");
    }
    long now = layout.tickAt(clock.millis());
    if (now < 0) {
      throw new IllegalStateException("the stand-in's clock is before the layout's epoch");
    }
    int bits = layout.sequenceBits();
    while (true) {
      AtomicLong position = position(now / PERIOD);
      long next = position.get();
      long tick = Math.max(next >>> bits, now);
      long sequence = tick == next >>> bits ? next & Layout.mask(bits) : 0;
      if (tick >= layout.ticks()) {
        throw new SnowflakeException(Reason.SPENT, "the layout's time field is spent");
      }
      if (tick / PERIOD != now / PERIOD) {
        now = tick; // A full period borrows from the next.
        continue;
      }
      if (scatter && sequence == 0) {
        sequence = RANDOM.nextLong() & Layout.mask(bits);
      }
      if (position.compareAndSet(next, (tick << bits | sequence) + 1)) {
        return tick << layout.timeShift() | machine | sequence << layout.sequenceShift();
      }
    }
  }

  @Override
  public void fill(long[] ids) {
    Arrays.setAll(ids, unused -> nextId());
  }

  @Override
  public Layout layout() {
    return layout;
  }

  @Override
  public void close() {
    closed = true;
  }
}
