# SPDX-License-Identifier: GPL-2.0-only

CI_PACKAGES	+= e2fsprogs
EMULATED	+= guard

$(call suite,CI_TESTS,guard,selftests/guard/guard.sh test-guest-stock)
GUEST_TOOLS	+= selftests/guard/guard-steps.sh
