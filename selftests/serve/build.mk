# SPDX-License-Identifier: GPL-2.0-only

SERVE_TESTS	:= selftests/serve
PACKAGES	+= curl openssl

$(call checked_program,$(CHECKED)/snowflake-serve,$(SERVE_SOURCES),$(SERVE_LIBS))
$(call checked_program,$(CHECKED)/fuzz-serve,$(SERVE_TESTS)/fuzz.c \
	$(filter %/body.c %/connections.c %/metrics.c %/supply.c,$(SERVE_SOURCES)),$(SERVE_LIBS) $(FUZZER))

$(call suite,TESTS,serve,$(SERVE_TESTS)/host.sh $(CHECKED)/snowflake-serve $(CHECKED)/fuzz-serve \
	$(SERVE) $(STAGE)/trial/mock_device.so)
$(call suite,TESTS,serve-guest,guest-native $(STAGE)/trial/preload.so,\
	KERNEL=native $(RIG)/boot.sh $(SERVE_TESTS)/guest.sh)
