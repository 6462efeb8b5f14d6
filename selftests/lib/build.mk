# SPDX-License-Identifier: GPL-2.0-only

$(call checked_program,$(CHECKED)/library-cases,selftests/lib/cases.c)
$(call suite,TESTS,library-cases,$(CHECKED)/library-cases)
