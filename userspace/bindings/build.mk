# SPDX-License-Identifier: MIT
#
# The packages for Python, Go, Java and Node. Each is put together under $(STAGE),
# so that its tools write nothing into the checkout.

BINDINGS	:= userspace/bindings
STAGE		:= $(BUILD)/bindings
DIST		:= $(BUILD)/dist

# Debian's Python has the build tools that apt installs.
PYTHON		?= $(firstword $(wildcard /usr/bin/python3) python3)
JAVA_HOME	?= $(abspath $(dir $(realpath $(shell command -v javac)))..)
NODE_INCLUDE	?= $(abspath $(dir $(realpath $(shell command -v node)))../include/node)
PYTHON_INCLUDE	= -isystem $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
GO_MODULE	?= devsnowflake

# The packages hold native code for this machine, and for each other whose compiler is here.
HOST_ARCH	:= $(shell uname -m)
OTHER_ARCHES	:= $(filter-out $(HOST_ARCH),x86_64 aarch64)
compiler	= $(if $(filter $(HOST_ARCH),$(1)),$(CC),$(1)-linux-gnu-gcc)
ARCHES		:= $(HOST_ARCH) $(foreach arch,$(OTHER_ARCHES), \
		     $(if $(shell command -v $(call compiler,$(arch))),$(arch)))
CROSS_PACKAGES	:= $(subst _,-,$(OTHER_ARCHES:%=gcc-%-linux-gnu)) \
		   $(patsubst %,libc6-dev-%-cross,$(subst x86_64,amd64,$(OTHER_ARCHES:aarch64=arm64)))

# What each runtime calls an architecture. For any but these two, ask this machine's.
java-x86_64	:= amd64
java-aarch64	:= aarch64
node-x86_64	:= x64
node-aarch64	:= arm64
java_arch	= $(or $(java-$(1)),$$(java -XshowSettings:properties -version 2>&1 | sed -n 's/.*os.arch = //p'))
node_arch	= $(or $(node-$(1)),$$(node -p process.arch))
wheel_platforms	= $(addsuffix _$(1),$(if $(node-$(1)),manylinux2014 manylinux_2_17 musllinux_1_2,linux))

# Node from its makers has its headers and npm, and conflicts with Debian's packages of them.
BINDINGS_PACKAGES = python3-dev python3-build python3-setuptools python3-venv python3-wheel \
		    default-jdk-headless $(if $(shell command -v npm),,nodejs npm) \
		    $(if $(wildcard $(NODE_INCLUDE)/node_api.h),,libnode-dev)

files_in	= $(shell find $(1) -type f -not -path '*/node_modules/*' -not -name '*.pyc')
SOURCE_LIB	:= $(addprefix userspace/lib/,device.c error.c layout.c layout_text.c pace.c text.c \
		   translate.c)
SOURCE_C	:= $(BINDINGS)/native/source.c $(SOURCE_LIB)
SOURCE_FILES	:= $(SOURCE_C) $(BINDINGS)/native/source.h \
		   $(addprefix userspace/lib/,device.h pace.h snowflake.h) \
		   uapi/linux/snowflake.h uapi/linux/snowflake_layout.h dkms.conf LICENSES/MIT.txt

NATIVE		:= $(STAGE)/native
SDIST		:= $(DIST)/devsnowflake-$(VERSION).tar.gz
wheel		= $(DIST)/devsnowflake-$(VERSION)-cp39-abi3-$(subst $() ,.,$(call wheel_platforms,$(1))).whl
WHEELS		:= $(foreach arch,$(ARCHES),$(call wheel,$(arch)))
GO_ARCHIVE	:= $(DIST)/devsnowflake-go-$(VERSION).tar.gz
JAR		:= $(DIST)/devsnowflake-$(VERSION).jar
NPM_TARBALL	:= $(DIST)/devsnowflake-$(VERSION).tgz

