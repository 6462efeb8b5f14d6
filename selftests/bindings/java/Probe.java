// SPDX-License-Identifier: GPL-2.0-only

import devsnowflake.Bounds;
import devsnowflake.Layout;
import devsnowflake.Parts;
import devsnowflake.Rig;
import devsnowflake.Snowflake;
import devsnowflake.SnowflakeException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.stream.LongStream;

/** The commands of probes.sh, in Java. */
final class Probe {
  private static Snowflake open;
  private static Layout stated;
  private static final List<String> urls = new ArrayList<>();
  private static final Map<String, String> given = new HashMap<>();
  private static FutureTask<String> begun;

  private static Snowflake device() throws ReflectiveOperationException {
    if (open == null && !given.isEmpty()) {
      String token = given.get("token");
      Duration age = Duration.ofMillis(Long.parseLong(given.getOrDefault("max_age_ms", "1000")));
      if (given.containsKey("timeout_ms")) {
        Duration timeout = Duration.ofMillis(Long.parseLong(given.get("timeout_ms")));
        open = Snowflake.remote(stated, urls, token, age, timeout);
      } else if (given.containsKey("max_age_ms")) {
        open = Snowflake.remote(stated, urls, token, age);
      } else {
        open = Snowflake.remote(stated, urls, token);
      }
      Rig.useClocks(open, given.getOrDefault("clocks", ""));
    } else if (open == null) {
      open = stated == null ? Snowflake.open() : Snowflake.open(stated);
    }
    return open;
  }

  private static String join(String separator, long... numbers) {
    StringJoiner text = new StringJoiner(separator);
    for (long number : numbers) {
      text.add(Long.toString(number));
    }
    return text.toString();
  }

  private static Layout parse(String text) {
    String[] f = text.split(",");
    return Layout.preset("twitter").toBuilder()
        .epochMs(Long.parseLong(f[0]))
        .tickMs(Long.parseLong(f[1]))
        .timeBits(Integer.parseInt(f[2]))
        .machineBits(Integer.parseInt(f[3]))
        .sequenceBits(Integer.parseInt(f[4]))
        .workerBits(Integer.parseInt(f[5]))
        .machineLow(f[6].equals("1"))
        .build();
  }

  private static String show(Layout l) {
    return join(",", l.epochMs(), l.tickMs(), l.timeBits(), l.machineBits(), l.sequenceBits(),
        l.workerBits(), l.machineLow() ? 1 : 0);
  }

  private static Instant time(String text) {
    return Instant.ofEpochMilli(Long.parseLong(text));
  }

  private static long[] fill(Snowflake source, int count) {
    long[] ids = new long[count];
    source.fill(ids);
    return ids;
  }

  /** Draws 100 ids a round, in both ways. */
  static long[] mixed(Snowflake source, int rounds) {
    long[] ids = new long[rounds * 100];
    for (int i = 0; i < ids.length; i += 10) {
      while (i % 100 < 90) {
        ids[i++] = source.nextId();
      }
      System.arraycopy(fill(source, 10), 0, ids, i, 10);
    }
    return ids;
  }

  /** Runs mixed in four threads. */
  static List<long[]> threads(Snowflake source, int rounds, ThreadFactory kind) throws Exception {
    var pool = Executors.newFixedThreadPool(4, kind);
    Callable<long[]> task = () -> mixed(source, rounds);
    List<Future<long[]>> results = pool.invokeAll(Collections.nCopies(4, task));
    pool.shutdown();
    List<long[]> lists = new ArrayList<>();
    for (Future<long[]> result : results) {
      lists.add(result.get());
    }
    return lists;
  }

  private static Snowflake standIn(Layout layout, String machine, List<String> times) {
    long id = machine.equals("none") ? 0 : Long.parseLong(machine);
    if (times.isEmpty()) {
      return machine.equals("none") ? Snowflake.standIn(layout) : Snowflake.standIn(layout, id);
    }
    InstantSource clock = () -> time(times.size() > 1 ? times.remove(0) : times.get(0));
    return Snowflake.standIn(layout, id, clock.withZone(ZoneOffset.UTC));
  }

