# SPDX-License-Identifier: GPL-2.0-only

SLOW_PACKAGES	+= php-cli ruby rustc

$(call suite,SLOW_TESTS,examples,guest-native,selftests/examples/examples.sh)
