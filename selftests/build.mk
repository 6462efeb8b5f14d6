# SPDX-License-Identifier: GPL-2.0-only
#
# Each directory of tests has a build.mk. It declares its suites and their programs
# with the functions of rig/build.mk, and adds to these lists:
#
#   GUEST_TESTS   programs that print TAP, run in every guest kernel
#   GUEST_TOOLS   other programs for a test guest's PATH
#   BENCHES       targets that "make bench" makes in turn
#   LINTS         checks for "make lint". The target of NAME is lint-NAME.
#   PACKAGES, CI_PACKAGES, SLOW_PACKAGES, LINT_PACKAGES   the Debian packages that these need

RIG		:= selftests/rig
LINUX		:= $(BUILD)/linux
KERNEL		?= stock
export KERNEL

GUEST_PACKAGES	:= gcc libc6-dev busybox-static kmod cpio xz-utils debian-archive-keyring
DEMO_PACKAGES	:= gcc-12 libelf1 qemu-system-x86 $(packages-snowflake-inspect)
KERNEL_PACKAGES	:= flex bison bc perl libelf-dev libssl-dev
PACKAGES	:= $(DEMO_PACKAGES) $(KERNEL_PACKAGES) $(BUILD_PACKAGES)
LINT_PACKAGES	:= git perl sparse clang-format clang-tidy shellcheck
LINTS		:= checkpatch sparse layers links presets clang-format clang-tidy shellcheck

# with_packages PACKAGES, TARGET
with_packages = +@userspace/deploy/apt-install.sh $(GUEST_PACKAGES) $(1) && \
	$(MAKE) -j$$(nproc) WERROR=-Werror $(2)

.PHONY: demo shell native test test-ci test-all bench lint

demo: ## Boot a stock kernel in QEMU, load the module and show some ids
	@echo 'Building the programs and the module'
	$(call with_packages,$(DEMO_PACKAGES),-s QUIET=1 guest-$(KERNEL))
	@$(RIG)/boot.sh demo.sh

shell: ## Open a prompt in that guest
	$(call with_packages,$(DEMO_PACKAGES),guest-$(KERNEL))
	@$(RIG)/boot.sh

native: ## Build the guest in which selftests/rig/with-module runs your own programs
	$(call with_packages,$(KERNEL_PACKAGES),guest-native)

include $(RIG)/build.mk
include $(filter-out $(RIG)/build.mk,$(sort $(wildcard selftests/*/build.mk)) \
	$(sort $(wildcard selftests/*/*/build.mk)))

# These change what a suite does, so a pass counts only for a run with the same values.
SETTINGS	:= CASE LANGUAGES SERIES SOAK_IDS SEED FUZZ_RUNS FUZZ_SEED CPUS \
		   KIMAGE KSRC PG_CONFIG PYTHON
# Where this commit's passes are kept. There is no such place if the tree has changes.
passes = $(shell bash -c '. $(RIG)/lib.sh; commit=$$(clean_commit) && \
	echo "$(BUILD)/passed/$$(digest - <<<"$$0")/$$commit"' '$(foreach name,$(SETTINGS),$(name)=$($(name)))')
passed = $(patsubst %.tap.counts,%,$(notdir $(wildcard $(addsuffix /*.tap.counts,$(passes)))))

# The others run alone, since each of them keeps every CPU busy.
SIDE_BY_SIDE	:= $(TESTS) $(filter-out $(EMULATED),$(CI_TESTS))

commands = $(foreach suite,$(1),$(suite) '$(run-$(suite))')
unbuilt = $(patsubst %,$(BUILD)/logs/%.unbuilt,$(1))

# run_suites PACKAGES, SUITES, PASSED: those in PASSED are only reported.
define run_suites
	@mkdir -p $(BUILD)/logs; for mark in $(call unbuilt,$(filter-out $(3),$(2))); do : >$$mark; done
	$(call with_packages,$(1),-sk FORCE $(addprefix build-suite-,$(filter-out $(3),$(2)))) || true
	@$(RIG)/run.sh --keep '$(passes)' $(addprefix --passed ,$(filter $(3),$(2))) \
		$(call commands,$(filter $(SIDE_BY_SIDE),$(filter-out $(3),$(2)))) \
		--alone $(call commands,$(filter-out $(SIDE_BY_SIDE) $(3),$(2)))
endef

# run.sh fails a suite whose mark is still there.
build-suite-%: suite-%
	@rm -f $(call unbuilt,$*)

test: ## Run the tests, or only the suites in ONLY="NAME..."
	$(call run_suites,$(PACKAGES),$(or $(ONLY),$(TESTS)))

test-ci: ## Run the slower suites that CI adds to those
	$(call run_suites,$(PACKAGES) $(CI_PACKAGES),$(or $(ONLY),$(CI_TESTS)))

test-all: ## Run every suite that has not yet passed on this commit, the slowest included
	$(call run_suites,$(PACKAGES) $(CI_PACKAGES) $(SLOW_PACKAGES), \
		$(or $(ONLY),$(TESTS) $(CI_TESTS) $(SLOW_TESTS)),$(passed))

bench: ## Measure speed and memory, or only the parts in ONLY="NAME..."
	$(call with_packages,$(PACKAGES),-j1 $(or $(addprefix bench-,$(ONLY)),$(BENCHES)))

lint: ## Check style and types, or only with ONLY="NAME..." and in FILES="GLOB..."
	$(call with_packages,$(PACKAGES) $(LINT_PACKAGES),-j1 $(addprefix lint-,$(or $(ONLY),$(LINTS))))

$(addprefix lint-,checkpatch sparse clang-format clang-tidy shellcheck): lint-%: $(LINUX) FORCE
	+@FILES='$(FILES)' selftests/lint.sh $* $(C_FLAGS) $(TEST_FLAGS) $(LINT_FLAGS)

lint-layers: $(USERSPACE) postgresql $(BUILD)/guest/modules-stock.cpio FORCE
	@echo '  LINT    layers'
	@selftests/layers.sh

lint-links: FORCE
	@echo '  LINT    links'
	@selftests/links.sh

# kselftest's headers and checkpatch come only with the kernel's source.
$(LINUX): FORCE
	@mkdir -p $(@D); tree=$$($(RIG)/kernel.sh source) && ln -sfn "$$tree" $@

# guest-KERNEL can run the product, and test-guest-KERNEL the tests as well.
guest-%: $(BUILD)/guest/root.cpio $(BUILD)/guest/modules-%.cpio ;
test-guest-%: guest-% $(BUILD)/guest/tests.cpio ;

.PRECIOUS: $(BUILD)/guest/modules-%.cpio
$(BUILD)/guest/modules-%.cpio: FORCE
	+@$(RIG)/module.sh $* $@

$(BUILD)/guest/root.cpio: $(USERSPACE) $(RIG)/init $(RIG)/demo.sh $(RIG)/pack.sh
	$(call announce,CPIO)
	@rm -rf $@.tree $(@D)/product; $(MAKE) -s $(INSTALLS) DESTDIR=$(@D)/product PREFIX=/usr
	@cp -a $(@D)/product $@.tree
	@$(RIG)/pack.sh root $@

$(BUILD)/guest/tests.cpio: $(GUEST_TESTS) $(GUEST_TOOLS) selftests/rig/tap.sh $(RIG)/pack.sh
	$(call announce,CPIO)
	@rm -rf $@.tree; install -D -t $@.tree/tests $(GUEST_TESTS)
	@install -D -t $@.tree/usr/bin selftests/rig/tap.sh $(GUEST_TOOLS)
	@$(RIG)/pack.sh extra $@
