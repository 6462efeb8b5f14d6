// SPDX-License-Identifier: MIT

package devsnowflake;

import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** How an id is cut into fields: time, then machine id, then sequence. It needs no device. */
public final class Layout {
  private final long epochMs;
  private final long tickMs;
  private final int timeBits;
  private final int machineBits;
  private final int sequenceBits;
  private final int workerBits;
  private final boolean machineLow;

  Layout(
      long epochMs,
      long tickMs,
      int timeBits,
      int machineBits,
      int sequenceBits,
      int workerBits,
      boolean machineLow) {
    checkRange("epochMs", epochMs, 0, 9_000_000_000_000L);
    checkRange("tickMs", tickMs, 1, 60_000);
    checkRange("sequenceBits", sequenceBits, 1, 62);
    checkRange("machineBits", machineBits, 0, 62 - sequenceBits);
    checkRange("timeBits", timeBits, 1, 64 - machineBits - sequenceBits);
    checkRange("workerBits", workerBits, 0, machineBits);
    this.epochMs = epochMs;
    this.tickMs = tickMs;
    this.timeBits = timeBits;
    this.machineBits = machineBits;
    this.sequenceBits = sequenceBits;
    this.workerBits = workerBits;
    this.machineLow = machineLow;
  }

  /**
   * Returns one of the module's layouts, such as "twitter".
   *
   * @throws IllegalArgumentException if none has that name
   */
  public static Layout preset(String name) {
    Layout preset = Presets.BY_NAME.get(name.toLowerCase(Locale.ROOT));
    if (preset == null) {
      String names = String.join(", ", Presets.BY_NAME.keySet());
      throw new IllegalArgumentException(
          "no layout is called '" + name + "'; choose from " + names);
    }
    return preset;
  }

  /**
   * Reads a preset's name, the module's parameters that override its fields, or both, as in
   * "discord" or "twitter epoch_ms=1700000000000". The line that "snowflake match" prints is such a
   * text.
   *
   * @throws IllegalArgumentException if a word is unknown or repeated, or a value is out of range
   */
  public static Layout parse(String text) {
    return LayoutText.parse(text);
  }

  /** Starts a custom layout from this one. */
  public Builder toBuilder() {
    return new Builder(this);
  }

  /**
   * Takes apart any 64 bits, as an unsigned number. Bits above the time field count as time.
   *
   * @throws IllegalArgumentException if the time in milliseconds does not fit in a long
   */
  public Parts decode(long id) {
    long tick = id >>> timeShift();
    if (tick > tickAt(Long.MAX_VALUE)) {
      throw new IllegalArgumentException("the time of " + id + " does not fit in 64 bits");
    }
    return new Parts(
        Instant.ofEpochMilli(epochMs + tick * tickMs),
        id >> machineShift() & mask(machineBits),
        id >> sequenceShift() & mask(sequenceBits),
        workerBits == 0 ? machineBits : workerBits);
  }

  /**
   * Returns the lowest and the highest id of a range of time, both ends included. The range is
   * clamped to the ticks that the layout can issue.
   *
   * @throws IllegalArgumentException if it is backwards, or holds no such tick
   */
  public Bounds bounds(Instant from, Instant to) {
    if (to.isBefore(from)) {
      throw new IllegalArgumentException("the range ends before it starts");
    }
    long first = Math.max(tickAt(from), 0);
    long last = Math.min(tickAt(to), ticks() - 1);
    if (last < first) {
      throw new IllegalArgumentException("the range is outside the layout's time");
    }
    return new Bounds(first << timeShift(), last << timeShift() | mask(timeShift()));
  }

  /** Returns the Unix time of tick 0. */
  public long epochMs() {
    return epochMs;
  }

  /** Returns the length of a tick. */
  public long tickMs() {
    return tickMs;
  }

  /** Returns the width of the time field. */
  public int timeBits() {
    return timeBits;
  }

  /** Returns the width of the machine id. */
  public int machineBits() {
    return machineBits;
  }

  /** Returns the width of the sequence. */
  public int sequenceBits() {
    return sequenceBits;
  }

