# SPDX-License-Identifier: GPL-2.0-only

PACKAGES	+= bc openssl

$(call checked_program,$(CHECKED)/snowflake-scramble,$(SCRAMBLE_SOURCES),$(SCRAMBLE_LIBS))
$(call checked_program,$(CHECKED)/fuzz-scramble,selftests/scramble/fuzz.c \
	$(filter-out %/main.c,$(SCRAMBLE_SOURCES)),$(FUZZER) $(SCRAMBLE_LIBS))

$(call suite,TESTS,scramble,$(CHECKED)/snowflake-scramble $(CHECKED)/fuzz-scramble, \
	selftests/scramble/scramble.sh $(CHECKED))
