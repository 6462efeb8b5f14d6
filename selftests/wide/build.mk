# SPDX-License-Identifier: GPL-2.0-only
#
# UUIDs, ULIDs and ObjectIds.

WT		:= selftests/wide

GUEST_TESTS	+= $(BUILD)/tests/wide_test
GUEST_TOOLS	+= $(BUILD)/tests/bench-wide
BENCHES		+= bench-wide
PACKAGES	+= python3-bson uuid-dev

$(foreach name,library samples,$(call checked_program,$(CHECKED)/$(WT)/$(name),$(WT)/$(name).c,-luuid))

$(BUILD)/tests/wide_test: $(call objects,$(WT)/wide_test.c selftests/kernel/device.c)
$(BUILD)/tests/bench-wide: $(call objects,$(WT)/bench.c)
$(BUILD)/tests/wide_test $(BUILD)/tests/bench-wide: $(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -pthread -o $@ $(filter %.o,$^) $(LIB_SHARED) -Wl,--as-needed -luuid

$(call suite,TESTS,wide-library,$(CHECKED)/$(WT)/library)
$(call suite,TESTS,wide-command,$(CHECKED)/snowflake $(CHECKED)/$(WT)/samples,$(WT)/command.sh $(CHECKED))

bench-wide: $(BUILD)/tests/bench-wide FORCE
	+@$(WT)/bench.sh
