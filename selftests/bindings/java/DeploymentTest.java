// SPDX-License-Identifier: GPL-2.0-only

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import devsnowflake.Snowflake;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The jar in class loaders that come and go, as in an application server. It runs in a guest. */
public class DeploymentTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  /** It keeps its generator in a static field, as most do. */
  public static class Application implements LongSupplier, AutoCloseable {
    private static final Snowflake IDS = Snowflake.open();

    @Override
    public long getAsLong() {
      return IDS.nextId();
    }

    @Override
    public void close() {
      IDS.close();
    }
  }

  static URL home(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  private static LongSupplier deploy() throws Exception {
    URL[] path = {home(Snowflake.class), home(Application.class)};
    Class<?> type = new URLClassLoader(path, null).loadClass(Application.class.getName());
    return (LongSupplier) type.getConstructor().newInstance();
  }

  private static WeakReference<ClassLoader> undeploy(LongSupplier application) throws Exception {
    assertTrue(application.getAsLong() > 0);
    ((AutoCloseable) application).close();
    return new WeakReference<>(application.getClass().getClassLoader());
  }

  private static void collectUntil(String what, Callable<Boolean> done) throws Exception {
    for (int tries = 0; !done.call(); tries++) {
      assertTrue(what, tries < 100);
      System.gc();
      Thread.sleep(50);
    }
  }

  static void awaitUnloading(WeakReference<ClassLoader> loader) throws Exception {
    collectUntil("the class loader is still alive", () -> loader.get() == null);
  }

  private static long mappings() throws Exception {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.endsWith("/dev/snowflake"))
        .count();
  }

  /** The other tests load the library from the jar. */
  @After
  public void forgetTheLibrary() {
    System.clearProperty("devsnowflake.library");
  }

  @Test
  public void closingFreesTheClassLoader() throws Exception {
    awaitUnloading(undeploy(deploy()));
  }

  @Test
  public void deploymentsShareOneNamedLibrary() throws Exception {
    Path library = folder.getRoot().toPath().resolve("library.so");
    String name = "linux-" + System.getProperty("os.arch") + ".so";
    Files.copy(Snowflake.class.getResourceAsStream(name), library);
    System.setProperty("devsnowflake.library", library.toString());

    LongSupplier first = deploy();
    final LongSupplier second = deploy();
    WeakReference<ClassLoader> loader = undeploy(first);
    first = null;
    awaitUnloading(loader);
    // By the end of this, the JVM has also let go of the library that the first one loaded.
    awaitUnloading(undeploy(deploy()));
    assertEquals(7, second.getAsLong() >> 12 & 1023);
    undeploy(second);
  }

  @Test
  public void forgottenGeneratorsLetGoOfTheDevice() throws Exception {
    Snowflake.open().nextId();
    deploy().getAsLong();
    assertTrue(mappings() > 0);
    collectUntil("the device is still mapped", () -> {
      Snowflake.open().close();
      return mappings() == 0;
    });
  }
}
