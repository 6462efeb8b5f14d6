// SPDX-License-Identifier: GPL-2.0-only

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.BiConsumer;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;

/** Saves purchases with and without ids. It prints those whose ids were drawn, as JSON. */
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

  private static void save(String name, BiConsumer<EntityManager, Purchase> how, Long id) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    try {
      SESSIONS.inTransaction(session -> how.accept(session, purchase));
    } catch (RuntimeException e) {
      System.out.println(name + " failed: " + e);
    }
  }

  private static List<Purchase> where(String condition) {
    String query = "from Purchase where " + condition + " order by id";
    return SESSIONS.fromSession(session -> session.createQuery(query, Purchase.class).list());
  }

  public static void main(String[] args) throws Exception {
    save("persist", EntityManager::persist, null);
    save("merge", EntityManager::merge, null);
    save("save", HibernateApp::viaSpringData, null);
    save("persist", EntityManager::persist, 1L);
    save("merge", EntityManager::merge, 2L);
    save("save", HibernateApp::viaSpringData, 3L);
    save("save", HibernateApp::viaSpringData, 3L);

    System.out.println("kept " + where("id <= 3").stream().map(row -> row.id).toList());
    System.out.println(new ObjectMapper().writeValueAsString(where("id > 3")));
  }
}
