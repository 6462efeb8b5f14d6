// SPDX-License-Identifier: GPL-2.0-only

import static org.junit.Assert.assertTrue;

import devsnowflake.Snowflake;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;

/** It runs on the host, with the short runs of mock_device.c behind the package. */
public class RaceTest {
  static void assertRising(String what, long[] ids) {
    for (int i = 1; i < ids.length; i++) {
      assertTrue(what, ids[i] > ids[i - 1]);
    }
  }

  /** All of them have one place for their private runs. */
  @Test
  public void threadsThatGiveOneIdShareNoPrivateRun() throws Exception {
    Snowflake ids = Snowflake.open();
    long[][] lists = new long[4][];
    Thread[] threads = new Thread[lists.length];
    for (int i = 0; i < threads.length; i++) {
      int index = i;
      threads[i] = new Thread(() -> lists[index] = Probe.mixed(ids, 10_000)) {
        @Override
        @SuppressWarnings("deprecation")
        public long getId() {
          return 1;
        }
      };
      threads[i].start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    assertDistinctAndRising(List.of(lists));
  }

  @Test
  public void threadsRaceForShortRuns() throws Exception {
    assertDistinctAndRising(Probe.threads(Snowflake.open(), 10_000));
  }

  private static void assertDistinctAndRising(List<long[]> lists) {
    lists.forEach(ids -> assertRising("a thread's ids fell", ids));
    assertRising("an id repeated", lists.stream().flatMapToLong(Arrays::stream).sorted().toArray());
  }
}