  /** See preload.c. */
  private static void fork() throws Exception {
    Path exit = Files.createDirectories(Path.of("/run/exit"));
    try {
      Files.delete(Files.createDirectories(Path.of("/run/fork")));
    } catch (IOException child) {
      System.out.print(device().nextId());
      System.out.print(' ');
      System.out.flush();
      Files.delete(exit);
    }
  }

  private static String remote(String[] words) throws Exception {
    urls.clear();
    given.clear();
    for (int i = 1; i < words.length; i++) {
      String[] pair = URLDecoder.decode(words[i], StandardCharsets.UTF_8).split("=", 2);
      given.put(pair[0], pair[1]);
      if (pair[0].equals("url")) {
        urls.add(pair[1]);
      }
    }
    if (!given.isEmpty()) {
      device();
    }
    return "remote";
  }

  private static String impatient() throws Exception {
    Thread.currentThread().interrupt();
    try {
      return join(" ", device().nextId());
    } finally {
      if (!Thread.interrupted()) {
        throw new AssertionError("the interrupt status was lost");
      }
    }
  }

  private static String run(String line) throws Exception {
    String[] words = line.split(" ");
    String rest = line.replaceFirst("[^ ]* ?", "");
    switch (words[0]) {
      case "ids":
      case "next":
        return join(
            " ", LongStream.generate(device()::nextId).limit(Long.parseLong(rest)).toArray());
      case "batch":
      case "fill":
        return join(" ", fill(device(), Integer.parseInt(rest)));
      case "remote":
        run("close");
        return remote(words);
      case "token":
        device().setToken(rest);
        return "replaced";
      case "settle":
        Rig.settle(device());
        return "settled";
      case "begin":
        Snowflake source = device();
        begun = new FutureTask<>(() -> answer(() -> join(" ", source.nextId())));
        new Thread(begun).start();
        return "begun";
      case "end":
        return begun.get();
      case "impatient":
        return impatient();
      case "threads":
        StringJoiner lists = new StringJoiner(" ");
        threads(device(), Integer.parseInt(rest), Thread::new)
            .forEach(list -> lists.add(join(",", list)));
        return lists.toString();
      case "fork":
        fork();
        return join(" ", device().nextId());
      case "close":
        if (open != null) {
          open.close();
          open = rest.equals("keep") ? open : null;
        }
        return "closed";
      case "state":
        run("close");
        stated = rest.isEmpty() ? null : Layout.parse(rest);
        return "stated";
      case "parse":
        return show(Layout.parse(rest));
      case "layout":
        return show(device().layout());
      case "decode":
        Parts p = parse(words[1]).decode(Long.parseUnsignedLong(words[2]));
        return join(
            " ", p.time().toEpochMilli(), p.machine(), p.sequence(), p.datacenter(), p.worker());
      case "bounds":
        Bounds bounds = parse(words[1]).bounds(time(words[2]), time(words[3]));
        return join(" ", bounds.low(), bounds.high());
      case "standin":
        List<String> times = new ArrayList<>(List.of(words).subList(4, words.length));
        Snowflake standIn = standIn(parse(words[1]), words[3], times);
        return standIn.nextId() + " " + join(" ", fill(standIn, Integer.parseInt(words[2]) - 1));
      default:
        return "unknown command";
    }
  }

  private static String answer(Callable<String> work) throws Exception {
    try {
      return work.call();
    } catch (IllegalArgumentException e) {
      return "invalid " + e.getMessage();
    } catch (IllegalStateException e) {
      return "IllegalStateException " + e.getMessage();
    } catch (SnowflakeException e) {
      return e.reason() + e.getMessage().replaceFirst("/dev/snowflake:", "");
    }
  }

  public static void main(String[] args) throws Exception {
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String command = line;
      System.out.println(answer(() -> run(command)));
    }
  }
}
