# SPDX-License-Identifier: GPL-2.0-only
#
# Kubernetes: the API server as a store, the parts of the DaemonSet's pod, and a whole node.

SLOW_PACKAGES	+= buildah curl golang-go jq mmdebstrap socat
LINTS		+= device-plugin
LINT_PACKAGES	+= golang-go

KT		:= selftests/deploy/kubernetes
KT_OUT		:= $(BUILD)/$(KT)
KT_PLUGIN	:= userspace/deploy/kubernetes/plugin

$(KT_OUT)/plugin.test: $(wildcard $(KT_PLUGIN)/*)
	$(call announce,GO)
	$(Q)cd $(KT_PLUGIN) && go test -c -o $@

$(call program,$(KT_OUT)/swap,$(KT)/swap.c $(STORE_SOURCES),$(STORE_LIBS))

$(KT_OUT)/images/snowflake.tar: $(KT)/images.sh $(CLI) $(INSPECT) $(DAEMON) $(SERVE) $(wildcard $(KT_PLUGIN)/*) \
				$(addprefix $(dir $(KT_PLUGIN)),Containerfile load-module.sh)
	$(Q)$< $(@D)

$(call suite,SLOW_TESTS,kubernetes-store,suite-daemon-store,$(DT)/store.sh $(KT)/store.sh)
$(call suite,SLOW_TESTS,kubernetes-api,$(KT)/api.sh suite-daemon-store $(KT_OUT)/swap $(TICKET))
$(call suite,SLOW_TESTS,kubernetes-plugin,guest-native $(KT_OUT)/plugin.test, \
	KERNEL=native $(RIG)/boot.sh $(KT)/plugin.sh $(KT_OUT)/plugin.test)
$(call suite,SLOW_TESTS,kubernetes-node,guest-native-kubernetes $(KT_OUT)/images/snowflake.tar, \
	$(KT)/node.sh $(KT_OUT)/images)

lint-device-plugin: FORCE
	@echo '  LINT    device-plugin'
	@cd $(KT_PLUGIN) && ! gofmt -d . | grep . && go vet
