# SPDX-License-Identifier: GPL-2.0-only

PACKAGES	+= spin

$(call suite,CI_TESTS,model,selftests/model/model_test.sh)
$(call suite,SLOW_TESTS,litmus,selftests/model/litmus_test.sh)
