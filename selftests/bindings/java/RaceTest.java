// SPDX-License-Identifier: GPL-2.0-only

import static org.junit.Assert.assertTrue;

import devsnowflake.Snowflake;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadFactory;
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
    race(task -> new Thread(task) {
      @Override
      @SuppressWarnings("deprecation")
      public long getId() {
        return 1;
      }
    });
  }

  @Test
  public void threadsRaceForShortRuns() throws Exception {
    race(Thread::new);
  }

  private static void race(ThreadFactory kind) throws Exception {
    List<long[]> lists = Probe.threads(Snowflake.open(), 10_000, kind);
    lists.forEach(ids -> assertRising("a thread's ids fell", ids));
    assertRising("an id repeated", lists.stream().flatMapToLong(Arrays::stream).sorted().toArray());
  }
}
