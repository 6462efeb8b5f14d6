// SPDX-License-Identifier: MIT

package devsnowflake;

import devsnowflake.SnowflakeException.Reason;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The open device.
 *
 * <p>All threads share one run of ids, and only its replacement calls into C. Each caller takes
 * the next index, and one that is below limit stands for the id base + index * stride. Indexes
 * never go back, and the run is used up before base or limit changes, so whoever sees a mixture of
 * two runs gets no id.
 *
 * <p>A busy thread moves some ids from the shared run to a private one. It takes a quarter as many
 * as it has used in this tick, so a light caller takes one id at a time, and none wastes much. A
 * thread's id chooses the place of its private run, which is quicker than a ThreadLocal and leaves
 * nothing of ours in the thread. One whose place is in use does without.
 */
final class Device implements Snowflake {
  private static final long NONE = -1;
  private static final long PAUSE_MIN = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long PAUSE_MAX = TimeUnit.MILLISECONDS.toNanos(64);
  /** The offset of left in struct source_run. */
  private static final int RUN_LEFT = 24;
  /** The word of the run's page that holds the life, away from those that each refill writes. */
  private static final int RUN_LIFE = 16;
  private static final int PLACES = 1024;
  /** Demand that leaves fewer ids in the run is not worth a new private run. */
  private static final int BUSY = 16;

  private final long handle;
  /** The kernel's page and the run's, each of which begins with a generation. */
  private final LongBuffer pages;

  private final int keptAt;
  private final int lifeAt;
  private final ByteBuffer run;
  private final Layout layout;
  private final long stride;

  /** Guards the handle, and all writes to the run. A monitor would pin virtual threads. */
  private final ReentrantLock lock = new ReentrantLock();

  private final PrivateRun[] privateRuns = new PrivateRun[PLACES];
  private final AtomicLong nextIndex = new AtomicLong();
  private volatile long limit;
  private volatile long base;
  /**
   * The life is wiped in a forked child. It then gets the next of these numbers, so it never again
   * equals one that a private run noted before the fork.
   */
  private volatile long lives;

  private volatile int copies;
  private volatile boolean closed;

  /** With null, the ids have the host's layout. */
  Device(Layout stated) {
    Library.load();
    handle = Native.open(this, stated == null ? "" : LayoutText.format(stated));
    ByteBuffer bytes = Native.pages(handle).order(ByteOrder.nativeOrder());
    pages = bytes.asLongBuffer();
    keptAt = pages.capacity() / 2;
    lifeAt = keptAt + RUN_LIFE;
    run = bytes.position(bytes.capacity() / 2).slice().order(ByteOrder.nativeOrder());
    Arrays.fill(privateRuns, new PrivateRun(null));

    layout = Layout.parse(Native.layout(handle));
    stride = 1L << layout.sequenceShift();
    Reference.reachabilityFence(this);
  }

  @Override
  public long nextId() {
    return draw(1);
  }

  @Override
  public void fill(long[] ids) {
    long generation;
    int before;
    do {
      before = copies;
      generation = pages.get(0);
      for (int i = 0; i < ids.length; i++) {
        ids[i] = draw(ids.length - i);
      }
      // If the machine was cloned on the way, the original has the first ids too.
    } while (generation != pages.get(0) && countCopies(generation) != before);
    Reference.reachabilityFence(this);
  }

  @Override
  public Layout layout() {
    return layout;
  }

  @Override
  public void close() {
    closed = true;
    lock.lock();
    try {
      dropRun();
      pages.put(lifeAt, 0);
      Native.close(handle);
    } finally {
      unlock();
    }
  }

  /** The caller is about to use need ids. */
  private long draw(int need) {
    // It keeps the compiler from moving the reads of the pages out of the caller's loop.
    VarHandle.acquireFence();
    Thread thread = Thread.currentThread();
    PrivateRun own = privateRuns[placeOf(thread)];
    if (own.get() == thread && isCurrent(own) && own.next != own.end) {
      long id = own.next;
      own.next = id + stride;
      Reference.reachabilityFence(this);
      return id;
    }
    long id = take(need);
    return id != NONE ? id : drawSlowly(need);
  }

