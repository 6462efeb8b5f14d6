# SPDX-License-Identifier: GPL-2.0-only
#
# The PostgreSQL extension and snowflake.sql, in the server of PG_CONFIG.

POSTGRESQL_TESTS := selftests/postgresql

BENCHES		+= bench-postgresql
LINTS		+= postgresql
PACKAGES	+= postgresql $(POSTGRESQL_DEV) util-linux

$(call suite,TESTS,postgresql,postgresql guest-native,PG_CONFIG=$(PG_CONFIG) $(POSTGRESQL_TESTS)/module.sh)
$(call suite,TESTS,postgresql-offline,postgresql guest-native,PG_CONFIG=$(PG_CONFIG) $(POSTGRESQL_TESTS)/offline.sh)
$(call suite,CI_TESTS,release-databases,postgresql guest-native,PG_CONFIG=$(PG_CONFIG) selftests/release/databases.sh)
$(call suite,SLOW_TESTS,postgresql-series,$(POSTGRESQL_TESTS)/series.sh postgresql guest-native)

bench-postgresql: postgresql guest-native FORCE
	+@PG_CONFIG=$(PG_CONFIG) $(POSTGRESQL_TESTS)/bench.sh

# A Datum is an integer that holds a pointer.
lint-postgresql: FORCE
	@echo '  LINT    postgresql'
	@clang-tidy --quiet --checks=-performance-no-int-to-ptr $(POSTGRESQL)/*.c -- -D_GNU_SOURCE \
		-fno-caret-diagnostics -Iuapi -Iuserspace/lib -isystem "$$($(PG_CONFIG) --includedir-server)"
