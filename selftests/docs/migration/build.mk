# SPDX-License-Identifier: GPL-2.0-only
#
# docs/using/migrating.md, run beside real libraries.

SLOW_PACKAGES	+= default-jdk-headless golang-go maven sqlite3
LINTS		+= migration
LINT_PACKAGES	+= default-jdk-headless golang-go maven

MIGRATION	:= selftests/docs/migration

$(call suite,SLOW_TESTS,migration,$(MIGRATION)/migration.sh guest-native)

lint-migration: FORCE
	@$(MIGRATION)/migration.sh --lint
