# SPDX-License-Identifier: GPL-2.0-only

# The releases need zlib.
PACKAGES	+= zlib1g-dev

$(call suite,CI_TESTS,release,guest-native postgresql \
	$(addprefix $(STAGE)/trial/,python java node oracle preload.so) \
	$(addprefix $(BUILD)/selftests/,snowflaked/snowflaked store/zookeeper/znode), \
	PYTHON=$(PYTHON) PG_CONFIG=$(PG_CONFIG) selftests/release/release.sh)
