// SPDX-License-Identifier: MIT

package devsnowflake;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** A layout as one line of text, in the words of the module's parameters. */
final class LayoutText {
  /** What each word that has a number does. */
  private static final Map<String, ObjLongConsumer<Layout.Builder>> SETTERS =
      Map.of(
          "epoch_ms", Layout.Builder::epochMs,
          "tick_ms", Layout.Builder::tickMs,
          "time_bits", (builder, bits) -> builder.timeBits(width(bits)),
          "machine_bits", (builder, bits) -> builder.machineBits(width(bits)),
          "sequence_bits", (builder, bits) -> builder.sequenceBits(width(bits)),
          "machine_low", (builder, low) -> builder.machineLow(isLow(low)),
          "worker_bits", (builder, bits) -> builder.workerBits(width(bits)),
          // It is for the module, and changes no layout.
          "not_before_ms", (builder, ignored) -> {});

  private LayoutText() {}

  static Layout parse(String text) {
    String words = text.replaceAll("[\\s\\u00a0]+", " ").trim();
    if (words.isEmpty()) {
      throw new IllegalArgumentException("the layout is empty; name a preset, such as twitter");
    }
    Map<String, String> given = new LinkedHashMap<>();
    for (String word : words.split(" ")) {
      String[] pair = split(word);
      if (given.put(pair[0], pair[1]) != null) {
        throw new IllegalArgumentException("'" + word + "' gives " + pair[0] + " a second time");
      }
    }
    Layout.Builder builder = Layout.preset(given.getOrDefault("layout", "twitter")).toBuilder();
    given.remove("layout");
    try {
      given.forEach((key, value) -> set(builder, key, value));
      return builder.build();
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
    if (SETTERS.containsKey(word)) {
      return new String[] {word, word.equals("machine_low") ? "1" : ""};
    }
    return new String[] {"layout", word};
  }

  private static void set(Layout.Builder builder, String key, String value) {
    if (!SETTERS.containsKey(key)) {
      throw new IllegalArgumentException(
          "'" + key + "' is not part of a layout, which has layout, epoch_ms, tick_ms, "
              + "time_bits, machine_bits, sequence_bits, machine_low and worker_bits");
    }
    if (!value.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException(key + " needs a decimal number of up to 18 digits");
    }
    SETTERS.get(key).accept(builder, Long.parseLong(value));
  }

  private static int width(long bits) {
    Layout.checkRange("a field's width", bits, 0, 63);
    return (int) bits;
  }

  private static boolean isLow(long low) {
    Layout.checkRange("machine_low", low, 0, 1);
    return low == 1;
  }
}
