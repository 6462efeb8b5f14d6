// SPDX-License-Identifier: GPL-2.0-only

import com.baomidou.mybatisplus.autoconfigure.MybatisPlusAutoConfiguration;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.core.toolkit.IdWorker;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Under Spring Boot, with the classes named as arguments, saves three rows and prints the ids. */
@ImportAutoConfiguration({DataSourceAutoConfiguration.class, MybatisPlusAutoConfiguration.class})
final class MybatisApp {
  public static class Sale {
    public Long id;
  }

  public interface Sales extends BaseMapper<Sale> {}

  public static void main(String[] args) throws Exception {
    var boot = new SpringApplicationBuilder(MybatisApp.class).properties(
        "spring.main.banner-mode=off",
        "mybatis-plus.global-config.banner=false",
        "logging.level.root=error",
        "spring.datasource.url=jdbc:h2:mem:shop;INIT=CREATE TABLE IF NOT EXISTS sale (id BIGINT)");
    for (String name : args) {
      boot.sources(Class.forName(name));
    }
    SqlSessionTemplate session = boot.run().getBean(SqlSessionTemplate.class);
    session.getConfiguration().addMapper(Sales.class);
    Sales sales = session.getMapper(Sales.class);

    sales.insert(new Sale());
    sales.insert(new Sale());
    Sale assigned = new Sale();
    assigned.id = IdWorker.getId();
    sales.insert(assigned);
    sales.selectList(null).forEach(sale -> System.out.println(sale.id));
  }
}
