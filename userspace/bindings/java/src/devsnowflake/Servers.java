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
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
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

  private static final String LATE = "its answer took longer than maxAge";

  final ExecutorService threads = Executors.newCachedThreadPool(Servers::newThread);
  final Supplier<Moment> clocks = Moment::now;
  /** In nanoseconds, as is the timeout. */
  final long maxAge;

  private final long timeout = Duration.ofSeconds(2).toNanos();
  private final List<String> urls = new ArrayList<>();
  private final String token;
  private int current;

  Servers(List<String> urls, String token, Duration maxAge) {
    this.token = token == null ? "" : token.strip();
    this.maxAge = NANOSECONDS.convert(maxAge);
    require(this.token.matches("[!-~]*"), "the token must be one word of printable ASCII");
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

  /** Returns from 1 to count ids, in the wanted layout unless that is null. */
  Batch fetch(Layout wanted, int count) throws InterruptedException {
    StringJoiner causes = new StringJoiner("; ", "no server gave ids: ", "");
    boolean wrongLayout = true;
    for (int i = 0; i < urls.size(); i++, current = (current + 1) % urls.size()) {
      try {
        return tryCurrent(wanted, count);
      } catch (IOException e) {
        wrongLayout &= e.getMessage().startsWith(HttpURLConnection.HTTP_CONFLICT + " ");
        causes.add(urls.get(current) + ": " + printable(e.getMessage()));
      }
    }
    Reason reason = wrongLayout ? Reason.WRONG_LAYOUT : Reason.OTHER;
    throw new SnowflakeException(reason, causes.toString());
  }

  /** Makes one short line, without the token, of what a server may have written. */
  private String printable(String cause) {
    String text = token.isEmpty() ? cause : cause.replace(token, "[token]");
    return String.format("%.700s", text).replaceAll("[^!-~]+", " ").strip();
  }

  /** Gives the server its time. It asks again if the fault may not be the server's. */
  private Batch tryCurrent(Layout wanted, int count) throws IOException, InterruptedException {
    Moment start = clocks.get();
    long deadline = System.nanoTime() + timeout;
    try {
      return ask(deadline, wanted, count);
    } catch (IOException e) {
      if (clocks.get().since(start) > timeout * 5 / 4) { // This process was frozen.
        return ask(System.nanoTime() + timeout, wanted, count);
      }
      if (LATE.equals(e.getMessage())) { // The time may have gone into connecting.
        return ask(deadline, wanted, count);
      }
      throw e;
    }
  }

  /** A connection's own timeouts are for each read, so another thread makes the request. */
  private Batch ask(long deadline, Layout wanted, int count)
      throws IOException, InterruptedException {
    String url = urls.get(current) + "/v1/runs?count=" + count;
    if (wanted != null) {
      url += "&layout=" + URLEncoder.encode(LayoutText.format(wanted), UTF_8);
    }
    HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
    Moment sent = clocks.get();
    Future<String> request = threads.submit(() -> post(connection));
    try {
      String answer = request.get(deadline - System.nanoTime(), NANOSECONDS);
      if (clocks.get().since(sent) > maxAge) {
        throw new IOException(LATE);
      }
      return new Batch(answer, wanted, count, sent);
    } catch (TimeoutException e) {
      String seconds = BigDecimal.valueOf(timeout, 9).stripTrailingZeros().toPlainString();
      throw new IOException("no answer in " + seconds + "s");
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw new IOException(cause instanceof ProtocolException ? cause.getMessage() : "" + cause);
    } finally {
      if (request.cancel(true)) {
        // Disconnecting may wait for a read to end.
        newThread(connection::disconnect).start();
      }
    }
  }

  private String post(HttpURLConnection connection) throws IOException {
    connection.setConnectTimeout((int) NANOSECONDS.toMillis(2 * timeout));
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
    try (InputStream in =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      byte[] piece = new byte[4096];
      for (int size; in != null && (size = in.read(piece)) >= 0; ) {
        body.write(piece, 0, size);
        if (body.size() > ANSWER_MAX || Thread.currentThread().isInterrupted()) {
          throw new ProtocolException("its answer is too long");
        }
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