  @SuppressWarnings("deprecation") // Its successor needs Java 19.
  private static int placeOf(Thread thread) {
    return (int) thread.getId() & (PLACES - 1);
  }

  private boolean isCurrent(PrivateRun own) {
    return own.life == pages.get(lifeAt) && own.generation == pages.get(0);
  }

  /** Returns this thread's private run, emptied, or null if it has to do without. */
  private PrivateRun emptyPrivateRun() {
    Thread thread = Thread.currentThread();
    int place = placeOf(thread);
    PrivateRun own = privateRuns[place];
    boolean current = isCurrent(own);
    if (own.get() == thread) {
      own.next = own.end;
      own.taken = current ? own.taken : 0;
      return own;
    }
    if (current || limit - nextIndex.get() < BUSY) {
      return null;
    }
    return privateRuns[place] = new PrivateRun(thread);
  }

  /** Takes ids from the shared run, returns the first, and keeps the rest as a private run. */
  private long take(int need) {
    PrivateRun own = emptyPrivateRun();
    long limit = this.limit;
    final long base = this.base;
    // The kernel changes the first when the run's tick or grant ends, and wipes the second in
    // a forked child. Plain reads do, since they lie between volatile accesses.
    long generation = pages.get(keptAt);
    if (generation != pages.get(0)) {
      return NONE;
    }
    long want = own == null ? 1 : Math.max(need, Math.min(1 + own.taken / 4, Integer.MAX_VALUE));
    long index = nextIndex.getAndAdd(want);
    Reference.reachabilityFence(this);
    long count = Math.min(want, limit - index);
    if (count <= 0) {
      return NONE;
    }
    long id = base + index * stride;
    if (own != null) {
      own.next = id + stride;
      own.end = id + count * stride;
      own.generation = generation;
      own.life = lives;
      own.taken += count;
    }
    return id;
  }

  /** Uses up the run, and returns how many ids that took. */
  private int dropRun() {
    long unused = limit - nextIndex.get();
    if (unused <= 0) {
      // Keep up with the indexes, or their distance could overflow in the end.
      limit -= unused;
      return 0;
    }
    nextIndex.addAndGet(unused);
    return (int) unused;
  }

  /** Long waits are spent here, without the lock, and without a virtual thread's carrier. */
  private long drawSlowly(int need) {
    long id = refill(need, 0);
    long withoutGrant = 0;
    for (long pause = PAUSE_MIN; id < 0; pause = Math.min(2 * pause, PAUSE_MAX)) {
      if (id == Native.NO_GRANT) {
        long start = System.nanoTime();
        LockSupport.parkNanos(this, pause);
        withoutGrant += System.nanoTime() - start;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new SnowflakeException(Reason.INTERRUPTED, "interrupted while waiting for an id");
      }
      id = refill(need, TimeUnit.NANOSECONDS.toMillis(withoutGrant));
    }
    return id;
  }

  /** Returns as Native.refill does. */
  private long refill(int need, long waitedMs) {
    lock.lock();
    try {
      checkOpen();
      long id = take(need);
      if (id != NONE) {
        return id;
      }
      if (pages.get(lifeAt) == 0) {
        pages.put(lifeAt, ++lives);
      }
      id = Native.refill(handle, dropRun(), need, waitedMs);
      if (id >= 0) {
        long index = nextIndex.get();
        base = id + (1 - index) * stride;
        limit = index + run.getInt(RUN_LEFT);
      }
      return id;
    } finally {
      unlock();
    }
  }

  private int countCopies(long generation) {
    lock.lock();
    try {
      checkOpen();
      copies = Native.copies(handle, generation);
      return copies;
    } finally {
      unlock();
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("this Snowflake is closed");
    }
  }

  private void unlock() {
    lock.unlock();
    Reference.reachabilityFence(this);
  }
}
