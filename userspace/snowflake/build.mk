# SPDX-License-Identifier: MIT

CLI_SOURCES	:= $(wildcard userspace/snowflake/*.c)
CLI		:= $(BUILD)/bin/snowflake

USERSPACE	+= $(CLI)
INSTALLS	+= install-cli

# Layouts outlive 2038, on 32-bit hosts too.
$(call objects,$(CLI_SOURCES)): C_FLAGS += -D_TIME_BITS=64

$(call program,$(CLI),$(CLI_SOURCES))

install-cli: $(CLI)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
	install -D -m 644 userspace/snowflake/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/snowflake'
