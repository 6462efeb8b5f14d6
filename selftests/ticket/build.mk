# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-ticket. The suites that start it hundreds of times do without ASan and UBSan.

TT		:= selftests/ticket
TT_OUT		:= $(BUILD)/$(TT)
TT_PARTS	:= $(filter-out %/main.c,$(TICKET_SOURCES))

GUEST_TESTS	+= $(TT)/ticket-guest.sh
PACKAGES	+= openssl socat strace systemd

$(call checked_program,$(CHECKED)/snowflake-ticket,$(TICKET_SOURCES),$(TICKET_LIBS))
$(call checked_program,$(CHECKED)/fuzz-ticket,$(TT)/fuzz.c $(TT_PARTS),$(FUZZER) $(TICKET_LIBS))
$(call checked_program,$(TT_OUT)/prefetch,$(TT)/prefetch.c $(TT_PARTS),$(TICKET_LIBS))
$(call program,$(TT_OUT)/hold,$(TT)/hold.c)

$(call suite,TESTS,ticket,$(CHECKED)/snowflake-ticket $(CHECKED)/fuzz-ticket,$(TT)/ticket.sh $(CHECKED))
$(call suite,TESTS,ticket-prefetch,$(TT_OUT)/prefetch)
$(call suite,TESTS,ticket-serve,$(CHECKED)/snowflake-ticket $(TT_OUT)/hold,TICKET_BIN=$(CHECKED) $(TT)/serve.sh)
$(call suite,TESTS,ticket-stores,$(TT)/stores.sh $(TICKET))
$(call suite,TESTS,ticket-etcd,$(TICKET),$(TT)/shared.sh $(DT)/etcd-server.sh)
