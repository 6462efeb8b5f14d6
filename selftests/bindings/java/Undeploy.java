// SPDX-License-Identifier: GPL-2.0-only

import devsnowflake.Layout;
import devsnowflake.Snowflake;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.FutureTask;

/**
 * For each URL in its input, it starts a draw in a new class loader. At the next line it closes the
 * client, after the draw if that line is "join". It fails unless the class loader is then freed.
 */
final class Undeploy {
  private static WeakReference<ClassLoader> deployAndClose(Scanner input) throws Exception {
    URL[] jar = {DeploymentTest.home(Snowflake.class)};
    ClassLoader loader = new URLClassLoader(jar, null);
    Class<?> type = loader.loadClass(Snowflake.class.getName());
    Object client = type
        .getMethod("remote", loader.loadClass(Layout.class.getName()), List.class, String.class)
        .invoke(null, null, List.of(input.next()), null);
    Thread thread = new Thread(new FutureTask<>(() -> {
      while (true) {
        try {
          return type.getMethod("nextId").invoke(client);
        } catch (InvocationTargetException e) {
          // On a busy machine, a draw can time out before its request is sent.
          if (e.getCause() instanceof IllegalStateException) {
            return null;
          }
        }
      }
    }));
    thread.setContextClassLoader(loader);
    thread.start();
    if (input.next().equals("join")) {
      thread.join();
    }
    ((AutoCloseable) client).close();
    return new WeakReference<>(loader);
  }

  public static void main(String[] args) throws Exception {
    for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
      DeploymentTest.awaitUnloading(deployAndClose(input));
    }
  }
}
