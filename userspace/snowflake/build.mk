# SPDX-License-Identifier: MIT

CLI_SOURCES	:= $(wildcard userspace/snowflake/*.c userspace/snowflake/*/*.c)
CLI		:= $(BUILD)/bin/snowflake
CLI_LIBS	:= -lcsv -lyajl

ifeq ($(call part,snowflake,libcsv-dev:csv.h libyajl-dev:yajl/yajl_parse.h),yes)
USERSPACE	+= $(CLI)
INSTALLS	+= install-cli
endif

# Layouts outlive 2038, on 32-bit hosts too.
$(call objects,$(CLI_SOURCES)): C_FLAGS += -D_TIME_BITS=64

$(call program,$(CLI),$(CLI_SOURCES),$(CLI_LIBS))

install-cli: $(CLI)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
	install -D -m 644 userspace/snowflake/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/snowflake'
