# SPDX-License-Identifier: GPL-2.0-only

$(call suite,TESTS,machine-ids,,selftests/docs/plan/plan.sh)
