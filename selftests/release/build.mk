# SPDX-License-Identifier: GPL-2.0-only

RELEASE_OUT	:= $(BUILD)/selftests/release
PACKAGES	+= pkgconf

$(call suite,CI_TESTS,release,guest-native $(TRIAL)/python $(TRIAL)/node $(RELEASE_OUT)/ids-go $(RELEASE_OUT)/Ids.class, \
	PYTHON=$(PYTHON) KERNEL=native CPUS=1 $(RIG)/boot.sh selftests/release/release.sh)

# The guest cannot download etcd.
suite-release:
	@bash -c '. selftests/snowflaked/lib.sh; . selftests/snowflaked/server.sh'

$(RELEASE_OUT)/ids-go: selftests/release/programs/ids.go $(call files_in,$(BINDINGS)/go)
	$(call announce,GO)
	$(Q)cd $(BINDINGS)/go && CGO_ENABLED=0 go build -buildvcs=false -o $@ $(CURDIR)/$<

$(RELEASE_OUT)/Ids.class: selftests/release/programs/Ids.java $(JAR)
	$(call announce,JAVAC)
	$(Q)cp $(JAR) $(@D)/devsnowflake.jar
	$(Q)javac -cp $(JAR) -d $(@D) $<
