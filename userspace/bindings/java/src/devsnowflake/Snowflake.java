// SPDX-License-Identifier: MIT

package devsnowflake;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * A source of unique, time-ordered 64-bit ids. A program opens one and shares it. The ids of each
 * thread rise, and that includes virtual threads.
 *
 * <p>Drawing waits out a full tick, and up to 5 seconds for a grant. An interrupt ends a long wait
 * for that caller alone, and leaves its interrupt status set.
 */
public interface Snowflake extends AutoCloseable {
  /**
   * Opens /dev/snowflake, for ids in the layout of the program's data, whichever layout the module
   * was loaded with. Opening needs no grant: only drawing does.
   *
   * @throws SnowflakeException if there is no device or no permission to read it, or if the host's
   *     ids cannot be translated into that layout
   */
  static Snowflake open(Layout layout) {
    return new Device(Objects.requireNonNull(layout, "layout"));
  }

  /** Opens the device for a layout that Layout.parse reads. */
  static Snowflake open(String layout) {
    return open(Layout.parse(layout));
  }

  /** Opens the device, for ids in whichever layout the host has. */
  static Snowflake open() {
    return new Device(null);
  }

  /**
   * Returns ids from servers that run snowflake-serve, for a host that cannot have the module. It
   * makes no request until the first draw, and then fetches batches ahead of need. The ids rise for
   * as long as one host answers. A draw throws once each server has failed twice.
   *
   * @param layout that of the program's data, or null to keep that of the first answer
   * @param urls the servers' base URLs
   * @param token their password, or null
   * @param maxAge how long a fetched id may be held before it is dropped
   * @param timeout how long one request may take, up to an hour
   * @throws IllegalArgumentException if a URL, the token or a duration is bad
   */
  static Snowflake remote(
      Layout layout, List<String> urls, String token, Duration maxAge, Duration timeout) {
    return new Client(layout, new Servers(urls, token, maxAge, timeout));
  }

  /** Returns ids from servers, with a timeout of 2 seconds. */
  static Snowflake remote(Layout layout, List<String> urls, String token, Duration maxAge) {
    return remote(layout, urls, token, maxAge, Duration.ofSeconds(2));
  }

  /** Returns ids from servers, and holds none for longer than 1 second. */
  static Snowflake remote(Layout layout, List<String> urls, String token) {
    return remote(layout, urls, token, Duration.ofSeconds(1));
  }

  /**
   * Returns a stand-in for tests and laptops, which needs no device. A full tick borrows from the
   * next one, and never waits. Its ids are sure to be unique in this process only. The process
   * picks its machine id and its place in each tick at random, so that processes seldom collide.
   */
  static Snowflake standIn(Layout layout) {
    return new StandIn(layout, null, null);
  }

  /** Returns a stand-in for a layout that Layout.parse reads. */
  static Snowflake standIn(String layout) {
    return standIn(Layout.parse(layout));
  }

  /** Returns a stand-in for the twitter layout. */
  static Snowflake standIn() {
    return standIn("twitter");
  }

  /** Returns a stand-in that has this machine id, and leaves nothing to chance. */
  static Snowflake standIn(Layout layout, long machine) {
    return new StandIn(layout, machine, null);
  }

  /**
   * Returns a stand-in on another clock, which may be fixed. Its count starts afresh, so a test
   * gets the same ids on every run.
   */
  static Snowflake standIn(Layout layout, long machine, Clock clock) {
    return new StandIn(layout, machine, Objects.requireNonNull(clock, "clock"));
  }

  /**
   * Returns a new id, which is never negative.
   *
   * @throws SnowflakeException if the device or every server refuses, or a wait is interrupted
   * @throws IllegalStateException if this is closed
   */
  long nextId();

  /** Fills an array with new, rising ids. It throws as nextId does, and then none may be used. */
  void fill(long[] ids);

  /** Returns the layout of these ids. To learn that of servers, it may have to draw an id. */
  Layout layout();

  /**
   * Replaces the token of later requests. It does nothing where there are no servers.
   *
   * @throws IllegalArgumentException if the token is bad
   */
  default void setToken(String token) {}

  /** Lets go of the device or the servers. Calls that are waiting, and all later ones, throw. */
  @Override
  void close();
}
