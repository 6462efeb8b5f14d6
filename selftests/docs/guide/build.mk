# SPDX-License-Identifier: GPL-2.0-only

$(call suite,CI_TESTS,guide,selftests/docs/guide/guide.sh guest-native bindings-python)
