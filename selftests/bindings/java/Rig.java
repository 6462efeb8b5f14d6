// SPDX-License-Identifier: GPL-2.0-only

package devsnowflake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** What the probe needs of a client, and the package does not export. */
public final class Rig {
  private Rig() {}

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Moment read(String clocks) {
    try {
      String[] ms = Files.readSymbolicLink(Path.of(clocks)).toString().split(" ");
      return new Moment(Long.parseLong(ms[0]), Long.parseLong(ms[1]) * 1_000_000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Replaces the clocks, unless the name is empty. */
  public static void useClocks(Snowflake client, String name) throws ReflectiveOperationException {
    if (!name.isEmpty()) {
      Object servers = field(Client.class, "servers").get(client);
      field(Servers.class, "clocks").set(servers, (Supplier<Moment>) () -> read(name));
    }
  }

  /** Lets the fetch in flight end. */
  public static void settle(Snowflake client) throws ReflectiveOperationException {
    while (field(Client.class, "inFlight").get(client) != null) {
      LockSupport.parkNanos(50_000);
    }
  }
}
