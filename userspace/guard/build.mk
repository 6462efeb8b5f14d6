# SPDX-License-Identifier: MIT

GUARD		:= $(BUILD)/bin/snowflake-guard
# Before version 29, kmod does not look in /usr/local.
MODPROBEDIR	?= $(if $(filter /usr/local,$(PREFIX)),/etc,$(PREFIX)/lib)/modprobe.d

USERSPACE	+= $(GUARD)
INSTALLS	+= install-guard
UNITS		+= userspace/guard/snowflake-guard.service.in

$(call program,$(GUARD),$(wildcard userspace/guard/*.c) $(FILE_STORE_SOURCES) \
	$(addprefix userspace/snowflaked/,record.c window.c))

install-guard: $(GUARD)
	install -D -t '$(DESTDIR)$(SBINDIR)' $<
	install -D -m 644 -t '$(DESTDIR)$(UDEVDIR)' userspace/guard/90-snowflake-guard.rules
	$(call install_filled,755,userspace/guard/load.sh.in,$(DATADIR)/snowflake/load)
	$(call install_filled,755,userspace/guard/reload.sh.in,$(SBINDIR)/snowflake-reload)
	$(call install_filled,644,userspace/guard/snowflake-guard.conf.in,$(MODPROBEDIR)/snowflake-guard.conf)