.PHONY: bindings bindings-python bindings-go bindings-java bindings-node bindings-arches

bindings: ## Build the packages for Python, Go, Java and Node, into .build/dist
	@userspace/deploy/apt-install.sh $(BINDINGS_PACKAGES) $(CROSS_PACKAGES)
	+@$(MAKE) bindings-python bindings-go bindings-java bindings-node

bindings-python: bindings-arches $(SDIST) $(WHEELS)
bindings-go: $(GO_ARCHIVE)
bindings-java: bindings-arches $(JAR)
bindings-node: bindings-arches $(NPM_TARBALL)

bindings-arches:
	@$(foreach arch,$(filter-out $(ARCHES),$(OTHER_ARCHES)), \
		echo '$(if $(STRICT),Cannot build for,Left out) $(arch), which needs $(call compiler,$(arch)).' >&2; \
		$(if $(STRICT),exit 1;))

# One shared object serves glibc and musl: see any_libc.h. The atomics that arm64 picks at
# run time need glibc. -Bsymbolic keeps a libsnowflake in the same process out of it.
NATIVE_FLAGS	= $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -include $(BINDINGS)/native/any_libc.h \
		  -I$(BINDINGS)/native -Wno-unused-parameter -fPIC -fno-plt -fvisibility=hidden
NATIVE_LINK	= $(LDFLAGS) -shared -nostdlib -Wl,-Bsymbolic
NATIVE_HEADERS	:= $(filter %.h dkms.conf,$(SOURCE_FILES)) $(BINDINGS)/native/any_libc.h
native_cc	= $(call compiler,$(1)) $(NATIVE_FLAGS) $(if $(filter aarch64,$(1)),-mno-outline-atomics)
link_native	= $(call native_cc,$*) $(NATIVE_LINK) -o $@ $(filter %.c %.o,$^) -lgcc

$(ARCHES:%=$(NATIVE)/%/source.o): $(NATIVE)/%/source.o: $(SOURCE_C) $(NATIVE_HEADERS)
	$(call announce,CC)
	$(Q)$(call native_cc,$*) -r -nostdlib -o $@ $(SOURCE_C)

