# SPDX-License-Identifier: MIT

PACKAGING	:= userspace/deploy
UNITDIR		?= $(PREFIX)/lib/systemd/system
UDEVDIR		?= $(PREFIX)/lib/udev/rules.d
DKMSDIR		?= $(PREFIX)/src/snowflake-$(VERSION)
SOURCE_TARBALL	:= $(BUILD)/dev-snowflake-$(VERSION).tar.gz

# WITHOUT=postgresql leaves that package out, and its headers with it.
OPTIONAL_PACKAGES = $(if $(filter postgresql,$(WITHOUT)),,$(POSTGRESQL_DEV))
DEB_PACKAGES	= build-essential debhelper git $(OPTIONAL_PACKAGES) $(DH_DKMS)
RPM_PACKAGES	= build-essential rpm $(OPTIONAL_PACKAGES)
# Debian 11 and Ubuntu 22.04 have dh_dkms in dkms itself, and too old a ZooKeeper.
OLD_DEBIAN	= $(shell grep -sxE 'VERSION_CODENAME=(bullseye|jammy)' /etc/os-release)
DH_DKMS		= $(if $(OLD_DEBIAN),dkms,dh-dkms)

INSTALLS	+= install-system
# Any part may add systemd units. Each is installed without a suffix ".in".
UNITS		+= $(addprefix $(PACKAGING)/,snowflake-ready.service.in \
		   monitoring/snowflake-metrics.service.in monitoring/snowflake-metrics.timer)

install-system:
	for unit in $(UNITS); do \
		$(call install_filled,644,$$unit,$(UNITDIR)/$$(basename $$unit .in)) || exit; \
	done
	install -D -m 644 -t '$(DESTDIR)$(UDEVDIR)' $(PACKAGING)/60-snowflake.rules
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/snowflake' $(addprefix $(PACKAGING)/,\
		cdi.json cloud-init.yaml modprobe.conf modules-load.conf private-devices.conf snowflake.cil \
		monitoring/alerts.yml)
	install -t '$(DESTDIR)$(DATADIR)/snowflake' $(PACKAGING)/monitoring/write-metrics
install-system: | $(LIB_STATIC)

.PHONY: install install-source uninstall deb rpm $(SOURCE_TARBALL)

MODULE_SOURCES	:= Kbuild dkms.conf $(wildcard kmod/*.[ch] uapi/linux/*.h)

install-source:
	$(Q)for file in $(MODULE_SOURCES); do \
		install -D -m 644 $$file '$(DESTDIR)$(DKMSDIR)'/$$file || exit; \
	done

# With DESTDIR, files are only copied.
register = $(if $(DESTDIR),@:,$(Q)$(PACKAGING)/register.sh $(1))

install: parts $(USERSPACE) ## Install everything, and the module through DKMS
	$(call register,prepare $(VERSION) $(MODULE_SOURCES))
	$(MAKE) $(INSTALLS) install-source
	$(call register,add '$(DKMSDIR)' $(VERSION))
	$(call register,refresh)
	@$(call say_missing,Left out)

# What to remove is learnt from an install into a scratch directory.
uninstall: ## Remove all that, but no configuration and no state
	$(call register,remove)
	rm -rf $(BUILD)/installed
	$(MAKE) -s $(INSTALLS) DESTDIR=$(BUILD)/installed
	cd $(BUILD)/installed && find . ! -type d -printf '$(DESTDIR)/%P\0' | xargs -0 rm -f
	rm -rf '$(DESTDIR)$(DATADIR)/snowflake' '$(DESTDIR)$(DKMSDIR)' $(BUILD)/installed
	$(call register,refresh)

$(SOURCE_TARBALL):
	$(call announce,TAR)
	$(Q)tar -czf $@ --owner=0 --group=0 --transform 's|^|dev-snowflake-$(VERSION)/|S' \
		--exclude='*.o' --exclude='.*.cmd' --exclude=node_modules \
		Kbuild Makefile README.md dkms.conf LICENSES docs kmod selftests uapi userspace

# The shell asks pg_config, since the line before may just have installed it.
UNPACKAGED	= $(WITHOUT) $$($(postgresql_is_old) && echo postgresql)
say_unpackaged	= @! $(postgresql_is_old) || echo "Left out the extension, which $(postgresql_need)."

deb: $(SOURCE_TARBALL) ## Build Debian packages
	@$(PACKAGING)/apt-install.sh $(BUILD_PACKAGES) $(DEB_PACKAGES)
	$(Q)$(PACKAGING)/deb.sh $(VERSION) $< $(BUILD)/deb $(UNPACKAGED) $(if $(OLD_DEBIAN),zookeeper)
	$(say_unpackaged)

# On an RPM system, rpmbuild names what is missing.
rpm: $(SOURCE_TARBALL) ## Build RPM packages
	@! command -v apt-get >/dev/null || \
		$(PACKAGING)/apt-install.sh $(BUILD_PACKAGES) $(RPM_PACKAGES)
	$(Q)$(PACKAGING)/rpm.sh $(VERSION) $< $(BUILD)/rpm $(UNPACKAGED)
	$(say_unpackaged)
