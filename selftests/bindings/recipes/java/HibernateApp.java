// SPDX-License-Identifier: GPL-2.0-only

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.BiConsumer;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;

/** Saves purchases with and without ids, and one after its deletion. It prints the rows. */
final class HibernateApp {
  public interface Purchases extends JpaRepository<Purchase, Long> {}

  private static final SessionFactory SESSIONS = new Configuration()
      .addAnnotatedClass(Purchase.class)
      .setProperty("hibernate.connection.url", "jdbc:h2:mem:shop")
      .setProperty("hibernate.hbm2ddl.auto", "create")
      .buildSessionFactory();

  private static void viaSpringData(EntityManager manager, Purchase purchase) {
    new JpaRepositoryFactory(manager).getRepository(Purchases.class).save(purchase);
  }

  private static void saveNew(String name, BiConsumer<EntityManager, Purchase> how, Long id) {
    Purchase purchase = new Purchase();
    if (id != null) {
      purchase.id = id;
    }
    save(name, how, purchase);
  }

  private static void save(String name, BiConsumer<EntityManager, Purchase> how, Purchase row) {
    try {
      SESSIONS.inTransaction(session -> how.accept(session, row));
    } catch (RuntimeException e) {
      System.out.println(name + " failed: " + e);
    }
  }

  private static List<Purchase> where(String condition) {
    String query = "from Purchase where " + condition + " order by id";
    return SESSIONS.fromSession(session -> session.createQuery(query, Purchase.class).list());
  }

  public static void main(String[] args) throws Exception {
    saveNew("persist", EntityManager::persist, null);
    saveNew("merge", EntityManager::merge, null);
    saveNew("save", HibernateApp::viaSpringData, null);
    saveNew("persist", EntityManager::persist, 1L);
    saveNew("merge", EntityManager::merge, 2L);
    saveNew("save", HibernateApp::viaSpringData, 3L);
    saveNew("save", HibernateApp::viaSpringData, 3L);

    Purchase deleted = new Purchase();
    save("save", HibernateApp::viaSpringData, deleted);
    save("remove", (manager, row) -> manager.remove(manager.merge(row)), deleted);
    save("revive", HibernateApp::viaSpringData, deleted);

    System.out.println("kept " + where("id <= 3").stream().map(row -> row.id).toList());
    System.out.println(new ObjectMapper().writeValueAsString(where("id > 3")));
  }
}
