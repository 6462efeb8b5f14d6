# SPDX-License-Identifier: GPL-2.0-only

EXAMPLE_LINTS	:= php ruby rust csharp
LINTS		+= $(EXAMPLE_LINTS)
LINT_PACKAGES	+= php-codesniffer rubocop libstd-rust-dev rust-clippy rustfmt
SLOW_PACKAGES	+= php-cli ruby rustc

$(call suite,SLOW_TESTS,examples,guest-native,selftests/examples/examples.sh)

$(addprefix lint-,$(EXAMPLE_LINTS)): lint-%: FORCE
	@selftests/examples/lint.sh $*
