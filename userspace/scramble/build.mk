# SPDX-License-Identifier: MIT

SCRAMBLE_SOURCES := $(wildcard userspace/scramble/*.c) userspace/snowflake/id.c
SCRAMBLE	:= $(BUILD)/bin/snowflake-scramble
SCRAMBLE_LIBS	:= -lcrypto

ifeq ($(call part,snowflake-scramble,libssl-dev:openssl/evp.h),yes)
USERSPACE	+= $(SCRAMBLE)
INSTALLS	+= install-scramble
endif

$(call program,$(SCRAMBLE),$(SCRAMBLE_SOURCES),$(SCRAMBLE_LIBS))

install-scramble: $(SCRAMBLE)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
	install -D -m 644 userspace/scramble/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/snowflake-scramble'
