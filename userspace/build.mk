# SPDX-License-Identifier: MIT
#
# Each part adds its products to USERSPACE and its install target to INSTALLS.

PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
SBINDIR		?= $(PREFIX)/sbin
LIBDIR		?= $(PREFIX)/lib
INCLUDEDIR	?= $(PREFIX)/include
DATADIR		?= $(PREFIX)/share
MANDIR		?= $(DATADIR)/man

CFLAGS	?= -O2 -g
C_FLAGS	= -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	  -DSNOWFLAKE_VERSION='"$(VERSION)"' -Iuapi -Iuserspace/lib \
	  -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes $(WERROR)
COMPILE	= $(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK	= $(CC) $(CFLAGS) $(LDFLAGS)

# V=1 shows whole commands, and QUIET=1 not even what is made.
Q	= $(if $(V),,@)
announce = @mkdir -p $(@D); $(if $(QUIET),:,printf) '  %-7s %s\n' $(1) '$(@:$(BUILD)/%=%)'
objects	= $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

$(BUILD)/obj/%.o: %.c dkms.conf
	$(call announce,CC)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

# program PATH, SOURCES, LIBRARIES: the rule that links them with util/ and lib/.
program = $(eval $(call program_rule,$(1),$(call objects,$(2)) $(UTIL_STATIC) $(LIB_STATIC),$$(LINK),$(3)))
define program_rule
$(1): $(2)
	$$(call announce,LD)
	$$(Q)$(3) -o $$@ $$^ $(4)
endef

# install_filled MODE, TEMPLATE, PATH: installs it with our directories in place of their @NAMES@.
install_filled = install -D -m $(1) /dev/null "$(DESTDIR)$(3)" && sed -e 's|@BINDIR@|$(BINDIR)|g' \
	-e 's|@SBINDIR@|$(SBINDIR)|g' -e 's|@DATADIR@|$(DATADIR)|g' $(2) >"$(DESTDIR)$(3)"

# part NAME, NEEDS: "yes" if that part can be built and WITHOUT does not name it. Each
# need is DEBIAN_PACKAGE:HEADER, with :FUNCTION after it if an old version will not do.
part = $(strip $(eval packages-$(1) := $(foreach need,$(2),$(call field,1,$(need)))) \
	$(eval BUILD_PACKAGES += $(packages-$(1))) \
	$(eval lacks-$(1) := $(strip $(foreach need,$(2),$(call lacking,$(need))))) \
	$(if $(lacks-$(1))$(filter $(1),$(WITHOUT)),$(eval LEFT_OUT += $(1)),yes))
field = $(word $(1),$(subst :, ,$(2)))
lacking = $(shell echo 'void *p = $(or $(call field,3,$(1)),0);' | $(CC) $(CPPFLAGS) \
	-include $(call field,2,$(1)) -fsyntax-only -xc - 2>/dev/null || echo $(call field,1,$(1)))

# The programs link with these, so their rules come first. What deploys them comes last.
LIBRARIES := userspace/lib/build.mk userspace/util/build.mk userspace/store/build.mk
DEPLOY	:= userspace/deploy/build.mk
include $(LIBRARIES) $(filter-out $(LIBRARIES) $(DEPLOY),$(sort $(wildcard userspace/*/build.mk))) $(DEPLOY)

MISSING	:= $(filter-out $(WITHOUT),$(LEFT_OUT))
say_missing = $(foreach name,$(MISSING),echo '$(1) $(name), which needs $(lacks-$(name)).';)

.PHONY: userspace install-userspace parts $(INSTALLS)
# STRICT=1 makes it an error to lack what a part needs.
parts:
	@$(if $(and $(STRICT),$(MISSING)),{ $(call say_missing,Cannot build) } >&2; false)

userspace: parts $(USERSPACE)
	@$(call say_missing,Left out)

install-userspace: parts $(INSTALLS) ## Install all but the module, under DESTDIR and PREFIX
	@$(call say_missing,Left out)
