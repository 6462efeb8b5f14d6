# SPDX-License-Identifier: MIT
#
# The extension, by PGXS. "make postgresql" at the top of the tree runs this in a
# build directory, but it also works here.

here		:= $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
top		:= $(abspath $(here)../..)
# A PostgreSQL that was built in its own source tree does not work this out.
VPATH		= $(here)
PG_CONFIG	?= pg_config
LIBSNOWFLAKE	?= $(top)/.build/lib/libsnowflake.a

EXTENSION	= devsnowflake
MODULE_big	= devsnowflake
DATA		= devsnowflake--1.0.sql
OBJS		= copy.o database.o device.o functions.o layout.o source.o stand_in.o

PG_CPPFLAGS	= -I$(top)/uapi -I$(top)/userspace/lib
PG_CFLAGS	= $(WERROR)
# All of a server's extensions share one namespace, so the library stays hidden.
SHLIB_LINK	= $(LIBSNOWFLAKE) -Wl,--exclude-libs,ALL
SHLIB_PREREQS	= $(LIBSNOWFLAKE)
# JIT could inline none of this: all of it reads private state.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# A server built with gcc 14 or later hands on a warning that older ones refuse.
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))

vpath source.c $(here)../bindings/native
source.o: override CFLAGS += -fvisibility=hidden

$(OBJS): $(wildcard $(here)*.h $(here)../bindings/native/*.h $(top)/uapi/linux/*.h $(top)/userspace/lib/*.h)
$(shlib): $(LIBSNOWFLAKE)

$(top)/.build/lib/libsnowflake.a:
	$(MAKE) -C $(top) $@
