# SPDX-License-Identifier: GPL-2.0-only

CI_PACKAGES	+= python3-jsonschema python3-yaml

$(call suite,CI_TESTS,guide,selftests/docs/guide/guide.sh guest-native bindings-python)
