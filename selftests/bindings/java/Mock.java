// SPDX-License-Identifier: GPL-2.0-only

package devsnowflake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A server on loopback. It answers as snowflake-serve does, unless told otherwise. */
final class Mock {
  /** The last id of any mock. */
  static final AtomicLong ISSUED = new AtomicLong();

  static final HttpHandler GOOD = serves("layout=twitter", Servers.FETCH_MAX);
  /** It leaves the connection open. */
  static final HttpHandler HANGS = exchange -> {};

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  final String url;
  final List<HttpExchange> seen = new CopyOnWriteArrayList<>();
  volatile HttpHandler handler;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Mock(HttpServer server, HttpHandler first) throws IOException {
    this.server = server;
    handler = first;
    server.bind(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setExecutor(threads);
    server.createContext("/", exchange -> {
      seen.add(exchange);
      handler.handle(exchange);
    });
    server.start();
    String scheme = server instanceof HttpsServer ? "https" : "http";
    url = scheme + "://127.0.0.1:" + server.getAddress().getPort();
  }

  void stop() throws InterruptedException {
    server.stop(0);
    threads.shutdownNow();
    threads.awaitTermination(1, TimeUnit.MINUTES);
  }

  static int countOf(HttpExchange exchange) {
    return Integer.parseInt(exchange.getRequestURI().getQuery().split("[=&]")[1]);
  }

  /** Gives up to most ids, in runs of up to 70 with a step of 2. */
  static HttpHandler serves(String layout, int most) {
    return exchange -> {
      StringBuilder text = new StringBuilder(layout + "\n");
      for (int left = Math.min(countOf(exchange), most); left > 0; left -= 70) {
        int count = Math.min(left, 70);
        text.append(ISSUED.getAndAdd(2 * count) + 2).append(' ').append(count).append(" 2\n");
      }
      says(200, text.toString()).handle(exchange);
    };
  }

  static HttpHandler says(int status, String text) {
    return exchange -> {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      exchange.sendResponseHeaders(status, text.length());
      exchange.getResponseBody().write(text.getBytes(UTF_8));
      exchange.close();
    };
  }

  /** Sends an answer that never ends. */
  static HttpHandler pours(int bytes, int pauseMs) {
    return exchange -> {
      exchange.sendResponseHeaders(200, 0);
      try {
        while (true) {
          exchange.getResponseBody().write(new byte[bytes]);
          exchange.getResponseBody().flush();
          Thread.sleep(pauseMs);
        }
      } catch (InterruptedException stopped) {
        exchange.close();
      }
    };
  }
}
