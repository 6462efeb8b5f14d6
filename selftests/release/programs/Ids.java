// SPDX-License-Identifier: GPL-2.0-only

import devsnowflake.Snowflake;
import java.util.Arrays;

final class Ids {
  public static void main(String[] args) {
    try (Snowflake ids = Snowflake.open("twitter")) {
      long first = ids.nextId();
      long[] batch = new long[2];
      ids.fill(batch);
      System.out.println(first);
      Arrays.stream(batch).forEach(System.out::println);
      System.out.println(ids.layout().decode(first).machine());
    }
  }
}
