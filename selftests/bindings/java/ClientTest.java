// SPDX-License-Identifier: GPL-2.0-only

package devsnowflake;

import static devsnowflake.Mock.GOOD;
import static devsnowflake.Mock.HANGS;
import static devsnowflake.Mock.ISSUED;
import static devsnowflake.Mock.says;
import static devsnowflake.Mock.serves;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import devsnowflake.SnowflakeException.Reason;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

/** The client of snowflake-serve, against mocks, on clocks that move only when a test says so. */
public class ClientTest {
  private static final Layout DISCORD = Layout.preset("discord");

  @Rule public final Timeout limit = Timeout.seconds(120);
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final AtomicLong wallMs = new AtomicLong();
  private final AtomicLong monotonicMs = new AtomicLong();
  private final List<Mock> mocks = new ArrayList<>();
  private Duration timeout = Duration.ofHours(1);
  private Layout stated;
  private String token;
  private Client ids;

  private Mock mock(HttpHandler handler) throws IOException {
    mocks.add(new Mock(HttpServer.create(), handler));
    return mocks.get(mocks.size() - 1);
  }

  private void open(String... urls) {
    ids = new Client(stated, new Servers(List.of(urls), token, Duration.ofSeconds(1), timeout,
        () -> new Moment(wallMs.get(), monotonicMs.get() * 1_000_000)));
  }

  private Mock openMock() throws IOException {
    Mock server = mock(GOOD);
    open(server.url);
    return server;
  }

  /** Some tests open no client. */
  @After
  public void stop() throws InterruptedException {
    if (ids != null) {
      ids.close();
    }
    for (Mock server : mocks) {
      server.stop();
    }
  }

  private void pass(long wall, long monotonic) {
    wallMs.addAndGet(wall);
    monotonicMs.addAndGet(monotonic);
  }

  private HttpHandler takes(long wall, long monotonic) {
    return exchange -> {
      pass(wall, monotonic);
      GOOD.handle(exchange);
    };
  }

  /** Lets the fetch in flight end. */
  private void settle() throws Exception {
    Field inFlight = Client.class.getDeclaredField("inFlight");
    inFlight.setAccessible(true);
    while (inFlight.get(ids) != null) {
      Thread.sleep(1);
    }
  }

  /** Lets each fetch end before it goes on. Returns how many draws found the stock empty. */
  private int draw(int count, long pauseMs) throws Exception {
    int waits = 0;
    for (int i = 0; i < count; i++) {
      pass(pauseMs, pauseMs);
      waits += ISSUED.get() < ids.nextId() ? 1 : 0;
      settle();
    }
    return waits;
  }

  private String fails(Reason reason, String... texts) {
    SnowflakeException e = assertThrows(SnowflakeException.class, ids::nextId);
    assertEquals(e.getMessage(), reason, e.reason());
    for (String text : texts) {
      assertTrue(e.getMessage() + " lacks " + text, e.getMessage().contains(text));
    }
    return e.getMessage();
  }

  @Test
  public void oldIdsAreDroppedByEitherClock() throws Exception {
    Mock server = mock(GOOD);
    for (int[] step : new int[][] {{500, 500, 0}, {1001, 0, 1}, {-1001, 0, 1}, {0, 1001, 1}}) {
      open(server.url);
      draw(20, 0);
      pass(step[0], step[1]);
      assertEquals(Arrays.toString(step), step[2], draw(1, 0));
    }
  }

  @Test
  public void ageCountsFromTheRequest() throws Exception {
    Mock server = openMock();
    draw(1, 0);
    server.handler = takes(0, 600);
    draw(1, 0);
    assertEquals(0, draw(1, 300));
    assertEquals(1, draw(1, 200));
  }

