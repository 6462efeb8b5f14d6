# SPDX-License-Identifier: MIT

TICKET_SOURCES	= $(wildcard userspace/ticket/*.c) $(STORE_SOURCES)
TICKET_LIBS	= $(STORE_LIBS) -levent_core -pthread
TICKET		:= $(BUILD)/bin/snowflake-ticket

ifeq ($(call part,snowflake-ticket,libevent-dev:event2/event.h),yes)
USERSPACE	+= $(TICKET)
INSTALLS	+= install-ticket
UNITS		+= $(addprefix userspace/ticket/snowflake-ticket@.,service.in socket)
endif

# libevent's callbacks take more than these need.
%/ticket/prefetch.o %/ticket/server.o: C_FLAGS += -Wno-unused-parameter

$(call program,$(TICKET),$(TICKET_SOURCES),$(TICKET_LIBS))

install-ticket: $(TICKET)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
	install -D -m 644 userspace/ticket/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/snowflake-ticket'
