# SPDX-License-Identifier: GPL-2.0-only
#
# What the build.mk of each directory of tests is written with.

# suite LIST, NAME, NEEDS, COMMAND: once the targets in NEEDS are made, COMMAND prints TAP.
# Without a COMMAND, the first of NEEDS is run. LIST is TESTS for "make test", CI_TESTS for
# the slower suites that .ci/run adds, or SLOW_TESTS for the rest of "make test-all".
suite = $(eval $(suite_rule))
define suite_rule
$(1) += $(2)
.PHONY: suite-$(2)
suite-$(2): $(3)
run-$(2) := $$(strip $$(or $$(4),$$(firstword $$(3))))
endef

CHECKED		:= $(BUILD)/obj/checked
# Not PIE: where addresses are very random, one can land on ASan's own memory.
CHECKED_CC	:= clang -O1 -g -fno-pie -fsanitize=address,undefined,fuzzer-no-link \
		   -fno-sanitize-recover=all
checked		= $(patsubst %.c,$(CHECKED)/%.o,$(1))
PACKAGES	+= clang libclang-rt-dev

# checked_program PATH, SOURCES, LIBRARIES: as "program", but under ASan and UBSan.
# For a fuzzer, add $(FUZZER) to LIBRARIES.
checked_program	= $(eval $(call program_rule,$(1),$(call checked,$(2) $(UTIL_SOURCES) $(LIB_SOURCES)), \
		    $$(CHECKED_CC) -no-pie,$(3)))
FUZZER		:= -fsanitize=fuzzer

TEST_FLAGS	= -isystem $(LINUX)/tools/testing/selftests -Wno-unused-parameter -Wno-sign-compare \
		  -Wno-missing-prototypes

$(BUILD)/obj/selftests/%.o: selftests/%.c dkms.conf | $(LINUX)
	$(call announce,CC)
	$(Q)$(COMPILE) $(TEST_FLAGS) -MMD -MP -c -o $@ $<

$(CHECKED)/selftests/%.o: selftests/%.c dkms.conf | $(LINUX)
	$(call announce,CC)
	$(Q)$(CHECKED_CC) $(C_FLAGS) $(TEST_FLAGS) -MMD -MP -c -o $@ $<

$(CHECKED)/%.o: %.c dkms.conf
	$(call announce,CC)
	$(Q)$(CHECKED_CC) $(C_FLAGS) -MMD -MP -c -o $@ $<

$(call checked,$(STORE_SOURCES)): $(BUILD)/obj/store-backends

$(call suite,CI_TESTS,runner,guest-stock test-guest-native,$(RIG)/runner_test.sh)