  /** Returns the width of the lower part of a machine id that is a pair, else 0. */
  public int workerBits() {
    return workerBits;
  }

  /** Returns whether the machine id lies below the sequence. */
  public boolean machineLow() {
    return machineLow;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Layout && fields().equals(((Layout) other).fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return String.format(
        "Layout[epochMs=%s, tickMs=%s, timeBits=%s, machineBits=%s, sequenceBits=%s, "
            + "workerBits=%s, machineLow=%s]",
        fields().toArray());
  }

  private List<Object> fields() {
    return List.of(epochMs, tickMs, timeBits, machineBits, sequenceBits, workerBits, machineLow);
  }

  /** Instant.MIN and Instant.MAX have no milliseconds, but are good ends of a range. */
  private long tickAt(Instant time) {
    if (time.isBefore(Instant.EPOCH)) {
      return -1;
    }
    boolean fits = time.isBefore(Instant.ofEpochMilli(Long.MAX_VALUE));
    return tickAt(fits ? time.toEpochMilli() : Long.MAX_VALUE);
  }

  /** Returns the tick that holds a time, or -1 before the epoch. */
  long tickAt(long unixMs) {
    return unixMs < epochMs ? -1 : (unixMs - epochMs) / tickMs;
  }

  /** Returns how many can be issued: no id has bit 63 set. */
  long ticks() {
    return 1L << Math.min(timeBits, 63 - timeShift());
  }

  int timeShift() {
    return machineBits + sequenceBits;
  }

  int machineShift() {
    return machineLow ? 0 : sequenceBits;
  }

  int sequenceShift() {
    return machineLow ? machineBits : 0;
  }

  static long mask(int bits) {
    return (1L << bits) - 1;
  }

  static void checkRange(String name, long value, long low, long high) {
    if (value < low || value > high) {
      throw new IllegalArgumentException(
          name + " must be from " + low + " to " + high + ", not " + value);
    }
  }

  /** Overrides fields of a layout, as the module's parameters do. */
  public static final class Builder {
    private final Layout origin;
    private long epochMs;
    private long tickMs;
    private int timeBits;
    private int machineBits;
    private int sequenceBits;
    private Integer workerBits;
    private boolean machineLow;

    private Builder(Layout origin) {
      this.origin = origin;
      epochMs = origin.epochMs;
      tickMs = origin.tickMs;
      timeBits = origin.timeBits;
      machineBits = origin.machineBits;
      sequenceBits = origin.sequenceBits;
      machineLow = origin.machineLow;
    }

    /** Sets the Unix time of tick 0. */
    public Builder epochMs(long epochMs) {
      this.epochMs = epochMs;
      return this;
    }

    /** Sets the length of a tick. */
    public Builder tickMs(long tickMs) {
      this.tickMs = tickMs;
      return this;
    }

    /** Sets the width of the time field. */
    public Builder timeBits(int timeBits) {
      this.timeBits = timeBits;
      return this;
    }

    /** Sets the width of the machine id. */
    public Builder machineBits(int machineBits) {
      this.machineBits = machineBits;
      return this;
    }

    /** Sets the width of the sequence. */
    public Builder sequenceBits(int sequenceBits) {
      this.sequenceBits = sequenceBits;
      return this;
    }

    /** Sets the split of the machine id. Otherwise a change of machineBits drops it. */
    public Builder workerBits(int workerBits) {
      this.workerBits = workerBits;
      return this;
    }

    /** Sets whether the machine id lies below the sequence. */
    public Builder machineLow(boolean machineLow) {
      this.machineLow = machineLow;
      return this;
    }

    /**
     * Returns the layout.
     *
     * @throws IllegalArgumentException if the module would refuse it
     */
    public Layout build() {
      int inherited = machineBits == origin.machineBits ? origin.workerBits : 0;
      int split = workerBits == null ? inherited : workerBits;
      return new Layout(epochMs, tickMs, timeBits, machineBits, sequenceBits, split, machineLow);
    }
  }
}
