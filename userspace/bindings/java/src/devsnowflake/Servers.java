// SPDX-License-Identifier: MIT

package devsnowflake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import devsnowflake.SnowflakeException.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Speaks to snowflake-serve, one fetch at a time. It stays with a server until that fails.
 *
 * <p>It uses HttpURLConnection. Before Java 21, java.net.http has a thread that cannot be stopped,
 * and it would be a module more for every program that has this jar.
 */
final class Servers {
  static final int FETCH_MAX = 1 << 16;
  /** It has room for a run for each id. */
  private static final int ANSWER_MAX = 64 * FETCH_MAX;

  /** A timeout is counted in steps. A pause of this process uses up only one, however long. */
  private static final int STEPS = 10;

  final ExecutorService threads = Executors.newCachedThreadPool(Servers::newThread);
  final Supplier<Moment> clocks = Moment::now;
  /** In nanoseconds, as is the timeout. */
  final long maxAge;

  private final long timeout;
  private final List<String> urls = new ArrayList<>();
  /** The last request, whose connection the JDK keeps for the next. */
  private final AtomicReference<HttpURLConnection> kept = new AtomicReference<>();

  private volatile String token;
  private int current;

  Servers(List<String> urls, String token, Duration maxAge, Duration timeout) {
    setToken(token);
    this.maxAge = NANOSECONDS.convert(maxAge);
    this.timeout = NANOSECONDS.convert(timeout);
    require(
        this.timeout > 0 && this.timeout <= Duration.ofHours(1).toNanos(),
        "timeout must be positive, and at most an hour");
    require(this.maxAge > 0, "maxAge must be positive");
    require(!urls.isEmpty(), "give the URL of at least one server");
    for (String url : urls) {
      // The text is left out, since it may hold a secret.
      require(
          isBaseUrl(url.strip()),
          "urls[" + this.urls.size() + "] is not http[s]://HOST[:PORT][/PATH]");
      this.urls.add(url.strip().replaceFirst("/+$", ""));
    }
  }

  void setToken(String text) {
    String word = text == null ? "" : text.strip();
    require(word.matches("[!-~]*"), "the token must be one word of printable ASCII");
    token = word;
  }

  void disconnect() {
    HttpURLConnection connection = kept.getAndSet(null);
    if (connection != null) {
      connection.disconnect();
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }

  /** URI.getHost would refuse a name with an underscore, as containers often have. */
  private static boolean isBaseUrl(String url) {
    try {
      return new URI(url).toString()
          .matches("(?i)https?://([^/:@?#]+|\\[.+\\])(:[0-9]{1,5})?(/[^?#]*)?");
    } catch (URISyntaxException e) {
      return false;
    }
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(null, task, "devsnowflake", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Returns 1 to count ids, in the wanted layout unless it is null. Each server has two tries. */
  Batch fetch(Layout wanted, int count) throws InterruptedException {
    Deque<Integer> turns = new ArrayDeque<>();
    for (int offset = 0; offset < urls.size(); offset++) {
      turns.add((current + offset) % urls.size());
    }
    Map<Integer, String> causes = new LinkedHashMap<>();
    boolean wrongLayout = true;
    while (!turns.isEmpty()) {
      int index = turns.remove();
      String secret = token;
      try {
        Batch batch = ask(urls.get(index), secret, wanted, count);
        current = index;
        return batch;
      } catch (IOException | TimeoutException e) {
        if (causes.containsKey(index)) {
          wrongLayout &= e.getMessage().startsWith(HttpURLConnection.HTTP_CONFLICT + " ");
        } else if (e instanceof TimeoutException) {
          turns.addLast(index);
        } else {
          turns.addFirst(index);
        }
        causes.put(index, urls.get(index) + ": " + printable(e.getMessage(), secret));
      }
    }
    Reason reason = wrongLayout ? Reason.WRONG_LAYOUT : Reason.OTHER;
    throw new SnowflakeException(
        reason, "no server gave ids: " + String.join("; ", causes.values()));
  }

  /** Makes one short line, without the token, of what a server may have written. */
  private static String printable(String cause, String token) {
    String text = token.isEmpty() ? cause : cause.replace(token, "[token]");
    return String.format("%.700s", text).replaceAll("[^!-~]+", " ").strip();
  }

  /** A connection's own timeouts are for each read, so another thread makes the request. */
  private Batch ask(String base, String token, Layout wanted, int count)
      throws IOException, InterruptedException, TimeoutException {
    String url = base + "/v1/runs?count=" + count;
    if (wanted != null) {
      url += "&layout=" + URLEncoder.encode(LayoutText.format(wanted), UTF_8);
    }
    HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
    Moment sent = clocks.get();
    kept.set(null);
    Future<String> request = threads.submit(() -> post(connection, token));
    Batch batch = null;
    try {
      batch = new Batch(await(request), wanted, count, sent);
    } finally {
      if (request.cancel(true)) {
        // Disconnecting may wait for a read to end.
        newThread(connection::disconnect).start();
      } else {
        kept.set(connection);
        if (batch == null || threads.isShutdown()) {
          disconnect();
        }
      }
    }
    // The time may have gone into connecting, so this connection is kept.
    if (clocks.get().since(sent) > maxAge) {
      throw new IOException("its answer took longer than maxAge");
    }
    return batch;
  }

  private String await(Future<String> request)
      throws IOException, InterruptedException, TimeoutException {
    for (int step = 1; ; step++) {
      try {
        return request.get(timeout / STEPS, NANOSECONDS);
      } catch (TimeoutException e) {
        if (step == STEPS) {
          String seconds = BigDecimal.valueOf(timeout, 9).stripTrailingZeros().toPlainString();
          throw new TimeoutException("no answer in " + seconds + "s");
        }
      } catch (ExecutionException e) {
        Throwable why = e.getCause();
        throw new IOException(why instanceof ProtocolException ? why.getMessage() : "" + why);
      }
    }
  }

  private String post(HttpURLConnection connection, String token) throws IOException {
    connection.setConnectTimeout((int) NANOSECONDS.toMillis(2 * timeout) + 1);
    connection.setReadTimeout(connection.getConnectTimeout());
    connection.setInstanceFollowRedirects(false);
    connection.setUseCaches(false);
    connection.setRequestMethod("POST");
    if (!token.isEmpty()) {
      connection.setRequestProperty("Authorization", "Bearer " + token);
    }
    connection.setDoOutput(true);
    connection.getOutputStream().close();

    int status = connection.getResponseCode();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    // Its end frees the connection. If it were closed, disconnect() could no longer reach that.
    InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream();
    byte[] piece = new byte[4096];
    for (int size; in != null && (size = in.read(piece)) >= 0; ) {
      body.write(piece, 0, size);
      if (body.size() > ANSWER_MAX || Thread.currentThread().isInterrupted()) {
        in.close();
        throw new ProtocolException("its answer is too long");
      }
    }
    if (status != HttpURLConnection.HTTP_OK) {
      throw new ProtocolException(status + " " + body.toString(UTF_8));
    }
    if (body.size() < connection.getContentLengthLong()) {
      throw new ProtocolException("its answer is not whole");
    }
    return body.toString(UTF_8);
  }
}
