# SPDX-License-Identifier: MIT

INSPECT_SOURCES	:= $(wildcard userspace/inspect/*.c userspace/inspect/*/*.c) \
		   $(addprefix userspace/snowflake/,command.c date.c device.c format.c id.c layout.c zone.c)
INSPECT		:= $(BUILD)/bin/snowflake-inspect
INSPECT_LIBS	:= -lcsv -ljson-c

ifeq ($(call part,snowflake-inspect,libcsv-dev:csv.h libjson-c-dev:json-c/json.h),yes)
USERSPACE	+= $(INSPECT)
INSTALLS	+= install-inspect
endif

# It must agree with the command, whose objects it shares.
$(call objects,$(INSPECT_SOURCES)): C_FLAGS += -D_TIME_BITS=64

$(call program,$(INSPECT),$(INSPECT_SOURCES),$(INSPECT_LIBS))

install-inspect: $(INSPECT)
	install -D -t '$(DESTDIR)$(BINDIR)' $<
