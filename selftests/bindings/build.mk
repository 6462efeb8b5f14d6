# SPDX-License-Identifier: GPL-2.0-only

BINDINGS_TESTS	:= selftests/bindings
# The packages, installed from $(DIST), and what tests them.
TRIAL		:= $(STAGE)/trial
JUNIT		:= /usr/share/java/junit4.jar /usr/share/java/hamcrest.jar

BENCHES		+= bench-bindings
LANGUAGE_LINTS	:= python go java node bench-rust php ruby rust csharp
LINTS		+= $(LANGUAGE_LINTS) bindings-c
PACKAGES	+= $(BINDINGS_PACKAGES) git golang-go junit4 maven python3-gevent python3-pip
CI_PACKAGES	+= $(CROSS_PACKAGES) musl
SLOW_PACKAGES	+= patchelf qemu-user-static libsqlite3-dev mariadb-client-core mariadb-server-core php-cli php-mysql
LINT_PACKAGES	+= checkstyle flake8 mypy php-codesniffer rubocop libstd-rust-dev rust-clippy rustfmt

PACKED		:= $(SDIST) $(WHEELS) $(GO_ARCHIVE) $(JAR) $(NPM_TARBALL)
$(call suite,TESTS,bindings,$(addprefix $(TRIAL)/,python go java node oracle mock_device.so), \
	PYTHON=$(PYTHON) $(BINDINGS_TESTS)/host.sh)
$(call suite,TESTS,bindings-guest,suite-bindings guest-native $(TRIAL)/revoke $(TRIAL)/preload.so, \
	PYTHON=$(PYTHON) KERNEL=native $(RIG)/boot.sh $(BINDINGS_TESTS)/guest.sh)
$(call suite,TESTS,serve-clients,guest-native $(addprefix $(TRIAL)/,python go java node), \
	PYTHON=$(PYTHON) KERNEL=native $(RIG)/boot.sh $(BINDINGS_TESTS)/remote.sh)
$(call suite,CI_TESTS,bindings-install,guest-native $(PACKED),PYTHON=$(PYTHON) $(BINDINGS_TESTS)/install.sh)
$(call suite,CI_TESTS,bindings-audit,$(PACKED),PYTHON=$(PYTHON) $(BINDINGS_TESTS)/platforms/audit.sh)
$(call suite,SLOW_TESTS,bindings-platforms,guest-native $(PACKED) $(TRIAL)/relay \
	$(TRIAL)/relayed-aarch64.so,PYTHON=$(PYTHON) $(BINDINGS_TESTS)/platforms/platforms.sh)
$(call suite,CI_TESTS,three-layouts,suite-bindings guest-native postgresql, \
	PYTHON=$(PYTHON) PG_CONFIG=$(PG_CONFIG) $(BINDINGS_TESTS)/together.sh)
$(call suite,CI_TESTS,python-threads,guest-native $(SDIST) $(WHEELS) \
	$(addprefix $(TRIAL)/,mock_device.so preload.so revoke),$(BINDINGS_TESTS)/python-threads.sh)
$(call suite,SLOW_TESTS,recipes,guest-native $(PACKED) $(TRIAL)/python $(TRIAL)/node, \
	PYTHON=$(PYTHON) $(BINDINGS_TESTS)/recipes/recipes.sh)
$(call suite,SLOW_TESTS,recipes-mysql,guest-native,$(BINDINGS_TESTS)/recipes/mysql.sh)

bench-bindings: guest-native $(TRIAL)/python $(TRIAL)/node $(JAR) \
		$(addprefix $(TRIAL)/,bench/c bench/floor.so mock_device.so) FORCE
	@PYTHON=$(PYTHON) $(BINDINGS_TESTS)/bench/bench.sh

$(TRIAL)/bench/c: $(call objects,$(BINDINGS_TESTS)/bench/bench.c) $(LIB_SHARED)
	$(call announce,LD)
	$(Q)$(LINK) -o $@ $^

$(TRIAL)/bench/floor.so: C_FLAGS += -Wno-unused-parameter -fno-plt $(PYTHON_INCLUDE)

$(LANGUAGE_LINTS:%=lint-%): lint-%: FORCE
	@$(BINDINGS_TESTS)/lint.sh $*

lint-java: $(JAR)
lint-node: $(TRIAL)/node
lint-bindings-c: $(JAR) FORCE
	@$(BINDINGS_TESTS)/lint.sh c $(filter-out -D_GNU_SOURCE,$(C_FLAGS)) -D_GNU_SOURCE=1 \
		-Wno-unused-parameter -I$(BINDINGS)/native $(JNI_FLAGS) -isystem $(NODE_INCLUDE) \
		-DPy_LIMITED_API=0x03090000 $(PYTHON_INCLUDE)

$(foreach name,oracle revoke,$(call program,$(TRIAL)/$(name),$(BINDINGS_TESTS)/$(name).c))
$(call program,$(TRIAL)/relay,$(BINDINGS_TESTS)/platforms/relay.c)

$(TRIAL)/relayed-%.so: $(BINDINGS_TESTS)/platforms/relayed.c $(BINDINGS_TESTS)/platforms/relay.h
	$(call announce,CC)
	$(Q)$(link_native) -fvisibility=default

$(TRIAL)/mock_device.so: $(RIG)/mock_device.c
$(TRIAL)/preload.so $(TRIAL)/bench/floor.so: $(TRIAL)/%.so: $(BINDINGS_TESTS)/%.c
$(addprefix $(TRIAL)/,mock_device.so preload.so bench/floor.so):
	$(call announce,CC)
	$(Q)$(COMPILE) -U_FORTIFY_SOURCE -shared -fPIC -o $@ $^

# Each is a directory, and takes its name only when it is whole.
begin_trial	= $(call announce,INSTALL); rm -rf $@ $@.new; mkdir $@.new
end_trial	= @touch $@.new; mv $@.new $@

$(TRIAL)/python: $(call wheel,$(HOST_ARCH))
	$(begin_trial)
	$(Q)$(PYTHON) -m pip install -q --root-user-action=ignore --no-index --target $@.new $<
	$(end_trial)

$(TRIAL)/go: $(call files_in,$(BINDINGS)/go $(BINDINGS_TESTS)/go)
	$(begin_trial)
	$(Q)cd $(BINDINGS_TESTS)/go && export CGO_ENABLED=0 && \
		go build -buildvcs=false -o $@.new/probe && go test -c -o $@.new/tests devsnowflake
	$(end_trial)

$(TRIAL)/java: $(JAR) $(call files_in,$(BINDINGS_TESTS)/java)
	$(begin_trial)
	$(Q)cp $(JAR) $(JUNIT) $@.new
	$(Q)javac -Xlint:all,-path $(WERROR) -cp '$@.new/*' -d $@.new $(filter %.java,$^)
	$(end_trial)

$(TRIAL)/node: $(NPM_TARBALL) $(call files_in,$(BINDINGS_TESTS)/node)
	$(begin_trial)
	$(Q)cp $(filter-out $<,$^) $@.new
	$(Q)npm install --prefix $@.new --offline --no-save --no-audit --loglevel=error $< >/dev/null
	$(end_trial)
