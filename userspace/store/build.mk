# SPDX-License-Identifier: MIT
#
# Durable storage. The file backend is always there, and each other one where its libraries
# are. The code finds them by weak references, so programs link with the objects.

FILE_STORE_SOURCES := $(wildcard userspace/store/*.c) $(addprefix userspace/store/backends/,open.c file.c)
STORE_SOURCES	:= $(FILE_STORE_SOURCES)
HTTP_NEEDS	:= libcurl4-openssl-dev:curl/curl.h libjansson-dev:jansson.h

# backend NAME, NEEDS, FILES, LIBRARIES
backend = $(if $(call part,$(1),$(2)),$(eval STORE_BACKENDS += $(1))$(eval STORE_LIBS += $(4)) \
	$(eval STORE_SOURCES := $(sort $(STORE_SOURCES) $(patsubst %,userspace/store/backends/%.c,$(3)))))

$(call backend,etcd,$(HTTP_NEEDS),etcd http credentials,-lcurl -ljansson -lresolv)
$(call backend,kubernetes,$(HTTP_NEEDS),kubernetes http,-lcurl -ljansson)
# The part "postgresql" is the extension.
LIBPQ_INCLUDE	:= $(or $(shell pg_config --includedir 2>/dev/null),/usr/include)
LIBPQ		?= -lpq
C_FLAGS		+= -idirafter $(LIBPQ_INCLUDE)
$(call backend,postgresql-store,libpq-dev:$(LIBPQ_INCLUDE)/libpq-fe.h,postgresql pq,$(LIBPQ) -pthread)
# ZOOKEEPER=yes or no settles this one. The function is new in the client of 3.5.
override WITHOUT += $(if $(filter no,$(ZOOKEEPER)),zookeeper)
ZOOKEEPER_NEEDS	:= $(if $(filter yes,$(ZOOKEEPER)),,libzookeeper-st-dev:zookeeper/zookeeper.h:zoo_acreate2)
$(call backend,zookeeper,$(ZOOKEEPER_NEEDS),zookeeper credentials,-lzookeeper_st -lanl)

# A library that comes or goes has the programs linked again.
$(call objects,userspace/store/backends/open.c): $(BUILD)/obj/store-backends
$(BUILD)/obj/store-backends: FORCE
	@mkdir -p $(@D); [ "$$(cat $@ 2>&1)" = '$(STORE_BACKENDS)' ] || echo '$(STORE_BACKENDS)' >$@
