# SPDX-License-Identifier: GPL-2.0-only

PACKAGES	+= uuid-dev
GUEST_TOOLS	+= $(BUILD)/tests/bench
BENCHES		+= bench-device bench-instructions

$(BUILD)/tests/bench: $(call objects,$(addprefix selftests/bench/,baseline.c bench.c measure.c)) \
		$(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -pthread -o $@ $^ -luuid

bench-device: $(BUILD)/tests/bench FORCE
	@selftests/bench/bench.sh device

bench-instructions: test-guest-$(KERNEL) FORCE
	@selftests/bench/bench.sh instructions
