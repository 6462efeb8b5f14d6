# SPDX-License-Identifier: GPL-2.0-only
#
# Both programs against Debian's ZooKeeper. The suites that all backends share
# start a JVM for each case, so "make test" has only one of those cases.

ZT		:= selftests/store/zookeeper
ZT_OUT		:= $(BUILD)/$(ZT)

PACKAGES	+= default-jre-headless iproute2 libzookeeper-java socat

$(call program,$(ZT_OUT)/znode,$(ZT)/znode.c,-lzookeeper_st)
$(call checked_program,$(ZT_OUT)/probe,$(ZT)/probe.c $(STORE_SOURCES),$(STORE_LIBS))
$(call program,$(ZT_OUT)/ticket-without,$(filter-out userspace/store/backends/zookeeper%,$(TICKET_SOURCES)),$(TICKET_LIBS))

ZT_NEEDS	:= $(TICKET) $(addprefix $(ZT_OUT)/,znode probe ticket-without)
$(call suite,TESTS,zookeeper,$(ZT)/single.sh $(ZT_NEEDS))
$(call suite,SLOW_TESTS,zookeeper-daemon,$(ZT_NEEDS) suite-daemon-store,$(DT)/store.sh $(ZT)/server.sh)
$(call suite,TESTS,zookeeper-pool,suite-zookeeper-daemon,CASE=pool_of_two $(run-zookeeper-daemon))
$(call suite,SLOW_TESTS,zookeeper-ticket,$(ZT_NEEDS),$(TT)/shared.sh $(ZT)/server.sh)
$(call suite,SLOW_TESTS,zookeeper-ensemble,$(ZT)/ensemble.sh suite-zookeeper-daemon)
