# SPDX-License-Identifier: MIT

DAEMON_SOURCES	:= $(wildcard userspace/snowflaked/*.c) $(STORE_SOURCES)
DAEMON		:= $(BUILD)/bin/snowflaked

ifeq ($(call part,snowflaked),yes)
USERSPACE	+= $(DAEMON)
INSTALLS	+= install-daemon
UNITS		+= userspace/snowflaked/snowflaked.service.in
endif

$(call program,$(DAEMON),$(DAEMON_SOURCES),-pthread $(STORE_LIBS))

install-daemon: $(DAEMON)
	install -D -t '$(DESTDIR)$(SBINDIR)' $<
