# SPDX-License-Identifier: GPL-2.0-only

$(call suite,TESTS,monitoring,selftests/deploy/monitoring/monitoring_test.sh guest-native)