  /**
   * Each answer has 10 ids and takes 600 ms, so the second makes the first too old. In the second
   * trial the process is also frozen, in the fifth request.
   */
  @Test
  public void fillsStartAgainIfTheirFirstIdsGrowOld() throws Exception {
    for (int[] freezeAndDropped : new int[][] {{0, 10}, {9000, 50}}) {
      Mock server = openMock();
      server.handler = exchange -> {
        pass(server.seen.size() == 5 ? freezeAndDropped[0] : 0, 600);
        serves("twitter", 10).handle(exchange);
      };
      long[] all = new long[100];
      long before = ISSUED.get();
      ids.fill(all);
      assertEquals(freezeAndDropped[1], (all[0] - before) / 2 - 1);
      assertEquals(99, (all[99] - all[0]) / 2);
      settle();
    }
  }

  @Test
  public void anIdleClientMakesNoRequest() throws Exception {
    Mock server = openMock();
    Thread.sleep(50);
    assertEquals(0, server.seen.size());
    draw(100, 0);
    int before = server.seen.size();
    pass(9000, 9000);
    Thread.sleep(50);
    assertEquals(before, server.seen.size());
  }

  @Test
  public void batchesFollowDemandAndComeAhead() throws Exception {
    List<HttpExchange> seen = openMock().seen;
    assertEquals(2, draw(5000, 1));
    assertEquals(250, Mock.countOf(seen.get(seen.size() - 1)), 5);
    assertTrue(seen.size() <= 30);
    draw(100_000, 0);
    assertEquals(65_536, Mock.countOf(seen.get(seen.size() - 1)));

    draw(2, 3000);
    long before = ISSUED.get();
    draw(10, 3000);
    assertEquals("a rare caller wasted ids", before + 2 * 10, ISSUED.get());
  }

  @Test
  public void distantServersDoNotShrinkBatches() throws Exception {
    openMock().handler = takes(0, 300);
    assertEquals(2, draw(200, 0));
  }

  @Test
  public void failedPrefetchCostsNoIdAndIsNotRepeated() throws Exception {
    Mock server = openMock();
    draw(2, 0);
    server.handler = says(503, "no grant");
    draw(7, 0);
    assertEquals(3, server.seen.size());
    fails(Reason.OTHER, "503 no grant");
    server.handler = GOOD;
    draw(1, 0);
  }

  @Test
  public void badOptionsAreRefusedWithoutTheirSecrets() {
    List<String> good = List.of("http://127.0.0.1", "HTTPS://[::1]:7569/ids/", "http://my_ids");
    Snowflake.remote(null, good, null).close();
    List<Runnable> bad = new ArrayList<>(List.of(
        () -> Snowflake.remote(null, List.of(), null),
        () -> Snowflake.remote(null, good, "secret\r\nX: y"),
        () -> Snowflake.remote(null, good, null, Duration.ZERO)));
    for (String url : List.of("", "127.0.0.1:80", "ftp://127.0.0.1", "http://", "http://a:x",
        "http://me:secret@127.0.0.1", "http://127.0.0.1?secret", "http://127.0.0.1/ secret")) {
      bad.add(() -> Snowflake.remote(null, List.of(good.get(0), url), null));
    }
    for (Runnable opening : bad) {
      Exception e = assertThrows(IllegalArgumentException.class, opening::run);
      assertFalse(e.getMessage().contains("secret"));
    }
  }

  @Test
  public void requestsHaveThePrefixTheLayoutAndTheToken() throws Exception {
    Mock server = mock(serves("discord", 1));
    stated = DISCORD;
    token = "secret\n";
    open(server.url + "/ids/");
    draw(1, 0);
    server.handler = says(401, "secret is\033 wrong\n");
    fails(Reason.OTHER, server.url + "/ids: 401 [token] is  wrong");

    HttpExchange first = server.seen.get(0);
    assertEquals("POST", first.getRequestMethod());
    assertTrue(first.getRequestURI().toString()
        .startsWith("/ids/v1/runs?count=1&layout=epoch_ms%3D1420070400000+"));
    assertEquals("Bearer secret", first.getRequestHeaders().getFirst("Authorization"));
    assertEquals(first.getRemoteAddress(), server.seen.get(1).getRemoteAddress());
  }

