// SPDX-License-Identifier: MIT

package devsnowflake;

import devsnowflake.SnowflakeException.Reason;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps a prefetch buffer of ids from snowflake-serve, and refills it ahead of need. */
final class Client implements Snowflake {
  /** Limits a fetch to this many times the ids that showed the demand for it. */
  private static final int GROWTH_MAX = 8;

  /**
   * One call's ids, of which done are filled in. It starts again if its first ids grow too old
   * while it waits for the rest. A large order must still end, so from then on only a single wait
   * of over the longest age starts it again.
   */
  private static final class Order {
    int done;
    Moment since;
    boolean restarted;
  }

  private final Servers servers;
  private volatile Layout layout;
  private volatile boolean closed;

  /** Guards all below. A monitor would pin virtual threads. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Queue<Batch> buffer = new ArrayDeque<>();
  /** The ids in the buffer. */
  private int left;
  /** A draw that leaves fewer starts a fetch. */
  private int low;

  private Future<?> inFlight;
  /** When the last batch arrived. */
  private Moment arrived;
  /** The ids that have been drawn since. */
  private long drawn;

  /** With null, the layout is that of the first answer. */
  Client(Layout stated, Servers servers) {
    this.layout = stated;
    this.servers = servers;
    arrived = servers.clocks.get();
  }

  @Override
  public long nextId() {
    long[] id = new long[1];
    fill(id);
    return id[0];
  }

  @Override
  public void fill(long[] ids) {
    for (Order order = new Order(); ; ) {
      Future<?> fetch;
      lock.lock();
      try {
        checkOpen();
        take(ids, order);
        fetch = inFlight;
      } finally {
        lock.unlock();
      }
      if (order.done == ids.length) {
        return;
      }
      await(fetch);
    }
  }

  @Override
  public Layout layout() {
    if (layout == null) {
      nextId();
    }
    return layout;
  }

  @Override
  public void setToken(String token) {
    servers.setToken(token);
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      if (inFlight != null) {
        inFlight.cancel(true);
      }
      servers.threads.shutdown();
    } finally {
      lock.unlock();
    }
    servers.disconnect();
  }

  /** Fills what it can of an order. If that is not all, it leaves a fetch in flight. */
  private void take(long[] ids, Order order) {
    Moment now = servers.clocks.get();
    if (order.done > 0 && now.since(order.since) > servers.maxAge) {
      order.done = 0;
      order.restarted = true;
    }
    int done = order.done;
    while (done < ids.length && !buffer.isEmpty()) {
      Batch batch = buffer.element();
      int count = batch.ids.length - batch.taken;
      if (now.since(batch.sent) <= servers.maxAge) {
        if (done == 0) {
          order.since = batch.sent;
        }
        count = Math.min(count, ids.length - done);
        System.arraycopy(batch.ids, batch.taken, ids, done, count);
        done += count;
      }
      left -= count;
      batch.taken += count;
      if (batch.taken == batch.ids.length) {
        buffer.remove();
      }
    }
    drawn += done - order.done;
    order.done = done;
    if (order.restarted) {
      order.since = now;
    }

    int need = ids.length - done;
    if (inFlight == null && (need > 0 || left < low)) {
      long demand = demand(now);
      low = 0;
      inFlight = servers.threads.submit(() -> refill(need, demand));
    }
  }

  /**
   * Returns how many ids a quarter of the longest age needs. The rate is measured from the last
   * arrival, so that waiting for a distant server does not pass for a lack of demand.
   */
  private long demand(Moment now) {
    long elapsed = Math.max(now.since(arrived), 1);
    return (long) (drawn * Math.min(servers.maxAge / 4.0 / elapsed, GROWTH_MAX));
  }

  private Void refill(int need, long demand) throws InterruptedException {
    int count = (int) Math.min(Math.max(Math.max(need, demand), 1), Servers.FETCH_MAX);
    Batch batch = null;
    try {
      batch = servers.fetch(layout, count);
      return null;
    } finally {
      lock.lock();
      try {
        if (batch != null) {
          // A caller that comes seldom gets what it needs, and nothing ahead.
          store(batch, demand > need);
        }
        inFlight = null;
      } finally {
        lock.unlock();
      }
    }
  }

  private void store(Batch batch, boolean fetchAhead) {
    layout = batch.layout;
    buffer.add(batch);
    left += batch.ids.length;
    low = fetchAhead ? batch.ids.length / 2 + 1 : 0;
    arrived = servers.clocks.get();
    drawn = 0;
  }

  private void await(Future<?> fetch) {
    try {
      fetch.get();
    } catch (CancellationException e) {
      checkOpen();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SnowflakeException(Reason.INTERRUPTED, "interrupted while waiting for an id");
    } catch (ExecutionException e) {
      // Each caller gets an exception of its own, with its own stack.
      if (e.getCause() instanceof SnowflakeException) {
        throw new SnowflakeException((SnowflakeException) e.getCause());
      }
      throw new SnowflakeException(Reason.OTHER, "the fetch failed: " + e.getCause(), e.getCause());
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("this Snowflake is closed");
    }
  }
}
