# SPDX-License-Identifier: MIT
#
# Durable storage. The file is always there, and each other kind of store where its
# libraries are. The code finds them by weak references, so programs link with the objects.

HTTP_NEEDS	:= libcurl4-openssl-dev:curl/curl.h libjansson-dev:jansson.h

in_store	= $(wildcard $(1:%=userspace/store/%.c))
FILE_STORE_SOURCES := $(filter-out $(call in_store,etcd gateway kubernetes apiserver http zookeeper*), \
			$(call in_store,*))
STORE_SOURCES	:= $(FILE_STORE_SOURCES)

ifeq ($(call part,etcd,$(HTTP_NEEDS)),yes)
STORE_KINDS	+= ETCD
STORE_SOURCES	+= $(call in_store,etcd gateway)
endif

ifeq ($(call part,kubernetes,$(HTTP_NEEDS)),yes)
STORE_KINDS	+= KUBERNETES
STORE_SOURCES	+= $(call in_store,kubernetes apiserver)
endif

ifdef STORE_KINDS
STORE_SOURCES	+= $(call in_store,http)
STORE_LIBS	+= -lcurl -ljansson -lresolv
endif

# ZOOKEEPER=yes or no settles this one. The function is new in the client of 3.5.
override WITHOUT += $(if $(filter no,$(ZOOKEEPER)),zookeeper)
ifneq ($(filter yes,$(ZOOKEEPER) $(call part,zookeeper,libzookeeper-st-dev:zookeeper/zookeeper.h:zoo_acreate2)),)
STORE_KINDS	+= ZOOKEEPER
STORE_SOURCES	+= $(call in_store,zookeeper*)
STORE_LIBS	+= -lzookeeper_st -lanl
endif

# A library that comes or goes has the programs linked again.
$(call objects,userspace/store/handle.c): $(BUILD)/obj/store-kinds
$(BUILD)/obj/store-kinds: FORCE
	@mkdir -p $(@D); [ "$$(cat $@ 2>&1)" = '$(STORE_KINDS)' ] || echo '$(STORE_KINDS)' >$@
