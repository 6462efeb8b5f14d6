# SPDX-License-Identifier: GPL-2.0-only
#
# The subcommands that read tables. The tests run them through snowflake, as users do.

IT		:= selftests/inspect

BENCHES		+= bench-decode
PACKAGES	+= time

$(CHECKED)/snowflake: | $(CHECKED)/snowflake-inspect
$(call checked_program,$(CHECKED)/snowflake-inspect,$(INSPECT_SOURCES),$(INSPECT_LIBS))
$(call checked_program,$(CHECKED)/$(IT)/fuzz,$(IT)/fuzz.c $(filter-out %/main.c,$(INSPECT_SOURCES)), \
	$(FUZZER) $(INSPECT_LIBS))

$(foreach name,decode backfill tables json match vectors, \
	$(call suite,TESTS,$(name),$(CHECKED)/snowflake,$(IT)/$(name).sh $(CHECKED)))
$(call suite,TESTS,fuzz,$(CHECKED)/$(IT)/fuzz,$(IT)/fuzz.sh $(CHECKED)/$(IT)/fuzz)

bench-decode: $(CLI) $(INSPECT) FORCE
	@$(IT)/bench.sh $<
