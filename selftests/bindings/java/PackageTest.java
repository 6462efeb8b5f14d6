// SPDX-License-Identifier: GPL-2.0-only

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import com.sun.management.ThreadMXBean;
import devsnowflake.Layout;
import devsnowflake.Parts;
import devsnowflake.Snowflake;
import devsnowflake.SnowflakeException;
import devsnowflake.SnowflakeException.Reason;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.After;
import org.junit.Test;

/** What is particular to the Java package. It runs in a guest, with machine_id=7. */
public class PackageTest {
  private static final Layout TWITTER = Layout.preset("twitter");

  private final Snowflake ids = Snowflake.open();
  private boolean revoked;

  private void revoke() throws Exception {
    assertEquals(0, new ProcessBuilder("revoke").start().waitFor());
    revoked = true;
  }

  /** Undoes revoke. */
  @After
  public void grant() throws Exception {
    if (revoked) {
      assertEquals(0, new ProcessBuilder("snowflake", "grant", "--machine-id=7").start().waitFor());
    }
    revoked = false;
  }

  private static Thread startWaiting(Runnable task) throws InterruptedException {
    Thread thread = new Thread(task);
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.sleep(1);
    }
    return thread;
  }

  private static Throwable failureOf(Future<?> task) {
    return assertThrows(ExecutionException.class, task::get).getCause();
  }

  @Test
  public void anInterruptEndsOnlyItsOwnWait() throws Exception {
    revoke();
    FutureTask<Long> patient = new FutureTask<>(ids::nextId);
    FutureTask<Reason> interrupted = new FutureTask<>(() -> {
      Reason reason = assertThrows(SnowflakeException.class, ids::nextId).reason();
      assertTrue(Thread.interrupted());
      return reason;
    });
    startWaiting(patient);
    startWaiting(interrupted).interrupt();
    assertEquals(Reason.INTERRUPTED, interrupted.get());
    grant();
    assertEquals(7, TWITTER.decode(patient.get()).machine());
  }

  @Test
  public void closeEndsTheWaits() throws Exception {
    revoke();
    FutureTask<Long> waiter = new FutureTask<>(ids::nextId);
    startWaiting(waiter);
    ids.close();
    ids.close();
    assertEquals(IllegalStateException.class, failureOf(waiter).getClass());
  }

  @Test
  public void closeWhileOthersDraw() throws Exception {
    for (int i = 0; i < 10; i++) {
      Snowflake shared = Snowflake.open();
      FutureTask<Long> drawer = new FutureTask<>(() -> {
        while (true) {
          shared.nextId();
        }
      });
      new Thread(drawer).start();
      Thread.sleep(5);
      shared.close();
      assertEquals(IllegalStateException.class, failureOf(drawer).getClass());
    }
  }

  @Test
  public void neitherIdsNorRefillsMakeGarbage() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    // The first rounds link classes.
    for (int round = 0; round < 4; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 50_000; i++) {
        ids.nextId();
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertEquals(0, least);
  }

  @Test
  public void idsRiseForVirtualThreads() throws Exception {
    assumeTrue(Runtime.version().feature() >= 21);
    var executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Callable<long[]>> tasks = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      tasks.add(() -> {
        long[] mine = new long[200];
        for (int j = 0; j < mine.length; j++) {
          mine[j] = ids.nextId();
          Thread.yield();
        }
        return mine;
      });
    }
    for (Future<long[]> result : executor.invokeAll(tasks)) {
      RaceTest.assertRising("a virtual thread's ids fell", result.get());
    }
  }

  @Test
  public void statedLayoutsSideBySide() throws Exception {
    for (String text : List.of("discord", "tsid", "epoch_ms=0 worker_bits=3")) {
      try (Snowflake stated = Snowflake.open(text)) {
        assertEquals(Layout.parse(text), stated.layout());
        assertEquals(stated.layout(), Snowflake.standIn(text).layout());
        long[] drawn = Probe.mixed(stated, 50);
        RaceTest.assertRising("translated ids fell", drawn);
        Parts last = stated.layout().decode(drawn[drawn.length - 1]);
        assertEquals(7, last.machine());
        assertEquals(0, Duration.between(last.time(), Instant.now()).toHours());
      }
    }
    assertThrows(NullPointerException.class, () -> Snowflake.open((Layout) null));
  }

  @Test
  public void anotherSystemHasOnlyTheStandIn() throws Exception {
    String[] command = {"java", "-Xint", "-Dos.name=Windows 11", "-cp",
        System.getProperty("java.class.path"), "Probe"};
    Process probe = new ProcessBuilder(command).start();
    probe.getOutputStream().write("next 1\nstandin 0,1,41,10,12,0,0 3 0 0\n".getBytes());
    probe.getOutputStream().close();
    assertEquals(
        "NO_DEVICE the device exists only on Linux; tests can call Snowflake.standIn()\n0 1 2\n",
        new String(probe.getInputStream().readAllBytes()));
  }

  @Test
  public void openEndedRanges() {
    assertEquals(0, TWITTER.bounds(Instant.MIN, Instant.MAX).low());
    assertEquals(Long.MAX_VALUE, TWITTER.bounds(Instant.MIN, Instant.MAX).high());
  }
}
