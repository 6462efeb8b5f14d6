# SPDX-License-Identifier: GPL-2.0-only
#
# UUIDs, ULIDs and ObjectIds.

WT		:= selftests/wide

GUEST_TESTS	+= $(BUILD)/tests/wide_test
PACKAGES	+= python3-bson uuid-dev

$(foreach name,library samples,$(call checked_program,$(CHECKED)/$(WT)/$(name),$(WT)/$(name).c,-luuid))

$(BUILD)/tests/wide_test: $(call objects,$(WT)/wide_test.c selftests/kernel/device.c) $(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -pthread -o $@ $^

$(call suite,TESTS,wide-library,$(CHECKED)/$(WT)/library)
$(call suite,TESTS,wide-command,$(CHECKED)/snowflake $(CHECKED)/$(WT)/samples,$(WT)/command.sh $(CHECKED))
