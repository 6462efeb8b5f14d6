# SPDX-License-Identifier: GPL-2.0-only
#
# The library's pure functions and the command. All that runs on the host runs
# under ASan and UBSan.

CT		:= selftests/snowflake

GUEST_TESTS	+= $(CT)/terminal-guest.sh
GUEST_TOOLS	+= /usr/bin/script
PACKAGES	+= bsdutils groff-base jq tzdata

$(call checked_program,$(CHECKED)/snowflake,$(CLI_SOURCES))
$(call checked_program,$(CHECKED)/$(CT)/library,$(CT)/library.c)
$(call checked_program,$(CHECKED)/$(CT)/health,$(CT)/health.c $(filter-out %/main.c,$(CLI_SOURCES)))

$(call suite,TESTS,library,$(CHECKED)/$(CT)/library)
$(call suite,TESTS,health,$(CHECKED)/$(CT)/health)
$(foreach name,command times,$(call suite,TESTS,$(name),$(CHECKED)/snowflake,$(CT)/$(name).sh $(CHECKED)))
$(call suite,TESTS,command-guest,guest-native,KERNEL=native $(RIG)/boot.sh $(CT)/command-guest.sh)
$(call suite,TESTS,top,guest-native,KERNEL=native $(RIG)/boot.sh $(CT)/top.sh)
