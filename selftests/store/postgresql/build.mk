# SPDX-License-Identifier: GPL-2.0-only
#
# Both programs with PostgreSQL as their store, in the server of PG_CONFIG.

PT		:= selftests/store/postgresql
PT_NEEDS	:= $(TICKET) $(CHECKED)/snowflake-ticket $(addprefix $(DT_OUT)/,snowflaked crowd hang.so)
PT_RUN		:= PG_CONFIG=$(PG_CONFIG) TICKET_BIN=$(CHECKED)

CI_PACKAGES	+= pgbouncer
PACKAGES	+= procps

$(call suite,SLOW_TESTS,pgstore-daemon,$(PT_NEEDS),$(PT_RUN) $(DT)/store.sh $(PT)/server.sh)
$(call suite,TESTS,pgstore-pool,$(PT_NEEDS),CASE=pool_of_two $(run-pgstore-daemon))
$(call suite,CI_TESTS,pgstore-ticket,$(PT_NEEDS),$(PT_RUN) $(TT)/shared.sh $(PT)/server.sh)
$(call suite,CI_TESTS,pgstore,$(PT_NEEDS),$(PT_RUN) $(PT)/particular.sh)
$(call suite,SLOW_TESTS,pgstore-guest,guest-native,KERNEL=native $(RIG)/boot.sh PG_CONFIG=$(PG_CONFIG) $(PT)/guest.sh)
$(call suite,SLOW_TESTS,pgstore-series,$(PT)/series.sh $(PT_NEEDS))
