# SPDX-License-Identifier: GPL-2.0-only

PACKAGES	+= openssl

$(call suite,TESTS,client,$(addprefix $(TRIAL)/,$(or $(LANGUAGES),python go java node)), \
	PYTHON=$(PYTHON) selftests/client/client.sh)
