# SPDX-License-Identifier: GPL-2.0-only
#
# Tests of the module. selftests/Makefile builds the same ones as a kselftest.

kernel_tests	= $(patsubst %,$(BUILD)/tests/%_test,$(1))
# These need nothing but libc, so they can be built for other machines too.
DEVICE_PROGRAMS	:= $(call kernel_tests,clock grant inline ioctl layout library order range read suspend wait)
DEVICE_TESTS	:= $(DEVICE_PROGRAMS) $(addprefix selftests/kernel/,kunit_test.sh shell_test.sh)
DEVICE_TOOLS	:= selftests/kernel/run-tests.sh $(BUILD)/tests/clone_guest \
		   $(BUILD)/tests/snowflake-example
DEVICE_LIBRARY	:= $(LIB_SHARED)

GUEST_TESTS	+= $(DEVICE_TESTS) $(call kernel_tests,uring)
GUEST_TOOLS	+= $(DEVICE_TOOLS)
PACKAGES	+= liburing-dev lua5.4 python3 rsync

$(DEVICE_PROGRAMS) $(call kernel_tests,uring) $(BUILD)/tests/clone_guest: $(BUILD)/tests/%: \
		$(call objects,$(addprefix selftests/kernel/,%.c device.c crowd.c)) $(DEVICE_LIBRARY)
	$(call announce,LD)
	$(Q)$(LINK) -pthread -o $@ $^ $(if $(filter uring_test,$*),-luring)

$(BUILD)/tests/snowflake-example: $(call objects,userspace/examples/ids.c) $(LIB_STATIC)
	$(call announce,LD)
	$(Q)$(LINK) -o $@ $^

in_guest	= LIMIT=1800 $(1) $(RIG)/boot.sh run-tests.sh $(2)

# In three parts, which run side by side.
CLOCK_PART	:= clock_test grant_test
WAIT_PART	:= wait_test uring_test order_test
$(call suite,TESTS,native-clock,test-guest-native,$(call in_guest,KERNEL=native,$(CLOCK_PART)))
$(call suite,TESTS,native-wait,test-guest-native,$(call in_guest,KERNEL=native,$(WAIT_PART)))
$(call suite,TESTS,native,test-guest-native,$(call in_guest,KERNEL=native, \
	$(filter-out $(CLOCK_PART) $(WAIT_PART) suspend_test,$(notdir $(DEVICE_TESTS)) wide_test)))

EMULATED	+= debug stock clone stock-6.1
$(call suite,CI_TESTS,debug,test-guest-debug,$(call in_guest,KERNEL=debug))
$(call suite,CI_TESTS,stock,test-guest-stock,$(call in_guest,KERNEL=stock))
$(call suite,CI_TESTS,clone,test-guest-stock,KERNEL=stock selftests/kernel/clone.sh)
$(call suite,CI_TESTS,stock-6.1,test-guest-stock-6.1,$(call in_guest,KERNEL=stock-6.1,ioctl_test read_test))

# Only built, with no warning, for Debian's kernels.
$(call suite,TESTS,builds,$(patsubst %,$(BUILD)/guest/modules-%.cpio,stock-5.10 stock-6.1 stock), \
	selftests/kernel/builds.sh stock-5.10 5.10 elf64-x86-64 stock-6.1 6.1 elf64-x86-64 \
	stock 6.12 elf64-x86-64)

.PHONY: install-selftests
install-selftests: ## Install the kernel's tests under DESTDIR, with run_kselftest.sh
	$(if $(DESTDIR),,$(error Say where, as in: make install-selftests DESTDIR=/tmp/selftests))
	$(call with_packages,liburing-dev rsync,kselftest-tree KSELFTEST_TREE='$(abspath $(DESTDIR))')

KSELFTEST_TREE	:= $(BUILD)/kselftest/tree
kselftest-tree: $(LIB_STATIC) FORCE | $(LINUX)
	@mkdir -p $(BUILD)/kselftest/obj
	+@$(MAKE) -s -C selftests KSRC=$(LINUX) OUTPUT=$(BUILD)/kselftest/obj LIBSNOWFLAKE=$(LIB_STATIC) \
		DESTDIR='$(KSELFTEST_TREE)' install-tree

$(call suite,CI_TESTS,kselftest,kselftest-tree guest-native,selftests/kernel/kselftest.sh $(KSELFTEST_TREE))

include selftests/kernel/kernels.mk
