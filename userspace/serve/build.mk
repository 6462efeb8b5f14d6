# SPDX-License-Identifier: MIT

SERVE_SOURCES	:= $(wildcard userspace/serve/*.c)
SERVE		:= $(BUILD)/bin/snowflake-serve
SERVE_LIBS	:= -lmicrohttpd -pthread

ifeq ($(call part,snowflake-serve,libmicrohttpd-dev:microhttpd.h),yes)
USERSPACE	+= $(SERVE)
INSTALLS	+= install-serve
UNITS		+= userspace/serve/snowflake-serve.service.in
endif

# libmicrohttpd's callbacks take more than these need.
%/serve/body.o %/serve/connections.o %/serve/main.o %/serve/routes.o: C_FLAGS += -Wno-unused-parameter

$(call program,$(SERVE),$(SERVE_SOURCES),$(SERVE_LIBS))

install-serve: $(SERVE)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
