// SPDX-License-Identifier: GPL-2.0-only

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;

/** Gives the next of its times, in Unix milliseconds, at each reading. */
final class ListedClock extends Clock {
  private final Iterator<String> times;

  ListedClock(List<String> times) {
    this.times = times.iterator();
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(Long.parseLong(times.next()));
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }
}