  @Test
  public void eachServersCauseIsNamed() throws Exception {
    mock(says(503, "no grant\n"));
    mock(says(409, "tick_ms differs\n"));
    mock(says(200, "<html>\n"));
    mock(says(206, "twitter\n1 1 1\n"));
    mock(Mock.pours(1 << 16, 0));
    mock(exchange -> {
      exchange.getResponseHeaders().set("Location", mocks.get(0).url);
      says(307, "moved").handle(exchange);
    });
    mock(exchange -> {
      exchange.sendResponseHeaders(200, 99);
      exchange.getResponseBody().write("twitter\n1 1 1\n".getBytes());
      exchange.getResponseBody().flush();
      throw new IOException("this closes the connection");
    });
    String[] causes = {"503 no grant", "409 tick_ms differs", "its answer is not a layout", "206",
        "its answer does not end", "307 moved", "", "java.net.ConnectException"};

    try (Socket dead = new Socket()) {
      dead.bind(new InetSocketAddress("127.0.0.1", 0));
      String[] urls = new String[causes.length];
      Arrays.setAll(
          urls, i -> i < 7 ? mocks.get(i).url : "http://127.0.0.1:" + dead.getLocalPort());
      Arrays.setAll(causes, i -> urls[i] + ": " + causes[i]);
      open(urls);
      fails(Reason.OTHER, causes);
    }
    mocks.get(2).handler = GOOD;
    draw(100, 0);
    assertEquals(2, mocks.get(0).seen.size());
    assertEquals(1, mocks.get(3).seen.size());
  }

  @Test
  public void hungServersCostOneTimeout() throws Exception {
    Mock hung = mock(HANGS);
    Mock dripping = mock(Mock.pours(1, 10));
    timeout = Duration.ofMillis(200);
    open(hung.url, dripping.url);
    fails(Reason.OTHER, hung.url + ": no answer in 200 ms", dripping.url + ": no answer in 200 ms");
    assertTrue(hung.seen.size() <= 1);
  }

  @Test
  public void lateAnswersAreAskedForOnceMore() throws Exception {
    Mock server = openMock();
    server.handler = exchange ->
        (server.seen.size() > 4 ? says(500, "enough") : takes(1500, 0)).handle(exchange);
    fails(Reason.OTHER, "longer than maxAge");
    assertEquals(2, server.seen.size());
  }

  @Test
  public void freezesAndLostConnectionsAreNotTheServersFault() throws Exception {
    Mock server = openMock();
    server.handler = exchange -> {
      server.handler = GOOD;
      pass(timeout.toMillis() * 2, 0);
      says(408, "too slow").handle(exchange);
    };
    draw(1, 0);
    server.handler = exchange -> {
      server.handler = GOOD;
      throw new IOException("this closes the connection");
    };
    draw(1, 0);
  }

  @Test
  public void layoutsNeverMix() throws Exception {
    Mock first = mock(serves("discord", 1));
    Mock second = mock(GOOD);
    open(first.url, second.url);
    assertEquals(DISCORD, ids.layout());
    first.handler = says(409, "no");
    fails(Reason.OTHER, "its ids have epoch_ms=1288834974657");
    assertTrue(second.seen.get(0).getRequestURI().getQuery().contains("epoch_ms=1420070400000"));
    second.handler = first.handler;
    fails(Reason.WRONG_LAYOUT);
  }

  @Test
  public void onlySaneAnswersAreUsed() throws Exception {
    assertEquals("[5, 8, 9, 9223372036854775805, 9223372036854775807]", Arrays.toString(
        new Batch("twitter\n5 2 3\n9 1 1\n9223372036854775805 2 2\n", null, 10, null).ids));
    for (String runs : List.of("", "9223372036854775806 2 2\n", "9223372036854775808 1 1\n",
        "1 5 4611686018427387904\n", "5 2 3\n8 1 1\n", "1 6 1\n9 5 1\n", "1 1 1\n2 1 1",
        "1 1 1\n\n", "1 0 1\n", "1 2 0\n", "-1 1 1\n", "1 1\n")) {
      assertThrows(
          runs, ProtocolException.class, () -> new Batch("twitter\n" + runs, null, 10, null));
    }
  }

