// SPDX-License-Identifier: MIT

package devsnowflake;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** A layout as one line of text, in the words of the module's parameters. */
final class LayoutText {
  /** The lowest and the highest value of each number. */
  private static final Map<String, long[]> RANGES =
      Map.of(
          "epoch_ms", new long[] {0, Layout.EPOCH_MAX},
          "tick_ms", new long[] {1, Layout.TICK_MAX},
          "time_bits", new long[] {1, 63},
          "machine_bits", new long[] {0, 61},
          "sequence_bits", new long[] {1, 62},
          "machine_low", new long[] {0, 1},
          "worker_bits", new long[] {0, 61},
          // It is for the module, and changes no layout.
          "not_before_ms", new long[] {0, Long.MAX_VALUE});

  private LayoutText() {}

  static Layout parse(String text) {
    String words = text.replaceAll("[\\s\\u00a0]+", " ").trim();
    if (words.isEmpty()) {
      throw new IllegalArgumentException("the layout is empty; name a preset, such as twitter");
    }
    Layout preset = Layout.preset("twitter");
    Map<String, Long> given = new HashMap<>();
    for (String word : words.split(" ")) {
      String[] pair = split(word);
      if (given.containsKey(pair[0])) {
        throw new IllegalArgumentException("'" + word + "' gives " + pair[0] + " a second time");
      }
      if (pair[0].equals("layout")) {
        preset = Layout.preset(pair[1]);
        given.put("layout", 0L);
      } else {
        given.put(pair[0], number(word, pair[0], pair[1]));
      }
    }
    try {
      return override(preset.toBuilder(), given).build();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ", in '" + words + "'");
    }
  }

  static String format(Layout l) {
    return "epoch_ms=" + l.epochMs()
        + " tick_ms=" + l.tickMs()
        + " time_bits=" + l.timeBits()
        + " machine_bits=" + l.machineBits()
        + " sequence_bits=" + l.sequenceBits()
        + " machine_low=" + (l.machineLow() ? 1 : 0)
        + " worker_bits=" + l.workerBits();
  }

  /** Returns a key and a value. A preset's name and machine_low may stand alone. */
  private static String[] split(String word) {
    if (word.contains("=")) {
      return word.split("=", 2);
    }
    if (RANGES.containsKey(word)) {
      return new String[] {word, word.equals("machine_low") ? "1" : ""};
    }
    return new String[] {"layout", word};
  }

  private static long number(String word, String key, String value) {
    long[] range = RANGES.get(key);
    if (range == null) {
      throw new IllegalArgumentException(
          "'" + word + "' is not part of a layout, which has layout, epoch_ms, tick_ms, "
              + "time_bits, machine_bits, sequence_bits, machine_low and worker_bits");
    }
    if (!value.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException(
          "'" + word + "' needs a decimal number of up to 18 digits");
    }
    long number = Long.parseLong(value);
    if (number < range[0] || number > range[1]) {
      throw new IllegalArgumentException(
          "'" + word + "' needs a decimal number from " + range[0] + " to " + range[1]);
    }
    return number;
  }

  private static Layout.Builder override(Layout.Builder builder, Map<String, Long> given) {
    Map<String, LongConsumer> setters =
        Map.of(
            "epoch_ms", builder::epochMs,
            "tick_ms", builder::tickMs,
            "time_bits", bits -> builder.timeBits((int) bits),
            "machine_bits", bits -> builder.machineBits((int) bits),
            "sequence_bits", bits -> builder.sequenceBits((int) bits),
            "machine_low", low -> builder.machineLow(low == 1),
            "worker_bits", bits -> builder.workerBits((int) bits));
    given.forEach((key, value) -> setters.getOrDefault(key, ignored -> {}).accept(value));
    return builder;
  }
}
