# SPDX-License-Identifier: GPL-2.0-only
#
# UUIDs, ULIDs and ObjectIds.

WT		:= selftests/wide

GUEST_TESTS	+= $(BUILD)/tests/wide_test
PACKAGES	+= python3-bson

$(call checked_program,$(CHECKED)/$(WT)/library,$(WT)/library.c)

$(BUILD)/tests/wide_test: $(call objects,$(WT)/wide_test.c selftests/kernel/device.c) $(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -pthread -o $@ $^

$(call suite,TESTS,wide-library,$(CHECKED)/$(WT)/library)
$(call suite,TESTS,wide-command,$(CHECKED)/snowflake,$(WT)/command.sh $(CHECKED))