# Debian keeps pyconfig.h in a directory for each architecture. Ours agree in all that the
# stable ABI uses, so this machine's serves for both.
$(NATIVE)/%/python.so: $(wildcard $(BINDINGS)/python/*.[ch]) $(NATIVE)/%/source.o
	$(call announce,CC)
	$(Q)ln -sfn /usr/include/$(HOST_ARCH)-linux-gnu $(@D)/$*-linux-gnu
	$(Q)$(link_native) -DNDEBUG -DPy_LIMITED_API=0x03090000 $(PYTHON_INCLUDE) -isystem $(@D)

$(NATIVE)/%/java.so: $(BINDINGS)/java/jni.c $(NATIVE)/%/source.o $(STAGE)/java/compiled
	$(call announce,CC)
	$(Q)$(link_native) $(JNI_FLAGS)

$(NATIVE)/%/node.so: $(BINDINGS)/node/addon.c $(NATIVE)/%/source.o
	$(call announce,CC)
	$(Q)$(link_native) -isystem $(NODE_INCLUDE)

# With no compiler, the source package also yields a wheel that lacks only the extension.
$(SDIST): $(call files_in,$(BINDINGS)/python) $(SOURCE_FILES)
	$(call announce,PYTHON)
	$(Q)rm -rf $(STAGE)/python $(DIST)/*.whl $(DIST)/devsnowflake-[0-9]*.tar.gz
	$(Q)mkdir -p $(STAGE)/python
	$(Q)cp --parents $^ $(STAGE)/python
	$(Q)cd $(STAGE)/python && CC=false $(PYTHON) -m build --no-isolation --outdir . \
		$(BINDINGS)/python >log 2>&1 || { cat log; false; }
	$(Q)mv $(STAGE)/python/$(@F) $@

define wheel_rule
$(call wheel,$(1)): $(NATIVE)/$(1)/python.so $(SDIST)
	$$(call announce,WHEEL)
	$(Q)$(PYTHON) -m zipfile -e $(STAGE)/python/*.whl $(STAGE)/python/$(1)
	$(Q)cp $$< $(STAGE)/python/$(1)/devsnowflake/_native.abi3.so
	$(Q)sed -i $(patsubst %,-e '/^Tag:/i Tag: cp39-abi3-%',$(call wheel_platforms,$(1))) -e /^Tag:/d \
		$(STAGE)/python/$(1)/*.dist-info/WHEEL
	$(Q)$(PYTHON) -m wheel pack -d $(DIST) $(STAGE)/python/$(1) >/dev/null
endef
$(foreach arch,$(ARCHES),$(eval $(call wheel_rule,$(arch))))

# It is made each time, since GO_MODULE may have changed.
$(GO_ARCHIVE): FORCE
	$(call announce,TAR)
	@echo '$(GO_MODULE)' | grep -Eqx '[a-z0-9][a-z0-9.-]*(/[A-Za-z0-9_][A-Za-z0-9._~-]*)*' || \
		{ echo 'GO_MODULE must be a path such as git.example.com/ids/devsnowflake.' >&2; false; }
	$(Q)rm -rf $(STAGE)/go $(DIST)/devsnowflake-go-*; mkdir -p $(STAGE); cp -r $(BINDINGS)/go $(STAGE)
	$(Q)cp LICENSES/MIT.txt $(STAGE)/go/LICENSE
	$(Q)sed -i 's|^module .*|module $(GO_MODULE)|; s|^\t"devsnowflake"$$|\t"$(GO_MODULE)"|' \
		$(STAGE)/go/go.mod $(STAGE)/go/*_test.go
	$(Q)tar -czf $@ --owner=0 --group=0 --transform 's|^go|devsnowflake|' -C $(STAGE) go

$(STAGE)/java/compiled: $(call files_in,$(BINDINGS)/java/src)
	$(call announce,JAVAC)
	$(Q)rm -rf $(@D)
	$(Q)javac --release 11 -g -Xlint:all,-options $(WERROR) -h $(@D) -d $(@D)/jar $^
	$(Q)touch $@

JNI_FLAGS = -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux -isystem $(STAGE)/java

$(JAR): $(ARCHES:%=$(NATIVE)/%/java.so) LICENSES/MIT.txt
	$(call announce,JAR)
	$(Q)rm -f $(DIST)/*.jar $(STAGE)/java/jar/devsnowflake/*.so
	$(Q)$(foreach arch,$(ARCHES),cp $(NATIVE)/$(arch)/java.so \
		$(STAGE)/java/jar/devsnowflake/linux-$(call java_arch,$(arch)).so &&) :
	$(Q)install -D -m 644 LICENSES/MIT.txt $(STAGE)/java/jar/META-INF/LICENSE
	$(Q)jar --create --file $@ --module-version $(VERSION) -C $(STAGE)/java/jar .

$(NPM_TARBALL): $(call files_in,$(BINDINGS)/node) $(ARCHES:%=$(NATIVE)/%/node.so) LICENSES/MIT.txt
	$(call announce,NPM)
	$(Q)rm -rf $(STAGE)/node $(DIST)/*.tgz; cp -r $(BINDINGS)/node $(STAGE)
	$(Q)cp LICENSES/MIT.txt $(STAGE)/node/LICENSE
	$(Q)sed -i '/"version"/s/0.0.0/$(VERSION)/' $(STAGE)/node/package.json
	$(Q)$(foreach arch,$(ARCHES),cp $(NATIVE)/$(arch)/node.so \
		$(STAGE)/node/linux-$(call node_arch,$(arch)).node &&) :
	$(Q)cd $(STAGE)/node && npm pack --loglevel=error --pack-destination $(DIST) >/dev/null
