# SPDX-License-Identifier: GPL-2.0-only

SOAK_IDS	?= 1e10

$(BUILD)/tests/soak: $(call objects,$(wildcard selftests/soak/*.c) \
		$(addprefix selftests/kernel/,device.c crowd.c)) $(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -o $@ $^

soak_of		= KERNEL=native LIMIT=3500 $(RIG)/boot.sh $(BUILD)/tests/soak $(1) $(2)
$(call suite,TESTS,soak-short,$(BUILD)/tests/soak guest-native,$(call soak_of,3e8,1))
$(call suite,TESTS,soak-short-range,suite-soak-short,$(call soak_of,3e8,16))
$(call suite,SLOW_TESTS,soak,suite-soak-short,$(call soak_of,$(SOAK_IDS),1))
$(call suite,SLOW_TESTS,soak-range,suite-soak-short,$(call soak_of,$(SOAK_IDS),16))

.PHONY: soak
soak: ## Draw 10^10 ids, or SOAK_IDS, under every kind of trouble, and check them all
	$(call run_suites,$(KERNEL_PACKAGES),soak soak-range)