  @Test
  public void certificatesAreChecked() throws Exception {
    File file = new File(folder.getRoot(), "keys");
    assertEquals(0, new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool",
        "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC", "-dname", "CN=mock", "-ext",
        "san=ip:127.0.0.1", "-storepass", "password", "-keystore", "" + file).start().waitFor());
    KeyStore store = KeyStore.getInstance(file, "password".toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, "password".toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    mocks.add(new Mock(server, GOOD));

    open(mocks.get(0).url);
    fails(Reason.OTHER, "SSLHandshakeException");
    assertEquals(0, mocks.get(0).seen.size());
    HttpsURLConnection.setDefaultSSLSocketFactory(context.getSocketFactory());
    draw(1, 0);
  }

  @Test
  public void interruptsEndOneWaitAndClosingEndsAll() throws Exception {
    Mock server = openMock();
    server.handler = HANGS;
    FutureTask<Long> patient = new FutureTask<>(ids::nextId);
    new Thread(patient).start();
    while (server.seen.isEmpty()) {
      Thread.sleep(1);
    }
    Thread.currentThread().interrupt();
    fails(Reason.INTERRUPTED);
    assertTrue(Thread.interrupted());
    assertFalse(patient.isDone());

    ids.close();
    Throwable cause = assertThrows(ExecutionException.class, patient::get).getCause();
    assertEquals(IllegalStateException.class, cause.getClass());
    assertEquals(1, server.seen.size());

    openMock();
    draw(2, 0);
    ids.close();
    assertThrows(IllegalStateException.class, ids::nextId);
  }

  /** Closes a client of another class loader, once its server has been asked. */
  private static WeakReference<ClassLoader> deployAndClose(Mock server) throws Exception {
    URL[] jar = {Snowflake.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader loader = new URLClassLoader(jar, null);
    Class<?> type = loader.loadClass(Snowflake.class.getName());
    Object client = type
        .getMethod("remote", loader.loadClass(Layout.class.getName()), List.class, String.class)
        .invoke(null, null, List.of(server.url), null);
    FutureTask<?> drawing = new FutureTask<>(() -> type.getMethod("nextId").invoke(client));
    Thread thread = new Thread(drawing);
    thread.setContextClassLoader(loader);
    thread.start();
    while (thread.isAlive() && (server.handler == GOOD || server.seen.isEmpty())) {
      Thread.sleep(1);
    }
    ((AutoCloseable) client).close();
    return new WeakReference<>(loader);
  }

  @Test
  public void closingFreesTheClassLoader() throws Exception {
    for (HttpHandler handler : List.of(GOOD, HANGS, Mock.pours(1, 10))) {
      WeakReference<ClassLoader> loader = deployAndClose(mock(handler));
      for (int tries = 0; loader.get() != null; tries++) {
        assertTrue("the class loader is still alive", tries < 100);
        Thread.sleep(50);
        System.gc();
      }
    }
  }

  @Test
  public void threadsRaceForShortAnswers() throws Exception {
    open(mock(serves("twitter", 2000)).url);
    List<FutureTask<long[]>> tasks = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      tasks.add(new FutureTask<>(() -> {
        long[] mine = new long[50_000];
        ids.fill(mine);
        return LongStream.concat(
            Arrays.stream(mine), LongStream.generate(ids::nextId).limit(50_000)).toArray();
      }));
      new Thread(tasks.get(i)).start();
    }
    LongStream all = LongStream.empty();
    for (Future<long[]> task : tasks) {
      assertRising(task.get());
      all = LongStream.concat(all, Arrays.stream(task.get()));
    }
    assertRising(all.sorted().toArray());
  }

  private static void assertRising(long[] ids) {
    for (int i = 1; i < ids.length; i++) {
      assertTrue("an id fell or repeated", ids[i] > ids[i - 1]);
    }
  }
}
