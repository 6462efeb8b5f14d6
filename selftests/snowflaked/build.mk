# SPDX-License-Identifier: GPL-2.0-only
#
# snowflaked. What is timed or simulates a full fleet does without ASan and UBSan.

DT		:= selftests/snowflaked
DT_OUT		:= $(BUILD)/$(DT)
DT_PARTS	:= $(filter-out $(addprefix %/,main.c device.c loop.c run.c),$(DAEMON_SOURCES)) $(DT)/model.c
DT_MOCKED	:= $(DT_PARTS) userspace/snowflaked/loop.c $(DT)/mock.c
DT_WORLD	:= $(filter-out userspace/store/backends/%,$(DT_PARTS)) $(DT)/world.c
DT_QUIET	:= -Wl,--wrap=say
DT_LOCAL	:= $(DT_OUT)/main.o $(DT_OUT)/run.o

GUEST_TOOLS	+= $(DT_OUT)/draw
BENCHES		+= bench-daemon
PACKAGES	+= openssl socat
SLOW_PACKAGES	+= e2fsprogs

$(call program,$(DT_OUT)/draw,$(DT)/draw.c)
$(call program,$(DT_OUT)/crowd,$(DT)/crowd.c $(DT_PARTS),$(STORE_LIBS))
$(call program,$(DT_OUT)/fleet,$(DT)/fleet.c $(DT_WORLD),$$(DT_QUIET))
$(call program,$(DT_OUT)/snowflaked-plain,$(DT_MOCKED) $(DT_LOCAL),$(STORE_LIBS))
$(call checked_program,$(DT_OUT)/snowflaked,$(DT_MOCKED) $(DT_LOCAL),$(STORE_LIBS))
$(call checked_program,$(DT_OUT)/rules,$(DT)/rules.c $(DT_WORLD),$$(DT_QUIET))
$(call checked_program,$(DT_OUT)/fleet-checked,$(DT)/fleet.c $(DT_WORLD),$$(DT_QUIET))
$(call checked_program,$(DT_OUT)/fuzz,$(DT)/fuzz.c $(DT_PARTS),$(FUZZER) $(STORE_LIBS))

$(DT_OUT)/hang.so: $(DT)/hang.c
	$(call announce,CC)
	$(Q)$(COMPILE) -shared -fPIC -o $@ $<

# With mock.c, /run and /var/lib are under the working directory too.
$(DT_LOCAL): $(DT_OUT)/%.o: userspace/snowflaked/%.c $(BUILD)/obj/userspace/snowflaked/%.o
	$(call announce,CC)
	$(Q)$(COMPILE) -DRUN_DIRECTORY='"run"' -DSTATE_DIRECTORY='"lib"' -c -o $@ $<

$(call suite,TESTS,daemon-rules,$(DT_OUT)/rules)
$(call suite,TESTS,daemon-fleet,$(DT_OUT)/fleet-checked,$(DT_OUT)/fleet-checked $(or $(SEED),1) 64)
$(call suite,TESTS,daemon-fuzz,$(DT)/fuzz.sh $(DT_OUT)/fuzz)
$(call suite,TESTS,daemon-file,$(DT)/file.sh $(DT_OUT)/snowflaked)
$(call suite,TESTS,daemon-store,$(TICKET) $(DT_OUT)/snowflaked $(DT_OUT)/crowd,$(DT)/store.sh $(DT)/etcd-server.sh)
$(call suite,TESTS,daemon-etcd,$(DT)/etcd.sh $(DT_OUT)/snowflaked $(DT_OUT)/hang.so)
$(call suite,TESTS,daemon-guest,guest-native $(DT_OUT)/draw,KERNEL=native $(RIG)/boot.sh $(DT)/guest.sh)
$(call suite,CI_TESTS,daemon-full-fleet,$(DT_OUT)/fleet,$(DT_OUT)/fleet $(SEED))
$(call suite,CI_TESTS,daemon-guest-etcd,suite-daemon-guest,$(run-daemon-guest) etcd)
$(call suite,SLOW_TESTS,daemon-faults,$(DT)/faults.sh test-guest-stock $(STAGE)/trial/python)

# The guest cannot download etcd.
suite-daemon-guest-etcd:
	@bash -c '. $(DT)/lib.sh; . $(DT)/server.sh'

bench-daemon: $(addprefix $(DT_OUT)/,snowflaked-plain crowd fleet) FORCE
	@$(DT)/bench.sh
